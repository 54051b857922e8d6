"""A checked tier holds for the stretch that had been analysed. Where that has grown, the automatic result fills in."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from phonoflu.annotation.spans import bridged, by_floor_holder, common, containing, union, within, without
from phonoflu.annotation.textgrid import as_written
from phonoflu.annotation.tiers import TOLERANCE, Interval, IntervalTier, PointTier, Tier, fold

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


def named_as_in(checked: IntervalTier, automatic: IntervalTier) -> IntervalTier:
    """The automatic turns under the labels of a person's, which a longer stretch numbers anew. They pair off by the
    time that they share. A voice that is left over gets a number that the person has not used.
    """
    shared, theirs = defaultdict[tuple[str, str], float](float), by_floor_holder(checked.labelled)
    for turn in automatic.labelled:
        for part in within(theirs, turn):
            shared[turn.label, part.label] += part.duration
    names: dict[str, str] = {}
    for voice, label in sorted(shared, key=shared.__getitem__, reverse=True):
        if voice not in names and fold(label) not in map(fold, names.values()):
            names[voice] = label
    taken = {fold(turn.label) for turn in theirs}
    free = (f"S{number}" for number in count(1) if f"s{number}" not in taken)
    names |= zip(sorted({turn.label for turn in automatic.labelled} - names.keys()), free, strict=False)
    return replace(automatic, items=[turn._replace(label=names.get(turn.label, "")) for turn in automatic.items])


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
