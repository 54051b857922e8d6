"""The default `nuclei` tier: a point for each peak in a network's probability of a vowel."""

from typing import Annotated

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.bands import FRAMES_PER_S, frames_start, recording_bands
from phonoflu.acoustics.sequences import summits, windows
from phonoflu.acoustics.vowel_network import frame_probabilities
from phonoflu.annotation.spans import containing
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
    *,
    threshold: Annotated[float, Range(0.01, 0.99)] = 0.3,
    dip: Annotated[float, Range(0.01, 0.99)] = 0.08,
    model: str = "nuclei",
) -> PointTier:
    """Number the syllable nuclei within the phrases, each at the loudest moment of its vowel's core.

    threshold: the probability of a vowel that a nucleus must reach.
    dip: how far that probability must fall between two nuclei; more merges vowels that follow each other.
    model: the network's name or file.
    """
    speech = phrases.labelled
    power = recording_bands(audio).sum(axis=1)
    if not power.any():
        return PointTier("nuclei")
    vowel = np.minimum(windows(frame_probabilities(audio, model).vowel, len(SMOOTHING)) @ SMOOTHING, CEILING)
    frames = (first + np.argmax(power[first:end]) for first, end in summits(vowel, threshold, dip, CORE))
    times = (frames_start(audio) + (frame + 0.5) / FRAMES_PER_S for frame in frames)
    return PointTier("nuclei", numbered_points(time for time in times if containing(speech, time)))
