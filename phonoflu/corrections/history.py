"""What phonoflu has put into one TextGrid over time, which is how it knows its own tiers from a person's."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from phonoflu.annotation.tiers import Tier

AUTO = " (auto)"
"""Ends the name of an automatic result whose stage's own name is taken."""
AUTO_SUFFIX = re.compile(r" \(auto( \d+)?\)$")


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
        return tier.digest in self.written.get(AUTO_SUFFIX.sub("", tier.name), ())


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
