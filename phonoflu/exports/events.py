"""One row for each event, for R."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from phonoflu.acoustics import vowels
from phonoflu.agreement.events import events_of
from phonoflu.annotation.spans import containing, within
from phonoflu.annotation.tiers import Interval, fold
from phonoflu.measures.counting import Events
from phonoflu.stages.registry import STAGES
from phonoflu.study.analysed import Analysed, Pause

COLUMNS = (
    *("id", "event", "tier", "origin", "start_s", "end_s", "duration_s", "label", "confidence", *vowels.COLUMNS),
    *("voice", "location", "word_before", "word_after"),
)


def event_rows(analysed: Analysed, *, acoustics: bool = True) -> Iterator[dict[str, Any]]:
    """The events that the measures count, by kind; then those of other voices and other tiers, as `other`."""
    result, voice_at = analysed.result, _voices(analysed)
    measured = result.measures.get("measured_voice") if "turns" in analysed.tiers else None

    def rows(event: str, tier: str, spans: Sequence[Interval]) -> Iterator[dict[str, Any]]:
        scores, made_by = result.confidences(tier, analysed.grid), result.origin(tier)
        for span in spans:
            start, end, label = span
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
                "voice": ""
                if tier == result.roles.get("noises")
                else (event != "other" and measured) or voice_at(span),
            }

    events, pauses, counted = Events.of(analysed.tiers), list(analysed.located_pauses()), set()
    for stage, tier in analysed.tiers.items():
        spans = [span for span in events_of(tier) if stage != "pseudo_syllables" or fold(span.label) != "break"]
        if stage == "clauses" and measured:  # that tier still has every voice's
            spans = [span for span in spans if voice_at(span) == measured]
        found = rows((stage in STAGES and STAGES[stage].event) or stage, tier.name, spans)
        if stage == "filled_pauses":
            places = {containing(spans, pause.span.middle): _place(pause) for pause in pauses if pause.is_filled}
            found = iter([row | places.get(span, {}) for row, span in zip(found, spans, strict=True)])
            if acoustics and spans:
                found = _with_columns(found, analysed.measure(vowels.vowel_acoustics, tier))
        yield from found
        counted |= {(tier.name, span.start) for span in spans}
        if stage == "phrases":
            silent = [pause for pause in pauses if not pause.is_filled]
            for row, pause in zip(rows("silent_pause", tier.name, [each.span for each in silent]), silent, strict=True):
                yield row | {"duration_s": round(pause.length, 6), **_place(pause)}
        elif stage == "pseudo_syllables":
            for turn in analysed.turns:
                breaks = events.pauses(within(spans, turn), result.settings["pseudo_syllables.min_break"])
                for row, length in zip(rows("silent_break", tier.name, list(breaks)), breaks.values(), strict=True):
                    yield row | {"duration_s": round(length, 6), "label": "break"}
    for other in analysed.grid.tiers:
        if other.name not in result.roles.values():
            yield from rows("other", other.name, events_of(other))
        elif result.heard is not None:
            theirs = [
                span for span in events_of(other) if (other.name, span.start) not in counted and span.label != "break"
            ]
            yield from rows("other", other.name, theirs)


def _voices(analysed: Analysed) -> Callable[[Interval], str]:
    """Whose an event is: the voice that begins it, or the label of the selected turn that has it."""
    result = analysed.result
    if "turns" in analysed.tiers:
        return result.conversation(result.tiers(analysed.grid)).opener
    return lambda span: turn.label.strip() if (turn := containing(analysed.turns, span.middle)) else ""


def _place(pause: Pause) -> dict[str, str]:
    return {"location": pause.location, "word_before": pause.word_before, "word_after": pause.word_after}


def _with_columns(rows: Iterator[dict[str, Any]], columns: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    return (row | {name: round(float(values[k]), 1) for name, values in columns.items()} for k, row in enumerate(rows))
