"""One row for each event, for R."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from phonoflu.acoustics import vowels
from phonoflu.annotation.spans import within
from phonoflu.annotation.tiers import Interval, PointTier, Tier, fold
from phonoflu.measures.counting import Events
from phonoflu.stages.registry import STAGES
from phonoflu.study.analysed import Analysed

COLUMNS = ("id", "event", "tier", "origin", "start_s", "end_s", "duration_s", "label", "confidence", *vowels.COLUMNS)


def event_rows(analysed: Analysed, *, acoustics: bool = True) -> Iterator[dict[str, Any]]:
    """The events that the measures count, by kind; then those of other voices and other tiers, as `other`."""
    result = analysed.result

    def rows(event: str, tier: str, spans: Sequence[Interval]) -> Iterator[dict[str, Any]]:
        scores, made_by = result.confidences(tier, analysed.grid), result.origin(tier)
        for start, end, label in spans:
            yield {
                "id": result.id,
                "event": event,
                "tier": tier,
                "origin": made_by,
                "start_s": round(start, 6),
                "end_s": round(end, 6),
                "duration_s": round(end - start, 6),
                "label": label,
                "confidence": round(scores[start, end], 4) if (start, end) in scores else None,
            }

    events, settings = Events.of(analysed.tiers), result.settings
    gaps = {
        "phrases": ("silent_pause", "", settings["phrases.min_pause"]),
        "pseudo_syllables": ("silent_break", "break", settings["pseudo_syllables.min_break"]),
    }
    counted = set()
    for stage, tier in analysed.tiers.items():
        spans = [span for span in _spans(tier) if stage != "pseudo_syllables" or fold(span.label) != "break"]
        found = rows((stage in STAGES and STAGES[stage].event) or stage, tier.name, spans)
        if stage == "filled_pauses" and acoustics and spans:
            found = _with_columns(found, analysed.measure(vowels.vowel_acoustics, tier))
        yield from found
        counted |= {(tier.name, span.start) for span in spans}
        if stage in gaps:
            event, label, shortest = gaps[stage]
            for turn in analysed.turns:
                pauses = events.pauses(within(spans, turn), shortest)
                for row, length in zip(rows(event, tier.name, list(pauses)), pauses.values(), strict=True):
                    yield row | {"duration_s": round(length, 6), "label": label}
    for other in analysed.grid.tiers:
        if other.name not in result.roles.values():
            yield from rows("other", other.name, _spans(other))
        elif result.heard is not None:
            theirs = [
                span for span in _spans(other) if (other.name, span.start) not in counted and span.label != "break"
            ]
            yield from rows("other", other.name, theirs)


def _spans(tier: Tier) -> list[Interval]:
    return [Interval(time, time, label) for time, label in tier.items] if isinstance(tier, PointTier) else tier.labelled


def _with_columns(rows: Iterator[dict[str, Any]], columns: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    return (row | {name: round(float(values[k]), 1) for name, values in columns.items()} for k, row in enumerate(rows))
