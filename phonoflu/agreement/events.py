"""The events of one recording's tiers, and their matching."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from phonoflu.agreement import matching
from phonoflu.agreement.comparison import Comparison
from phonoflu.agreement.matching import Matched
from phonoflu.annotation.spans import containing
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, PointTier, Tier, fold
from phonoflu.text.labels import readings

BLANK = "(blank)"
"""As a label: the unlabelled intervals between labelled ones, such as the silent pauses of a `phrases` tier."""


def find_tiers(grid: Grid, names: Iterable[str]) -> list[Tier]:
    """The tiers with these names, each once. In a name that no tier has, * stands for any text."""
    found: dict[int, Tier] = {}
    for name in names:
        exact = grid.find(name)
        for tier in [exact] if exact else (tier for tier in grid.tiers if _pattern((name,)).fullmatch(fold(tier.name))):
            found[id(tier)] = tier
    return list(found.values())


def events_of(tier: Tier, labels: Sequence[str] = ()) -> list[Interval]:
    """The tier's events: all that have a label (and all points), or those with one of `labels`.

    Case, punctuation and transcription marks are ignored, and * stands for any text.
    """
    if isinstance(tier, PointTier):
        items = [Interval(time, time, label) for time, label in tier.items]
    elif BLANK in labels:
        items = [item for k, item in enumerate(tier.items) if item.label.strip() or 0 < k < len(tier.items) - 1]
    else:
        items = tier.labelled
    if not labels:
        return items
    wanted = _pattern(tuple(labels)).fullmatch
    return [item for item in items if any(map(wanted, readings(item.label.strip() or BLANK)))]


@cache
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    # Not fnmatch: transcribers' labels are full of brackets and question marks.
    return re.compile("|".join(re.escape(fold(name)).replace(r"\*", ".*") for name in names), re.DOTALL)


def in_turns(events: Iterable[Interval], turns: Sequence[Interval] | None) -> list[Interval]:
    """The events whose middle lies in one of the turns, if there are turns."""
    if turns is None:
        return list(events)
    return [event for event in events if containing(turns, event.middle)]


def match_tiers(
    references: Sequence[Tier], tier: Tier, comparison: Comparison, turns: Sequence[Interval] | None = None
) -> Matched:
    """Match `tier` with the union of the reference tiers: the first one's events, and those that only others have."""
    select = _boundaries_of if comparison.matching == "boundaries" else events_of
    rule, match = _rule(comparison, points=any(isinstance(one, PointTier) for one in (*references, tier)))
    reference: list[Interval] = []
    for one in references:
        events = in_turns(select(one, comparison.labels), turns)
        known = {j for _, j in match(reference, events)}
        reference = sorted(reference + [event for j, event in enumerate(events) if j not in known])
    found = in_turns(select(tier, comparison.tier_labels), turns)
    pairs = match(reference, found)
    return Matched(reference, found, pairs, rule, timed=pairs)


def _rule(comparison: Comparison, *, points: bool) -> tuple[str, Callable[..., matching.Pairs]]:
    tolerance = f"within {comparison.reach * 1000:g} ms"
    if comparison.matching == "boundaries" or points:
        kind = "boundaries" if comparison.matching == "boundaries" else "points"
        return f"{kind} {tolerance}", partial(matching.match_near, tolerance=comparison.reach)
    if comparison.matching == "tolerance":
        return f"onset and offset {tolerance}", partial(matching.match_edges, tolerance=comparison.reach)
    rule = f"overlap of at least {comparison.min_overlap:.0%}" if comparison.min_overlap else "any overlap"
    return rule, partial(matching.match_overlap, min_overlap=comparison.min_overlap)


def _boundaries_of(tier: Tier, labels: Sequence[str]) -> list[Interval]:
    """Every boundary that Praat shows, or those of the intervals with `labels`. The tier's two ends are none."""
    if not isinstance(tier, IntervalTier):
        return events_of(tier, labels)
    times = matching.boundaries(events_of(tier, labels) if labels else tier.items)
    return matching.instants(time for time in times if time not in (tier.domain or ()))
