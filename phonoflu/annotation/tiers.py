"""Immutable time types. All times are seconds on the recording's clock."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from phonoflu.support.digests import lists_digest
from phonoflu.support.errors import InputError

TOLERANCE = 1e-9
"""Times closer than this are the same time: 0.35 - 0.1 is a pause of 0.25 s, though not in floats."""


class Interval(NamedTuple):
    start: float
    end: float
    label: str = ""

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def lasts(self, at_least: float) -> bool:
        return self.duration >= at_least - TOLERANCE

    def overlap(self, other: "Interval") -> float:
        """Seconds in common; negative for the gap between intervals that are apart."""
        return min(self.end, other.end) - max(self.start, other.start)


class Point(NamedTuple):
    time: float
    label: str = ""


class Candidate(NamedTuple):
    """A stretch that a detector weighed, and its score, whether or not that passed the threshold."""

    start: float
    end: float
    score: float


class Fault(NamedTuple):
    """What was wrong with a labelled interval in a file. An `uncounted` one lay beyond the tier's stated size."""

    time: float
    kind: Literal["reversed", "zero-length", "overlapping", "nested", "uncounted"]


@dataclass(frozen=True)
class IntervalTier:
    """Intervals in order of time.

    A tier read from a file has a `domain` and holds its blank intervals too, so that it is written back as it was.
    A tier without a domain may leave gaps, which are filled on writing. A method's `notes` go into the row's message.
    """

    name: str
    items: Sequence[Interval] = ()
    domain: tuple[float, float] | None = None
    candidates: Sequence[Candidate] = field(default=(), compare=False)
    faults: Sequence[Fault] = field(default=(), compare=False)
    notes: Sequence[str] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "items", tuple(self.items))

    @property
    def labelled(self) -> list[Interval]:
        """The intervals whose label is not blank: the tier's events."""
        return [interval for interval in self.items if interval.label.strip()]

    @cached_property
    def digest(self) -> str:
        """A hash of the content to the microsecond, whatever the name, and whether or not the gaps are filled."""
        marked = ((round(start * 1e6), round(end * 1e6), label) for start, end, label in self.items if label)
        bare = (round(left.end * 1e6) for left, right in pairwise(self.items) if not (left.label or right.label))
        return lists_digest(marked, bare)


@dataclass(frozen=True)
class PointTier:
    """Points in order of time. Each is an event, with or without a label."""

    name: str
    items: Sequence[Point] = ()
    domain: tuple[float, float] | None = None
    notes: Sequence[str] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "items", tuple(self.items))

    @property
    def times(self) -> list[float]:
        return [point.time for point in self.items]

    @cached_property
    def digest(self) -> str:
        """A hash of the content to the microsecond, whatever the name."""
        return lists_digest((round(time * 1e6), label) for time, label in self.items)


Tier: TypeAlias = IntervalTier | PointTier


@dataclass(frozen=True)
class Grid:
    """The content of a TextGrid."""

    start: float
    end: float
    tiers: Sequence[Tier] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "tiers", tuple(self.tiers))

    def find(self, name: str) -> Tier | None:
        """The tier that a user means by `name`: the exact name, the name in another case, or else its number."""
        found = [tier for tier in self.tiers if tier.name == name] or [
            tier for tier in self.tiers if fold(tier.name) == fold(name)
        ]
        if len(found) > 1:
            numbers = " or ".join(str(at) for at, tier in enumerate(self.tiers, 1) if fold(tier.name) == fold(name))
            raise InputError(
                f"{len(found)} tiers are named '{name}'. Choose one by its number, {numbers}, or rename it."
            )
        if not found and (number := re.fullmatch(r"#?([1-9][0-9]{0,5})", name.strip())):
            found = list(self.tiers[int(number[1]) - 1 :][:1])
        return found[0] if found else None


def labelled_intervals(tier: Tier | None) -> list[Interval]:
    """None of a point tier, or of a tier that is missing."""
    return tier.labelled if isinstance(tier, IntervalTier) else []


def fold(text: str) -> str:
    """A name or label as it is compared: without regard to case, outer spaces or how an accent is stored."""
    return unicodedata.normalize("NFC", text).strip().casefold()


def numbered(spans: Iterable[tuple[float, float]]) -> list[Interval]:
    """Intervals labelled 1, 2, 3, ..."""
    return [Interval(float(start), float(end), str(number)) for number, (start, end) in enumerate(spans, 1)]


def numbered_points(times: Iterable[float]) -> list[Point]:
    """Points labelled 1, 2, 3, ..."""
    return [Point(float(time), str(number)) for number, time in enumerate(times, 1)]
