"""Telling people's work from phonoflu's in an output TextGrid, and putting both back together.

The rule is one-sided: a tier is replaced only if it is known to be something that phonoflu wrote. All else is kept.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import count

from phonoflu.annotation.tiers import Tier
from phonoflu.corrections.carrying import carry
from phonoflu.corrections.history import AUTO, AUTO_SUFFIX, Check, History, remember, stage_names, stage_tier


class Merge:
    """One TextGrid's way through a run: sort what is there, `settle` each stage, then `assemble`.

    `people` are the tiers that belong to no stage: the user's own first, then any others found in the output.
    `history` is updated on the way.
    """

    def __init__(
        self,
        output: Sequence[Tier],
        own: Sequence[Tier],
        stages: Iterable[str],
        history: History,
        audio: str,
    ) -> None:
        self.history, self._audio = history, audio
        self.notes: list[str] = []
        self._made: list[Tier] = []
        self._stages = list(stages)
        self._order = [tier.name for tier in output]
        self._left = list(output)
        self._held: dict[str, tuple[Tier, bool]] = {}  # by stage: its tier, and whether that is surely a person's

        borrowed = set(history.borrowed) if history.written else {tier.name for tier in own}
        for stage in dict.fromkeys([*self._stages, *history.checks]):
            self._hold(stage, borrowed)
        carried, others, notes = carry(own, self._left, {tier.name: tier for tier, _ in self._held.values()}, history)
        self.notes += notes
        history.borrowed = sorted({tier.name for tier in carried} | (borrowed & {tier.name for tier in others}))
        self.people = carried + [
            tier
            for tier in others
            if not history.is_automatic(tier) or tier.digest in history.carried.get(tier.name, ())
        ]

    def _hold(self, stage: str, borrowed: Collection[str]) -> None:
        """Take the tier that stands for `stage` out of the output, if it is or may be a person's work."""
        if not (tier := stage_tier(stage, self._left, self.history, borrowed)):
            self.history.checks.pop(stage, None)
            return
        check, known = self.history.checks.get(stage), stage in self.history.written
        shown_below = next((other for other in self._left if other.name == stage + AUTO != tier.name), None)
        if not check or (check.name, check.digest) != (tier.name, tier.digest):
            # A tier with its automatic twin below it was checked, even if it has since become the same as that one.
            marked = shown_below is not None and (check is not None or not known)
            if self.history.is_automatic(tier) and not marked:
                self.history.checks.pop(stage, None)
                self._mention_if_outdated(stage, tier)
                return
            same = self.history.is_automatic(tier) or (shown_below and shown_below.digest == tier.digest)
            check = Check(tier.name, tier.digest, "accepted" if same else "corrected", self._audio)
        certain = known or shown_below is not None or stage in self.history.checks
        self.history.checks[stage] = check
        self._held[stage] = tier, certain
        self._left = [other for other in self._left if other is not tier]

    def _mention_if_outdated(self, stage: str, tier: Tier) -> None:
        if tier.digest != self.history.written[stage][-1]:
            self.notes.append(
                f"{stage} held an automatic result of an earlier run, and was renewed. "
                "To keep such a tier, accept it before running again."
            )

    def settle(
        self, stage: str, fresh: Tier | None, untouched: Callable[[], Tier | None]
    ) -> tuple[Tier | None, Tier | None]:
        """Place a stage's automatic result. Return the tier in effect (that one or a person's), and that result.

        Without a history to go by, a tier counts as automatic if it equals the `fresh` result, or the one that
        `untouched` computes as if no earlier tier had been corrected.
        """
        checked, certain = self._held.pop(stage, (None, True))
        if checked and not certain and any(_same(checked, result()) for result in (lambda: fresh, untouched)):
            checked = None
            del self.history.checks[stage]
        taken = stage in self.history.borrowed
        if checked:
            if AUTO_SUFFIX.search(checked.name):
                checked = replace(checked, name=f"{stage} (checked)" if taken else stage)
            check = self.history.checks[stage] = self.history.checks[stage]._replace(name=checked.name)
            if check.audio != self._audio:
                self.notes.append(f"The audio has changed since {stage} was {check.state}: check that tier again.")
            self._made.append(checked)
        if fresh:
            fresh = self.add(replace(fresh, name=stage + AUTO if checked or taken else stage), stage)
        return checked or fresh, fresh

    def add(self, tier: Tier, stage: str | None = None) -> Tier:
        """Place an automatic tier. An edited tier that had its name is kept under another."""
        remember(self.history.written, stage or tier.name, tier.digest)
        if tier.name in self.history.borrowed:
            tier = replace(tier, name=self._free_name(tier.name.removesuffix(")") + " {})"))
            remember(self.history.written, AUTO_SUFFIX.sub("", tier.name), tier.digest)
        for other in [other for other in self.people if other.name == tier.name]:
            at = next(index for index, each in enumerate(self.people) if each is other)
            if _same(other, tier):
                del self.people[at]
            else:
                self.people[at] = replace(other, name=self._free_name(f"{tier.name} edit {{}}", first=1))
                self.notes.append(f"'{tier.name}' was edited; the edit is kept as '{self.people[at].name}'.")
        self._made.append(tier)
        return tier

    def assemble(self) -> list[Tier]:
        """All tiers: in the order that they had, with each new one after the tier that it normally follows."""
        for stage, (_, certain) in self._held.items():
            if not certain:
                del self.history.checks[stage]
        places = {name: at for at, stage in enumerate(self._stages) for name in stage_names(stage)}
        made = sorted(self._made, key=lambda tier: places.get(tier.name, len(places)))
        return _in_order([*self.people, *made, *(tier for tier, _ in self._held.values())], self._order)

    def _free_name(self, pattern: str, first: int = 2) -> str:
        taken = {tier.name for tier in (*self.people, *self._made)}
        head, _, tail = pattern.rpartition("{}")
        return next(name for number in count(first) if (name := f"{head}{number}{tail}") not in taken)


def _same(tier: Tier, other: Tier | None) -> bool:
    return other is not None and tier.digest == other.digest


def _in_order(tiers: list[Tier], earlier_names: Sequence[str]) -> list[Tier]:
    known = {name: place for place, name in reversed(list(enumerate(earlier_names)))}
    old_places = [known[name] for name in dict.fromkeys(tier.name for tier in tiers) if name in known]
    if old_places == sorted(old_places):  # nobody reordered them; sorting would only bunch tiers that share a name
        return tiers
    places = [-1]
    for tier in tiers:
        places.append(known.get(tier.name, known.get(tier.name + AUTO, places[-1])))
    return [tier for _, tier in sorted(zip(places[1:], tiers, strict=True), key=lambda pair: pair[0])]
