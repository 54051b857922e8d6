"""Telling people's work from phonoflu's in an output TextGrid, and putting both back together.

The rule is one-sided: a tier is replaced only if it is known to be something that phonoflu wrote. All else is kept.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from phonoflu.annotation.spans import union, within
from phonoflu.annotation.tiers import Interval, IntervalTier, Tier
from phonoflu.corrections.carrying import carry
from phonoflu.corrections.history import AUTO, AUTO_SUFFIX, Check, History, remember, stage_names, stage_tier
from phonoflu.corrections.older_copies import undoes, with_later_work
from phonoflu.corrections.stretches import fill_in, named_as_in, unchecked
from phonoflu.text.wording import some


class _Held(NamedTuple):
    """`certain` is whether the tier is surely a person's. `rival` is a correction that it was saved over."""

    tier: Tier
    certain: bool
    rival: Tier | None


class Merge:
    """One TextGrid's way through a run: sort what is there, `start`, `settle` each stage, then `assemble`.

    `people` are the tiers that belong to no stage: the user's own first, then any others found in the output.
    `unchecked` has, by stage, the parts of the analysed stretch that its checked tier does not hold for.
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
        self.history, self.audio, self._stages = history, audio, list(stages)
        self.unchecked: dict[str, list[Interval]] = {}
        self._seen = history.stretch_shown_by(output)
        self._left, self.notes = with_later_work(output, history)
        self._order = [tier.name for tier in self._left]
        self._kept = {tier.digest: tier for tier in history.kept_tiers()}
        self._made: list[Tier] = []
        self._checked: list[Tier] = []
        self._held: dict[str, _Held] = {}

        borrowed = set(history.borrowed) if history.written else {tier.name for tier in own}
        for stage in dict.fromkeys([*self._stages, *history.checks]):
            self._hold(stage, borrowed)
        carried, others, notes = carry(
            own, self._left, {held.tier.name: held.tier for held in self._held.values()}, history
        )
        self.notes += notes
        history.borrowed = sorted({tier.name for tier in carried} | (borrowed & {tier.name for tier in others}))
        self.people = carried + [
            tier
            for tier in others
            if not history.is_automatic(tier) or tier.digest in history.carried.get(tier.name, ())
        ]
        del self._left

    def _hold(self, stage: str, borrowed: Collection[str]) -> None:
        """Take the tier that stands for `stage` out of the output, if it is or may be a person's work."""
        history = self.history
        if not (tier := stage_tier(stage, self._left, history, borrowed)):
            history.checks.pop(stage, None)
            return
        check, known, rival = history.checks.get(stage), stage in history.written, None
        shown_below = next((other for other in self._left if other.name == stage + AUTO != tier.name), None)
        accepting = history.accepting.get(stage) == tier.digest
        certain = known or accepting or shown_below is not None or check is not None
        if check and check.name == tier.name and check.is_of(tier):
            if accepting:
                check = Check(tier.name, tier.digest, check.state, self.audio, self._stretch(tier, check))
            elif check.stretch is None:
                check = check._replace(stretch=self._stretch(tier, None))
        else:
            # A tier with its automatic twin below it was checked, even if it has since become the same as that one.
            marked = accepting or (shown_below is not None and (check is not None or not known))
            if history.is_automatic(tier) and not marked:
                history.checks.pop(stage, None)
                self._mention_if_outdated(stage, tier)
                return
            same = history.is_automatic(tier) or (shown_below and shown_below.digest == tier.digest)
            rival = self._kept.get(check.digest) if check and not shown_below else None
            stretch = self._stretch(tier, check if shown_below else None)
            check = Check(tier.name, tier.digest, "accepted" if same else "corrected", self.audio, stretch)
        history.checks[stage] = check
        self._held[stage] = _Held(
            replace(self._kept.get(check.digest, tier), name=tier.name) if check.filled else tier, certain, rival
        )
        self._left = [other for other in self._left if other is not tier]

    def _stretch(self, tier: Tier, earlier: Check | None) -> list[Interval] | None:
        if self._seen is None or tier.domain is None:
            return None
        return within(union(self._seen, (earlier and earlier.stretch) or ()), Interval(*tier.domain))

    def _mention_if_outdated(self, stage: str, tier: Tier) -> None:
        if self.history.is_outdated(tier):
            self.notes.append(
                f"{stage} held an automatic result of an earlier run, and was renewed. "
                "To keep such a tier, accept it before running again."
            )

    def checked_tiers(self, stages: Iterable[str]) -> list[Tier]:
        """The tiers that are surely a person's, among those of these stages that are not yet settled."""
        return [held.tier for stage in stages if (held := self._held.get(stage)) and held.certain]

    @property
    def selectable(self) -> list[Tier]:
        """The tiers that can select the speech: people's, and our own `turns` once a person has checked it."""
        return [*self.people, *self.checked_tiers(["turns"])]

    def start(self, analysed: Sequence[Interval]) -> None:
        """Name the stretch that this run analyses. It is also that of a check whose own is not known."""
        stretch = union(analysed)
        self.history.start_run(stretch)
        for stage, check in self.history.checks.items():
            self.history.checks[stage] = check._replace(stretch=stretch) if check.stretch is None else check

    def settle(
        self, stage: str, fresh: Tier | None, untouched: Callable[[], Tier | None]
    ) -> tuple[Tier | None, Tier | None]:
        """Place a stage's automatic result. Return the tier in effect (that one or a person's), and that result.

        Without a history to go by, a tier counts as automatic if it equals the `fresh` result, or the one that
        `untouched` computes as if no earlier tier had been corrected.
        """
        checked, certain, rival = self._held.pop(stage, (None, True, None))
        if checked and not certain and any(_same(checked, result()) for result in (lambda: fresh, untouched)):
            checked = None
            del self.history.checks[stage]
        taken = stage in self.history.borrowed
        if checked and rival and fresh and undoes(checked, rival, fresh):
            self.people.append(replace(rival, name=self._free_name(f"{stage} (other version {{}})", first=1)))
            self.notes.append(
                f"{stage} was saved without its earlier correction, which is now '{self.people[-1].name}'."
            )
        if checked:
            if AUTO_SUFFIX.search(checked.name):
                checked = replace(checked, name=f"{stage} (checked)" if taken else stage)
            checked = self._place_checked(stage, checked, fresh)
        if fresh:
            fresh = self.add(replace(fresh, name=stage + AUTO if checked or taken else stage), stage)
        return checked or fresh, fresh

    def _place_checked(self, stage: str, tier: Tier, fresh: Tier | None) -> Tier:
        check = self.history.checks[stage]._replace(name=tier.name)
        if check.audio != self.audio:
            self.notes.append(f"The audio has changed since {stage} was {check.state}: check that tier again.")
        self._checked.append(tier)
        if parts := unchecked(tier, check.stretch or (), self.history.analysed or ()):
            self.unchecked[stage] = parts
            if stage == "turns" and isinstance(tier, IntervalTier) and isinstance(fresh, IntervalTier):
                fresh = named_as_in(tier, fresh)
            if fresh:
                tier = fill_in(tier, fresh, parts)
                check = check._replace(filled=list(dict.fromkeys([*check.filled, tier.digest])))
                spans = some(f"{part.start:.2f} to {part.end:.2f} s" for part in parts)
                self.notes.append(
                    f"{stage} is automatic from {spans}, which was not analysed when it was {check.state}."
                )
        self.history.checks[stage] = check
        self._made.append(tier)
        return tier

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
        for stage, held in self._held.items():
            if not held.certain:
                del self.history.checks[stage]
        idle = [held.tier for held in self._held.values()]
        edited = (tier for tier in self.people if tier.digest not in self.history.carried.get(tier.name, ()))
        self.history.keep([*edited, *self._checked, *idle])
        places = {name: at for at, stage in enumerate(self._stages) for name in stage_names(stage)}
        made = sorted(self._made, key=lambda tier: places.get(tier.name, len(places)))
        return _in_order([*self.people, *made, *idle], self._order)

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
