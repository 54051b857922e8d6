"""The default `nuclei` tier: a point for each syllable that a network counts under a peak in its vowel probability."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.bands import FRAMES_PER_S, frames_of, frames_start, has_sound
from phonoflu.acoustics.levels import recording_levels
from phonoflu.acoustics.sequences import valleys, windows
from phonoflu.acoustics.vowel_network import Probabilities, frame_probabilities
from phonoflu.annotation.spans import containing, within
from phonoflu.annotation.tiers import IntervalTier, PointTier, numbered_points
from phonoflu.stages.ranges import Range
from phonoflu.support.blocks import blockwise

SMOOTHING = np.array([1, 3, 4, 3, 1]) / 12
"""Weights over 50 ms, which keep a flicker in a long vowel from splitting it."""
CEILING = 0.8
"""A dip that stays above this probability lies within one vowel."""
CORE = 0.85
"""A vowel's core is where the probability is at least this share of its peak."""
SPEECH = 0.35
"""Shares count only above this probability of speech, or they would add up over a long pause."""
PACE_FRAMES, PACES = 301, (3.5, 5)
"""Slow and fast articulation, in syllables a second within 3 s. In fast speech, more doubtful syllables are real."""
MARGINS = (0.3, -0.1)
"""At those paces, a peak's share of a syllable must be this far above the threshold."""
ROUNDING = 0.55
"""Vowels that run together get too small a share, so 1.45 syllables are already two."""
FULL_VOWEL, APART = 10, 0.3
"""A peak that sums to this many frames of vowel, between valleys this low, has a nucleus whatever its share."""


def find_nuclei(
    audio: Audio,
    phrases: IntervalTier,
    filled_pauses: IntervalTier | None = None,
    *,
    threshold: Annotated[float, Range(0.01, 0.99)] = 0.3,
    dip: Annotated[float, Range(0.01, 0.99)] = 0.08,
    model: str = "nuclei",
) -> PointTier:
    """Number the syllable nuclei within the phrases, each within its vowel. A filled pause has exactly one.

    threshold: how clearly a peak must be a syllable; a lower one finds more reduced vowels, and more false ones.
    dip: how far the probability of a vowel must fall between two peaks.
    model: the network's name or file.
    """
    if not has_sound(audio):
        return PointTier("nuclei")
    speech, power = phrases.labelled, recording_levels(audio).power
    is_nucleus = np.zeros(len(power), bool)
    is_nucleus[list(_nucleus_frames(frame_probabilities(audio, model), power, threshold, dip))] = True
    for filler in filled_pauses.labelled if filled_pauses else ():
        spoken = [at for part in within(speech, filler) for at in range(len(power))[frames_of(audio, part)]]
        if spoken:
            chosen = max(spoken, key=lambda at: (is_nucleus[at], power[at]))
            is_nucleus[spoken], is_nucleus[chosen] = False, True
    times = (frames_start(audio) + (np.flatnonzero(is_nucleus) + 0.5) / FRAMES_PER_S).tolist()
    return PointTier("nuclei", numbered_points(time for time in times if containing(speech, time)))


def _nucleus_frames(heard: Probabilities, power: np.ndarray, threshold: float, dip: float) -> Iterator[int]:
    """Vowels that run together make one peak with several syllables; a consonant's release makes one with none."""
    vowel = blockwise(_smoothed, heard.vowel, len(SMOOTHING))
    vowel[[0, -1]] = 0
    is_speech = heard.speech > SPEECH
    shares = None if heard.syllables is None else heard.syllables * is_speech
    for first, end in pairwise([0, *valleys(vowel, dip), len(vowel)]):
        hill = vowel[first:end]
        count = (
            int(hill.max() >= threshold)
            if shares is None
            else _syllable_count(hill, first, shares, is_speech, threshold)
        )
        if count == 1:
            core = first + np.flatnonzero(hill >= CORE * hill.max())
            yield core[0] + np.argmax(power[core[0] : core[-1] + 1])
        elif count and shares is not None:
            so_far = shares[first:end].cumsum()
            yield from first + np.searchsorted(so_far, (np.arange(count) + 0.5) / count * so_far[-1])


def _smoothed(vowel: np.ndarray) -> np.ndarray:
    return np.minimum(windows(vowel, len(SMOOTHING)) @ SMOOTHING, CEILING)


def _syllable_count(hill: np.ndarray, first: int, shares: np.ndarray, is_speech: np.ndarray, threshold: float) -> int:
    """For the peak in the probability of a vowel that starts at frame `first`."""
    top, total = first + int(hill.argmax()), shares[first : first + len(hill)].sum()
    around = slice(max(top - PACE_FRAMES // 2, 0), top + PACE_FRAMES // 2 + 1)
    pace = shares[around].sum() / max(is_speech[around].sum(), 1) * FRAMES_PER_S
    is_full = hill.sum() >= FULL_VOWEL and max(hill[0], hill[-1]) < APART and hill.max() >= threshold
    if not is_full and total < threshold + np.interp(pace, PACES, MARGINS):
        return 0
    return max(int(total + ROUNDING), 1)
