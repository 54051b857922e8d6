"""Counts and rates of the labels on a person's own tiers, such as repetitions, repairs, or "uh" against "um"."""

from collections import defaultdict
from collections.abc import Sequence

from phonoflu.annotation.spans import containing
from phonoflu.annotation.tiers import Interval, PointTier, Tier
from phonoflu.measures.spread import Spread, Tally, ratio
from phonoflu.text.labels import plain_label


def tally_labels(tier: Tier, turns: Sequence[Interval]) -> dict[str, Spread]:
    """The events within the turns, by their `plain_label`. Points have no length."""
    if isinstance(tier, PointTier):
        events = [Interval(time, time, label) for time, label in tier.items]
    else:
        events = tier.labelled
    lengths = defaultdict(list)
    for event in events:
        if containing(turns, (event.start + event.end) / 2):
            lengths[plain_label(event.label)].append(event.duration)
    return {label: Spread.of(values) for label, values in sorted(lengths.items())}


def label_measures(events: Spread, speech: Tally) -> dict[str, float]:
    """The denominators are those of the same names in measures.csv."""
    none = Spread()
    return {
        "count": events.n,
        "time_s": events.total,
        "mean_s": events.mean,
        "per_min": 60 * ratio(events.n, speech.get("time", none).total),
        "per_s_phonation": ratio(events.n, speech.get("runs", none).total),
        "per_100_syllables": 100 * ratio(events.n, speech.get("syllables", none).n),
    }
