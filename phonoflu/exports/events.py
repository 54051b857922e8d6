"""One row for each event, for R."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from phonoflu.acoustics import vowels
from phonoflu.annotation.spans import bridged, gaps, within
from phonoflu.annotation.tiers import Interval, PointTier, Tier, fold
from phonoflu.stages.registry import STAGES
from phonoflu.study.analysed import Analysed

COLUMNS = ("id", "event", "tier", "origin", "start_s", "end_s", "duration_s", "label", "confidence", *vowels.COLUMNS)


def event_rows(analysed: Analysed, *, acoustics: bool = True) -> Iterator[dict[str, Any]]:
    """The events that the measures count, by kind; then those of every other tier, as `other`."""
    result = analysed.result

    def rows(event: str, tier: str, spans: Sequence[Interval]) -> Iterator[dict[str, Any]]:
        scores, made_by = result.confidences(tier), result.origin(tier)
        for start, end, label in spans:
            yield {
                "id": result.id,
                "event": "silent_break" if event == "pseudo_syllable" and fold(label) == "break" else event,
                "tier": tier,
                "origin": made_by,
                "start_s": round(start, 6),
                "end_s": round(end, 6),
                "duration_s": round(end - start, 6),
                "label": label,
                "confidence": round(scores[start, end], 4) if (start, end) in scores else None,
            }

    for stage in result.roles:
        if tier := analysed.points(stage) if stage == "nuclei" else analysed.intervals(stage):
            found = rows((stage in STAGES and STAGES[stage].event) or stage, tier.name, _spans(tier))
            if stage == "filled_pauses" and acoustics and _spans(tier):
                found = _with_columns(found, analysed.measure(vowels.vowel_acoustics, tier))
            yield from found
            if stage == "phrases":
                pauses = [pause for runs in runs_by_turn(analysed, _spans(tier)) for pause in gaps(runs)]
                yield from rows("silent_pause", tier.name, pauses)
    for other in analysed.grid.tiers:
        if other.name not in result.roles.values():
            yield from rows("other", other.name, _spans(other))


def runs_by_turn(analysed: Analysed, phrases: Sequence[Interval]) -> list[list[Interval]]:
    """The stretches of speech between the silent pauses. The gap between two turns is no pause."""
    turns = analysed.result.turns
    spans = [Interval(analysed.grid.start, analysed.grid.end)] if turns is None else turns
    return [bridged(within(phrases, span), analysed.result.settings["phrases.min_pause"]) for span in spans]


def _spans(tier: Tier) -> list[Interval]:
    return [Interval(time, time, label) for time, label in tier.items] if isinstance(tier, PointTier) else tier.labelled


def _with_columns(rows: Iterator[dict[str, Any]], columns: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    return (row | {name: round(float(values[k]), 1) for name, values in columns.items()} for k, row in enumerate(rows))
