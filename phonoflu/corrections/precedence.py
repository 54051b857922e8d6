"""A person's tier outranks an automatic one."""

from collections.abc import Iterable
from dataclasses import replace

from phonoflu.annotation.spans import containing, union, within, without
from phonoflu.annotation.textgrid import as_written
from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier, Tier

SYLLABLE_REACH = 0.15
SCRAP = 0.1


def giving_way(automatic: Tier, checked: Iterable[Tier]) -> Tier:
    """The automatic intervals, less the time of the checked events. A point in one stands for its syllable."""
    if not isinstance(automatic, IntervalTier):
        return automatic
    taken = union(*(_spans(tier, automatic.labelled) for tier in checked))
    if not any(within(taken, item) for item in automatic.labelled):
        return automatic
    assert automatic.domain is not None
    whole = set(automatic.labelled)
    left = [part for part in without(automatic.labelled, taken) if part in whole or part.lasts(SCRAP)]
    return as_written(replace(automatic, items=left, domain=None), *automatic.domain)


def _spans(tier: Tier, automatic: list[Interval]) -> list[Interval]:
    if isinstance(tier, PointTier):
        covered = (time for time in tier.times if containing(automatic, time))
        return [Interval(time - SYLLABLE_REACH, time + SYLLABLE_REACH) for time in covered]
    return tier.labelled
