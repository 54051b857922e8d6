"""Telling people's work from phonoflu's in an output TextGrid, and putting both back together.

The rule is one-sided: a tier is replaced only if it is known to be something that phonoflu wrote. All else is kept.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from phonoflu.annotation.tiers import Tier

_AUTO = re.compile(r" \(auto( \d+)?\)$")


class Check(NamedTuple):
    """A stage's tier as a person left it. `state` is "corrected" or "accepted"; `audio` is what they listened to."""

    name: str
    digest: str
    state: str
    audio: str


@dataclass
class History:
    """The digests of every tier that phonoflu ever computed (`written`) or copied (`carried`) into a TextGrid, by name.

    `borrowed` has the names that the user's own tiers held in the last run; `checks` is by stage.
    """

    written: dict[str, list[str]] = field(default_factory=dict)
    carried: dict[str, list[str]] = field(default_factory=dict)
    borrowed: list[str] = field(default_factory=list)
    checks: dict[str, Check] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.checks = {stage: Check(*check) for stage, check in self.checks.items()}

    def is_automatic(self, tier: Tier) -> bool:
        return tier.digest in self.written.get(_AUTO.sub("", tier.name), ())


def stage_tier(stage: str, tiers: Sequence[Tier], history: History, borrowed: Collection[str]) -> Tier | None:
    """The tier that stands for a stage: the one of its name or, if a user's tier has that name, of the next best."""
    for name in (stage, f"{stage} (checked)", f"{stage} (auto)"):
        if name not in borrowed and (named := [tier for tier in tiers if tier.name == name]):
            return min(named, key=history.is_automatic)
    return None


def _remember(digests: dict[str, list[str]], name: str, digest: str) -> None:
    """The latest digest stands last."""
    digests[name] = [*(earlier for earlier in digests.get(name, ()) if earlier != digest), digest]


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
        self.people: list[Tier] = []
        self._made: list[Tier] = []
        self._order = [tier.name for tier in output]
        self._left = list(output)
        self._held: dict[str, tuple[Tier, bool]] = {}

        stages = [*stages, *history.checks]
        own_names = {tier.name for tier in own}
        borrowed = set(history.borrowed) if history.written else own_names
        for stage in dict.fromkeys(stages):
            self._hold(stage, borrowed)
        self._carry(own)
        history.borrowed = sorted({tier.name for tier in self.people} | borrowed.intersection(self._names(self._left)))
        self.people += [
            tier
            for tier in self._left
            if not self.history.is_automatic(tier) or tier.digest in history.carried.get(tier.name, ())
        ]

    def _hold(self, stage: str, borrowed: Collection[str]) -> None:
        """Take the tier that stands for `stage` out of the output, if it is or may be a person's work."""
        if not (tier := stage_tier(stage, self._left, self.history, borrowed)):
            self.history.checks.pop(stage, None)
            return
        check, known = self.history.checks.get(stage), stage in self.history.written
        shown_below = next((other for other in self._left if other.name == f"{stage} (auto)" != tier.name), None)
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

    def _carry(self, own: Sequence[Tier]) -> None:
        """Bring in the user's tiers. Where the output has an edited copy of one, that copy stays."""
        by_name = defaultdict(list)
        for tier in own:
            by_name[tier.name].append(tier)
        held = {tier.name: tier for tier, _ in self._held.values()}
        standing: dict[int, list[Tier]] = {}
        for name, sources in by_name.items():
            current, earlier = {source.digest for source in sources}, set(self.history.carried.get(name, ()))
            copies = self._take(lambda tier, name=name: tier.name == name)
            edited = [t for t in copies if t.digest not in current | earlier and not self.history.is_automatic(t)]
            beside = f"{name} (input)"
            offered = self.history.carried.get(beside, [])
            shown = self._take(lambda tier, b=beside, o=offered: tier.name == b and tier.digest in o)
            if name not in held and not edited:
                for source in sources:
                    standing[id(source)] = [source]
                    _remember(self.history.carried, name, source.digest)
                continue
            stays = [copy for copy in copies if copy in edited or copy.digest in current]
            settled = {tier.digest for tier in (*stays, *([held[name]] if name in held else []))}
            # A version that was shown before and has since been deleted was turned down.
            settled |= (earlier if name not in held else set()) | (set() if shown else set(offered))
            for source in sources:
                if source.digest not in settled:
                    stays.append(replace(source, name=beside))
                    _remember(self.history.carried, beside, source.digest)
                    self.notes.append(
                        f"'{name}' was changed both in the output and beside the audio. Both are kept: the first is "
                        f"in effect, and the second is '{beside}'. Delete the one that you do not want."
                    )
            standing[id(sources[0])] = stays
        self.people += [tier for source in own for tier in standing.get(id(source), ())]

    def _take(self, wanted: Callable[..., bool]) -> list[Tier]:
        taken = [tier for tier in self._left if wanted(tier)]
        self._left = [tier for tier in self._left if not wanted(tier)]
        return taken

    def settle(
        self, stage: str, fresh: Tier | None, untouched: Callable[[], Tier | None]
    ) -> tuple[Tier | None, Tier | None]:
        """Place a stage's automatic result. Return the tier in effect (that one or a person's), and that result.

        Without a history to go by, a tier counts as automatic if it equals the `fresh` result, or the one that
        `untouched` computes as if no earlier tier had been corrected.
        """
        checked, certain = self._held.pop(stage, (None, True))
        if checked and not certain and any(self._same(checked, result()) for result in (lambda: fresh, untouched)):
            checked = None
            del self.history.checks[stage]
        taken = stage in self.history.borrowed
        if checked:
            if _AUTO.search(checked.name):
                checked = replace(checked, name=f"{stage} (checked)" if taken else stage)
            check = self.history.checks[stage] = self.history.checks[stage]._replace(name=checked.name)
            if check.audio != self._audio:
                self.notes.append(f"The audio has changed since {stage} was {check.state}: check that tier again.")
            self._made.append(checked)
        if fresh:
            fresh = self.add(replace(fresh, name=f"{stage} (auto)" if checked or taken else stage), stage)
        return checked or fresh, fresh

    def add(self, tier: Tier, stage: str | None = None) -> Tier:
        """Place an automatic tier. An edited tier that had its name is kept under another."""
        _remember(self.history.written, stage or tier.name, tier.digest)
        if tier.name in self.history.borrowed:
            tier = replace(tier, name=self._free_name(tier.name.removesuffix(")") + " {})"))
            _remember(self.history.written, _AUTO.sub("", tier.name), tier.digest)
        for other in [other for other in self.people if other.name == tier.name]:
            at = next(index for index, each in enumerate(self.people) if each is other)
            if self._same(other, tier):
                del self.people[at]
            else:
                self.people[at] = replace(other, name=self._free_name(f"{tier.name} edit {{}}", first=1))
                self.notes.append(f"'{tier.name}' was edited; the edit is kept as '{self.people[at].name}'.")
        self._made.append(tier)
        return tier

    def assemble(self) -> list[Tier]:
        """All tiers: in the order that they had, with each new one after the tier that it normally follows."""
        unsettled = [tier for tier, _ in self._held.values()]
        for stage, (_, certain) in self._held.items():
            if not certain:
                del self.history.checks[stage]
        places, place = [], -1
        tiers = [*self.people, *self._made, *unsettled]
        known = _first_places(self._order)
        for tier in tiers:
            place = known.get(tier.name, known.get(f"{tier.name} (auto)", place))
            places.append(place)
        if self._in_usual_order(tiers, known):
            return tiers
        return [tier for _, tier in sorted(zip(places, tiers, strict=True), key=lambda pair: pair[0])]

    def _in_usual_order(self, tiers: Sequence[Tier], known: Mapping[str, int]) -> bool:
        places = [known[name] for name in dict.fromkeys(self._names(tiers)) if name in known]
        return places == sorted(places)

    def _same(self, tier: Tier, other: Tier | None) -> bool:
        return other is not None and tier.digest == other.digest

    def _free_name(self, pattern: str, first: int = 2) -> str:
        taken = {*self._names(self.people), *self._names(self._made)}
        head, _, tail = pattern.rpartition("{}")
        return next(name for number in count(first) if (name := f"{head}{number}{tail}") not in taken)

    @staticmethod
    def _names(tiers: Iterable[Tier]) -> list[str]:
        return [tier.name for tier in tiers]


def _first_places(names: Sequence[str]) -> dict[str, int]:
    return {name: place for place, name in reversed(list(enumerate(names)))}
