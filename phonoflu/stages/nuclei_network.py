"""The default `nuclei` tier: a point for each peak in a network's probability of a vowel."""

from typing import Annotated

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.bands import FRAMES_PER_S, frames_of, frames_start, recording_bands
from phonoflu.acoustics.levels import recording_levels
from phonoflu.acoustics.sequences import summits, windows
from phonoflu.acoustics.vowel_network import frame_probabilities
from phonoflu.annotation.spans import containing, within
from phonoflu.annotation.tiers import IntervalTier, PointTier, numbered_points
from phonoflu.stages.ranges import Range

SMOOTHING = np.array([1, 3, 4, 3, 1]) / 12
"""Weights over 50 ms, which keep a flicker in a long vowel from splitting it."""
CEILING = 0.8
"""A dip that stays above this probability lies within one vowel."""
CORE = 0.85
"""A vowel's core is where the probability is at least this share of its peak."""


def find_nuclei(
    audio: Audio,
    phrases: IntervalTier,
    filled_pauses: IntervalTier | None = None,
    *,
    threshold: Annotated[float, Range(0.01, 0.99)] = 0.3,
    dip: Annotated[float, Range(0.01, 0.99)] = 0.08,
    model: str = "nuclei",
) -> PointTier:
    """Number the syllable nuclei within the phrases, each at its vowel's loudest moment. A filled pause has one.

    threshold: the probability of a vowel that a nucleus must reach.
    dip: how far that probability must fall between two nuclei; more merges vowels that follow each other.
    model: the network's name or file.
    """
    if not recording_bands(audio).any():
        return PointTier("nuclei")
    speech, power = phrases.labelled, recording_levels(audio).power
    vowel = np.minimum(windows(frame_probabilities(audio, model).vowel, len(SMOOTHING)) @ SMOOTHING, CEILING)
    is_nucleus = np.zeros(len(power), bool)
    for first, end in summits(vowel, threshold, dip, CORE):
        is_nucleus[first + np.argmax(power[first:end])] = True
    for filler in filled_pauses.labelled if filled_pauses else ():
        spoken = [at for part in within(speech, filler) for at in range(len(power))[frames_of(audio, part)]]
        if spoken:
            chosen = max(spoken, key=lambda at: (is_nucleus[at], power[at]))
            is_nucleus[spoken], is_nucleus[chosen] = False, True
    times = (frames_start(audio) + (np.flatnonzero(is_nucleus) + 0.5) / FRAMES_PER_S).tolist()
    return PointTier("nuclei", numbered_points(time for time in times if containing(speech, time)))
