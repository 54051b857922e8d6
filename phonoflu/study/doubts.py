"""The places in a study that are most worth checking, for the report and the plug-in.

Each detector's score becomes a rough chance of being wrong, so that places of different kinds can be ranked.
Only the stored records are read. docs/report-and-exports.md says how the chances were set.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from phonoflu.annotation.spans import containing
from phonoflu.annotation.tiers import Candidate, Interval
from phonoflu.corpus.recordings import RECORDS_FOLDER
from phonoflu.corrections.history import AUTO
from phonoflu.stages.fillers_glm import formula_for
from phonoflu.study.result import Result
from phonoflu.study.state import read_state, write_state
from phonoflu.support.errors import UsageError

MIN_DOUBT = 0.05
"""A place that is wrong less often than once in twenty is not listed."""
GUESSED_VOICE = 0.6
"""Above any event's doubt: if the guess is wrong, so is the whole row."""
VOICE_EVEN, VOICE_SLOPE = 0.03, 20.0
"""A piece of speech that is `VOICE_EVEN` more like its own voice than the next is wrong half the time."""
RECOGNISED_DOUBT, ALIGNED_DOUBT = 0.7, 0.3
"""Those of a word with no confidence at all. A transcript's words are seldom misplaced, even at a middling one."""
FORMULA_SLOPE = 4.0
"""Log-odds for each point between the 2021 formula's score and its cut-point."""
STORED = f"{RECORDS_FOLDER}/doubts.json"
EVENTS = {"filled_pauses": "filled pause", "noises": "noise", "repairs": "repair"}


class Place(NamedTuple):
    """A stretch of the recording `id` where the tier of `stage` may be wrong, with the chance `doubt`."""

    id: str
    stage: str
    start: float
    end: float
    doubt: float
    reason: str


def doubtful_places(results: Iterable[Result]) -> list[Place]:
    """Worst first. What a person has corrected, accepted or supplied is left out."""
    return sorted((place for result in results for place in _places(result)), key=lambda place: -place.doubt)


def store_places(out: Path, places: Sequence[Place]) -> None:
    write_state(out / STORED, {"places": places})


def stored_places(out: Path) -> list[Place] | None:
    """The list as the last report had it, without reading every record; None if there is none."""
    stored = read_state(out / STORED).get("places")
    return stored and list(map(Place._make, stored))


def _places(result: Result) -> Iterator[Place]:
    if result.is_guess and (pieces := _candidates(result, "turns")):
        start, end, _ = max(pieces, key=lambda piece: (_is_heard(result, piece), piece.score))
        yield Place(result.id, "turns", start, end, GUESSED_VOICE, "Is this the voice to measure?")
    for stage in result.roles:
        if (found := _candidates(result, stage)) and (judge := _judge(result, stage)):
            for candidate in found:
                doubt, reason = judge(candidate)
                if doubt >= MIN_DOUBT and _is_unchecked(result, stage, candidate) and _counts(result, stage, candidate):
                    yield Place(result.id, stage, candidate.start, candidate.end, doubt, reason)


def _candidates(result: Result, stage: str) -> Sequence[Candidate]:
    name = result.roles.get(stage, "")
    return result.candidates.get(name) or result.candidates.get(stage + AUTO, ())


def _is_unchecked(result: Result, stage: str, candidate: Candidate) -> bool:
    return stage not in result.checked or _lies_in(result.partly_checked.get(stage, ()), candidate)


def _counts(result: Result, stage: str, candidate: Candidate) -> bool:
    """Another voice's words and fillers are no part of the row."""
    return stage in ("turns", "noises") or result.is_guess or _is_heard(result, candidate)


def _is_heard(result: Result, candidate: Candidate) -> bool:
    return result.heard is None or _lies_in(result.heard, candidate)


def _lies_in(spans: Sequence[Interval], candidate: Candidate) -> bool:
    return containing(spans, (candidate.start + candidate.end) / 2) is not None


def _judge(result: Result, stage: str) -> Callable[[Candidate], tuple[float, str]] | None:
    """From one of the stage's candidates to its doubt, and the reason for it."""
    settings = result.settings
    if stage == "turns":
        return lambda piece: (_chance(VOICE_SLOPE * (VOICE_EVEN - piece.score)), "Uncertain voice")
    if stage == "words":
        fillers = _found_fillers(result)  # which are judged on their own tier
        is_aligned = result.measures.get("words_source") == "transcript"
        most, power = (ALIGNED_DOUBT, 2) if is_aligned else (RECOGNISED_DOUBT, 1)
        return lambda word: (0 if _lies_in(fillers, word) else most * (1 - word.score) ** power, "Unsure word")
    if stage == "filled_pauses" and settings["filled_pauses.method"] == "glm":
        cut = _cut_point(settings["filled_pauses.model"], settings["language"])
        cut *= settings["filled_pauses.cut_multiplier"]
        return lambda syllable: _near_threshold(stage, FORMULA_SLOPE * (syllable.score - cut))
    if stage in EVENTS and (threshold := settings.get(f"{stage}.threshold")):
        return lambda event: _near_threshold(stage, _log_odds(event.score) - _log_odds(threshold))
    return None


def _found_fillers(result: Result) -> list[Interval]:
    threshold = result.settings.get("filled_pauses.threshold", math.inf)
    return [Interval(start, end) for start, end, score in _candidates(result, "filled_pauses") if score >= threshold]


def _near_threshold(stage: str, log_odds: float) -> tuple[float, str]:
    return _chance(-abs(log_odds)), f"{'Doubtful' if log_odds >= 0 else 'Perhaps a missed'} {EVENTS[stage]}"


@cache
def _cut_point(model: str, language: str) -> float:
    """NaN, which lists nothing, if the model's file has gone."""
    try:
        return formula_for(language, model).cut_point
    except UsageError:
        return math.nan


def _log_odds(probability: float) -> float:
    return math.log((probability + 1e-6) / (1 - probability + 1e-6))


def _chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
