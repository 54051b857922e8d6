"""Tiers from other programs, put into a shape in which Praat keeps every label.

Praat refuses a reversed interval. Of two items that start at the same time, such as a word without length and the
next one, it silently drops the second.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from phonoflu.annotation.tiers import Fault, Interval, IntervalTier, Point, PointTier, Tier

SLIVER = 1e-5
"""How far an item is moved to make room, in seconds: less than a sample, but enough for a tier's digest."""
ROUNDING = 1e-3
"""An overlap of no more than this comes from rounded times."""


def mend(tier: Tier) -> Tier:
    """The tier in order of time, with a start of its own for each item, and its `faults`. Overlaps stay."""
    if isinstance(tier, PointTier):
        if all(left.time < right.time for left, right in pairwise(tier.items)):
            return tier
        return replace(tier, items=list(_spread_points(tier.items)))
    if tier.items and _is_in_order(tier.items):
        return tier
    return _mend_intervals(tier)


def _is_in_order(items: Sequence[Interval]) -> bool:
    reached = -float("inf")
    for start, end, _ in items:
        if start < reached or end - start < 1.5 * SLIVER:
            return False
        reached = end
    return True


def _spread_points(points: Sequence[Point]) -> Iterator[Point]:
    last = None
    for point in sorted(points, key=lambda point: point.time):
        last = Point(last.time + SLIVER, point.label) if last and point.time <= last.time else point
        yield last


def _mend_intervals(tier: IntervalTier) -> IntervalTier:
    faults = [*tier.faults, *(Fault(item.end, "reversed") for item in tier.labelled if item.end < item.start)]
    kept = [Interval(min(a, b), max(a, b), label) for a, b, label in tier.items if b > a or label.strip()]
    items: list[Interval] = []
    for start, end, label in sorted(kept, key=lambda item: item[:2]):
        if items and start <= items[-1].start:
            start = items[-1].start + SLIVER
            items[-1] = items[-1]._replace(end=max(items[-1].end, start))
        items.append(Interval(start, max(start, end), label))
    reached = -float("inf")
    for start, end, label in items:
        if label.strip():
            if end - start < 1.5 * SLIVER:
                faults.append(Fault(start, "zero-length"))
            elif min(reached, end) - start > ROUNDING:
                faults.append(Fault(start, "nested" if end <= reached else "overlapping"))
            reached = max(reached, end)
    return replace(tier, items=items or [Interval(*tier.domain or (0, 0))], faults=sorted(set(faults)))
