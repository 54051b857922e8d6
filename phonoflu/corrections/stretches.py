"""A checked tier holds for the stretch that had been analysed. Where that has grown, the automatic result fills in."""

from collections.abc import Sequence
from dataclasses import replace

from phonoflu.annotation.spans import bridged, common, containing, union, within, without
from phonoflu.annotation.textgrid import as_written
from phonoflu.annotation.tiers import TOLERANCE, Interval, IntervalTier, PointTier, Tier

POINT_REACH = 0.06
"""An automatic point this close to a person's is the same event."""
WORKED_THROUGH = 1.0
"""Between two events that a person placed less than these seconds apart, they missed none."""
SLIVER = 0.005


def unchecked(tier: Tier, stretch: Sequence[Interval], analysed: Sequence[Interval]) -> list[Interval]:
    """The parts of `analysed` that lie beyond the checked `stretch`, and that the person has not annotated anyway."""
    if not (grown := without(analysed, stretch)):
        return []
    if isinstance(tier, PointTier):
        events = union(Interval(time - POINT_REACH, time + POINT_REACH) for time in tier.times)
    else:
        events = union(tier.labelled)
    theirs = (span for part in grown for span in bridged(within(events, part), WORKED_THROUGH))
    return [part for part in without(grown, union(theirs)) if part.lasts(SLIVER)]


def fill_in(checked: Tier, automatic: Tier, parts: Sequence[Interval]) -> Tier:
    """The person's tier, with the automatic events of `parts`."""
    assert automatic.domain is not None
    if isinstance(checked, PointTier) and isinstance(automatic, PointTier):
        points = [point for point in automatic.items if containing(parts, point.time)]
        filled: Tier = replace(checked, items=sorted([*checked.items, *points]), domain=None)
    elif isinstance(checked, IntervalTier) and isinstance(automatic, IntervalTier):
        filled = replace(checked, items=_with_intervals(checked, automatic, parts), domain=None)
    else:
        return checked
    edges = [*automatic.domain, *(checked.domain or ())]
    return as_written(filled, min(edges), max(edges))


def _with_intervals(checked: IntervalTier, automatic: IntervalTier, parts: Sequence[Interval]) -> list[Interval]:
    events = automatic.labelled
    added = {piece for piece in common(events, parts) if piece.lasts(SLIVER)}
    blanks = without((item for item in checked.items if not item.label.strip()), sorted(added))
    items: list[Interval] = []
    for item in sorted([*checked.labelled, *blanks, *added]):
        last = items[-1] if items else Interval(item.start - 1, item.start - 1)
        meet = item.start - last.end < TOLERANCE and last.label.strip() and item.label.strip()
        event = containing(events, item.start) if meet and added.intersection([item, last]) else None
        if event and event.start < item.start - TOLERANCE:  # one event, which the edge of the stretch had cut
            items[-1] = Interval(last.start, item.end, (item if last in added else last).label)
        else:
            items.append(item)
    return items
