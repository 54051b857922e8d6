"""Filled pauses ("uh", "um", a hesitant "mm") found by a head on the speech encoder.

Each is an interval labelled `fp`. docs/models/fillers.md describes the model and what it was measured on.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Annotated

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.encoder import head_probabilities
from phonoflu.acoustics.levels import faint_spans
from phonoflu.acoustics.sequences import true_runs
from phonoflu.annotation.spans import containing, within
from phonoflu.annotation.tiers import Candidate, Interval, IntervalTier
from phonoflu.networks.encoder import FRAME
from phonoflu.networks.heads import Probabilities
from phonoflu.stages.fillers_voice import is_in_background
from phonoflu.stages.ranges import Range

KIND = "fillers"
THRESHOLD = 0.5
FLOOR = 0.05  # stretches less probable than this are not even candidates
EDGE = 0.35  # a candidate ends where its probability has fallen to this share of its peak
BRIDGED = 3  # frames: a shorter dip does not split one hesitation in two
SUSTAINED = 5  # frames: a candidate's confidence is the best mean probability over this many
IN_PHRASE = 0.4  # the share of a candidate that must lie in one phrase
FAINT_DB, FAINT_SHARE = 18, 0.75
"""An "uh" that stays this far under the speech of its turn, for this share of its time, is someone else's."""
VOICE_FROM = 0.2  # weaker candidates are many and seldom wanted, so no time goes on their voices
NEAR, WORDS_AFTER, WORDS_AROUND = 2.5, 0.15, 0.8
"""A hum is hesitant if its turn has these seconds of words within `NEAR` seconds after it, and on its two sides."""


def find_filled_pauses(
    audio: Audio,
    phrases: IntervalTier,
    turns: IntervalTier | None = None,
    *,
    threshold: Annotated[float, Range(FLOOR, 1)] = THRESHOLD,
    model: str = "fillers",
    encoder_folder: str = "",
) -> IntervalTier:
    """Mark each hesitation whose confidence reaches `threshold`; lower it to miss fewer, raise it for fewer false ones.

    `model` is the shipped detector, or a file from `phonoflu train fillers`.
    """
    heard = head_probabilities(audio, model, KIND, encoder_folder)
    found = candidates(audio, heard, phrases.labelled, turns.labelled if turns else audio.turns)
    return IntervalTier("filled_pauses", accepted(found, threshold), candidates=found)


def candidates(
    audio: Audio, heard: Iterable[Probabilities], phrases: Sequence[Interval], turns: Sequence[Interval]
) -> list[Candidate]:
    """What may be a filled pause, each cut to its phrase. A listener's hums and the background's talk are left out."""
    found = [
        (clipped, is_hum)
        for stretch in heard
        for candidate, is_hum in _sounds(stretch)
        if (clipped := _in_phrase(candidate, phrases))
    ]
    wordless = accepted((candidate for candidate, _ in found), THRESHOLD)
    faint = faint_spans(audio, turns, FAINT_DB)

    def is_speakers(candidate: Candidate, is_hum: bool) -> bool:
        sound = Interval(candidate.start, candidate.end)
        if not (turn := containing(turns, (sound.start + sound.end) / 2)):
            return not is_hum
        fits = _is_hesitant(sound, phrases, wordless, turn) if is_hum else not _is_faint(sound, faint)
        return fits and (candidate.score < VOICE_FROM or not is_in_background(audio, sound, is_hum, phrases, turn))

    return [each for each, is_hum in found if is_speakers(each, is_hum)]


def weigh(probability: np.ndarray, start: float) -> list[Candidate]:
    """The hills in the frames' probabilities, from `start` on. A threshold picks among them and moves no edge."""
    sustained = np.convolve(probability, np.ones(SUSTAINED) / SUSTAINED)[SUSTAINED // 2 :][: len(probability)]
    hills = chain.from_iterable(
        first + _runs(probability[first:last] >= EDGE * probability[first:last].max())
        for first, last in _runs(probability >= FLOOR)
    )
    scored = ((int(first), int(last), round(float(sustained[first:last].max()), 4)) for first, last in hills)
    return [Candidate(start + a * FRAME, start + b * FRAME, score) for a, b, score in scored if score >= FLOOR]


def accepted(found: Iterable[Candidate], threshold: float) -> list[Interval]:
    return [Interval(each.start, each.end, "fp") for each in found if each.score >= threshold]


def _sounds(stretch: Probabilities) -> Iterator[tuple[Candidate, bool]]:
    """Each hill, and whether it is more of a hum than an "uh" or "um"."""
    for candidate in weigh(stretch.values[:, 1:].sum(axis=1), stretch.start):
        first, end = (round((time - stretch.start) / FRAME) for time in candidate[:2])
        yield candidate, bool(stretch.values[first:end, 1:].sum(axis=0).argmax())


def _in_phrase(candidate: Candidate, phrases: Sequence[Interval]) -> Candidate | None:
    span = Interval(candidate.start, candidate.end)
    part = max(within(phrases, span), key=lambda part: part.duration, default=None)
    return Candidate(part.start, part.end, candidate.score) if part and part.lasts(IN_PHRASE * span.duration) else None


def _is_faint(filler: Interval, faint: Sequence[Interval]) -> bool:
    return sum(part.duration for part in within(faint, filler)) > FAINT_SHARE * filler.duration


def _is_hesitant(hum: Interval, phrases: Sequence[Interval], wordless: Sequence[Interval], turn: Interval) -> bool:
    """A speaker who hesitates goes on; a listener says nothing more, or a word such as "yes"."""

    def words(start: float, end: float) -> float:
        spoken, filled = (within(tier, Interval(start, end)) if end > start else () for tier in (phrases, wordless))
        return sum(part.duration for part in spoken) - sum(part.duration for part in filled)

    before, after = words(max(hum.start - NEAR, turn.start), hum.start), words(hum.end, min(hum.end + NEAR, turn.end))
    return after >= WORDS_AFTER and before + after >= WORDS_AROUND


def _runs(flags: np.ndarray) -> np.ndarray:
    """Rows of (first, end) for the runs of true frames, joined over short gaps."""
    edges = true_runs(flags).ravel()
    joined = 1 + 2 * np.flatnonzero(edges[2::2] - edges[1:-1:2] < BRIDGED)
    return np.delete(edges, [*joined, *(joined + 1)]).reshape(-1, 2)
