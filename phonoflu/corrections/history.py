"""What phonoflu has put into one TextGrid over time, which is how it knows its own tiers from a person's."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from phonoflu.annotation.tiers import Interval, IntervalTier, Point, PointTier, Tier

AUTO = " (auto)"
"""Ends the name of an automatic result whose stage's own name is taken."""
AUTO_SUFFIX = re.compile(r" \(auto( \d+)?\)$")


class Check(NamedTuple):
    """A stage's tier as a person left it. `state` is "corrected" or "accepted"; `audio` is what they listened to.

    It holds for `stretch`, which is None until that is known. `filled` has the digests under which it was written
    with the automatic result filled in beyond that stretch.
    """

    name: str
    digest: str
    state: str
    audio: str
    stretch: Sequence[Interval] | None = None
    filled: Sequence[str] = ()

    def is_of(self, tier: Tier) -> bool:
        return tier.digest == self.digest or tier.digest in self.filled


class VoiceChoice(NamedTuple):
    """`times` at which the voice speaks in this `audio`, which outlast its label. `cell` is the table's at the time."""

    cell: str
    audio: str
    times: Sequence[float]


@dataclass
class History:
    """The digests of every tier that phonoflu ever computed (`written`) or copied (`carried`) into a TextGrid, and of
    every tier that a person made or checked in it (`edited`), by name. `kept` holds the present ones of the last kind.

    `borrowed` has the names that the user's own tiers held in the last run. `checks` is by stage, and so is
    `accepting`, the digests of tiers accepted since. `analysed` is the stretch of the last run; `outgrown` has earlier
    stretches, each with the digests of the automatic tiers that were made for it. `voice` is a person's choice of
    the voice to measure.
    """

    written: dict[str, list[str]] = field(default_factory=dict)
    carried: dict[str, list[str]] = field(default_factory=dict)
    borrowed: list[str] = field(default_factory=list)
    checks: dict[str, Check] = field(default_factory=dict)
    edited: dict[str, list[str]] = field(default_factory=dict)
    kept: list[Any] = field(default_factory=list)
    accepting: dict[str, str] = field(default_factory=dict)
    analysed: Sequence[Interval] | None = None
    outgrown: list[Any] = field(default_factory=list)
    voice: VoiceChoice | None = None

    def __post_init__(self) -> None:
        checks = {stage: Check(*check) for stage, check in self.checks.items()}
        self.checks = {stage: check._replace(stretch=as_spans(check.stretch)) for stage, check in checks.items()}
        self.analysed, self.voice = as_spans(self.analysed), self.voice and VoiceChoice(*self.voice)

    def is_automatic(self, tier: Tier) -> bool:
        return tier.digest in self.written.get(AUTO_SUFFIX.sub("", tier.name), ())

    def is_outdated(self, tier: Tier) -> bool:
        return self.is_automatic(tier) and tier.digest != self.written[AUTO_SUFFIX.sub("", tier.name)][-1]

    def is_known(self, tier: Tier) -> bool:
        """Whether a run has seen this very tier under this name."""
        filled = (check.filled for check in self.checks.values() if check.name == tier.name)
        seen = chain(self.carried.get(tier.name, ()), self.edited.get(tier.name, ()), *filled)
        return self.is_automatic(tier) or tier.digest in seen

    def stretch_shown_by(self, tiers: Sequence[Tier]) -> Sequence[Interval] | None:
        """What had been analysed when these tiers were opened, which their editor may have outlasted."""
        outdated = {tier.digest for tier in tiers if self.is_outdated(tier)}
        earlier = (as_spans(stretch) for stretch, digests in reversed(self.outgrown) if outdated.intersection(digests))
        return next(earlier, self.analysed)

    def start_run(self, stretch: Sequence[Interval]) -> None:
        if self.analysed is not None and self.analysed != stretch:
            self.outgrown.append([self.analysed, [digests[-1] for digests in self.written.values()]])
        self.analysed, self.accepting = stretch, {}

    def keep(self, tiers: Sequence[Tier]) -> None:
        self.kept = [[tier.name, isinstance(tier, PointTier), tier.domain, tier.items] for tier in tiers]
        for tier in tiers:
            remember(self.edited, tier.name, tier.digest)

    def kept_tiers(self) -> list[Tier]:
        return [
            PointTier(name, [Point(*item) for item in items], domain and tuple(domain))
            if is_points
            else IntervalTier(name, [Interval(*item) for item in items], domain and tuple(domain))
            for name, is_points, domain, items in self.kept
        ]


def as_spans(stored: Sequence[Sequence[Any]] | None) -> list[Interval] | None:
    return None if stored is None else [Interval(*span) for span in stored]


def stage_names(stage: str) -> tuple[str, ...]:
    return stage, f"{stage} (checked)", stage + AUTO


def stage_tier(stage: str, tiers: Sequence[Tier], history: History, borrowed: Collection[str]) -> Tier | None:
    """The tier that stands for a stage: the one of its name or, if a user's tier has that name, of the next best."""
    for name in stage_names(stage):
        if name not in borrowed and (named := [tier for tier in tiers if tier.name == name]):
            return min(named, key=history.is_automatic)
    return None


def remember(digests: dict[str, list[str]], name: str, digest: str) -> None:
    """The latest digest stands last."""
    digests[name] = [*(earlier for earlier in digests.get(name, ()) if earlier != digest), digest]
