"""The default `phrases` tier: sound that stands out from the noise floor, and that a network takes for speech."""

from typing import Annotated

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.bands import FRAMES_PER_S, frames_start, over_floor, recording_bands, speech_level
from phonoflu.acoustics.sequences import true_runs, windows
from phonoflu.acoustics.vowel_network import frame_probabilities
from phonoflu.annotation.spans import bridged
from phonoflu.annotation.tiers import Interval, IntervalTier, numbered
from phonoflu.stages.ranges import Range

MIN_CLEAR_FRAMES = 5
"""A stretch of speech has at least 50 ms that pass every test."""
SURE = 0.8
EDGE_DB = 35
"""A stretch's edges are no further than this below its loudest moment."""
BACKGROUND, QUIET_FRAMES = 1.7, 19
"""Sound that stays within this factor of the noise floor for 190 ms is silence, even if it hums like a voice."""


def find_phrases(
    audio: Audio,
    *,
    min_pause: Annotated[float, Range(0.02, 60)] = 0.25,
    above_noise_db: Annotated[float, Range(0, 60)] = 6.0,
    below_speech_db: Annotated[float, Range(5, 70)] = 35.0,
    threshold: Annotated[float, Range(0.01, 0.99)] = 0.35,
    model: str = "nuclei",
) -> IntervalTier:
    """Number the stretches of speech. The gaps between them are the silent pauses.

    min_pause: the shortest silence, in seconds, that ends a phrase.
    above_noise_db: speech rises at least this far above the noise floor around it.
    below_speech_db: a voice that stays further below the recording's loudest speech is taken for someone else's.
    threshold: the probability of speech at which a phrase starts and ends; a lower one gives shorter pauses.
    model: the network's name or file.
    """
    power = recording_bands(audio)
    if not power.any():
        return IntervalTier("phrases")
    level, above_floor = power.sum(axis=1), over_floor(power)
    is_background = windows(windows(above_floor, QUIET_FRAMES).max(axis=1), QUIET_FRAMES).min(axis=1) < BACKGROUND
    speech = frame_probabilities(audio, model).speech * ~is_background
    is_clear = (
        (speech > SURE)
        & (above_floor > 10 ** (above_noise_db / 10))
        & (level > speech_level(power) * 10 ** (-below_speech_db / 10))
    )
    runs = (run for run in true_runs(speech > threshold) if is_clear[slice(*run)].sum() >= MIN_CLEAR_FRAMES)
    edges = (_audible_part(level, first, end) for first, end in runs)
    spans = (Interval(*np.minimum(frames_start(audio) + frames / FRAMES_PER_S, audio.end)) for frames in edges)
    return IntervalTier("phrases", numbered(span[:2] for span in bridged(spans, min_pause)))


def _audible_part(level: np.ndarray, first: int, end: int) -> np.ndarray:
    part = level[first:end]
    return np.flatnonzero(part >= part.max() * 10 ** (-EDGE_DB / 10))[[0, -1]] + [first, first + 1]
