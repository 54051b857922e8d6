"""The default `nuclei` tier: one point for each vowel."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from phonoflu.acoustics.amplitude import windows
from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.bands import CENTRES_HZ, FRAMES_PER_S, frames_start, recording_bands
from phonoflu.annotation.tiers import IntervalTier, PointTier, numbered_points
from phonoflu.stages.ranges import Range


def find_nuclei(audio: Audio, phrases: IntervalTier, *, dip: Annotated[float, Range(0, 60)] = 2.0) -> PointTier:
    """Mark the syllable nuclei within the phrases.

    dip: how far, in dB, the level must fall between two nuclei.
    """
    power = recording_bands(audio)
    if not power.any():
        return PointTier("nuclei")
    band = power[:, (CENTRES_HZ > 300) & (CENTRES_HZ < 2500)].sum(axis=1)
    level = 10 * np.log10(windows(band, 9) @ np.hanning(9) + 1e-30)
    times = frames_start(audio) + (np.arange(len(level)) + 0.5) / FRAMES_PER_S
    found = []
    for phrase in phrases.labelled:
        first, end = np.searchsorted(times, phrase[:2])
        part = level[first:end]
        found += [times[first + at] for at in _peaks(part.tolist(), dip) if part[at] > part.max() - 22]
    return PointTier("nuclei", numbered_points(found))


def _peaks(values: list[float], dip: float) -> Iterator[int]:
    """The maxima that have a fall of at least `dip` between them."""
    top, low, is_rising = 0, 0.0, True
    for at, value in enumerate(values):
        if is_rising and value > values[top]:
            top = at
        elif is_rising and value <= values[top] - dip:
            yield top
            low, is_rising = value, False
        elif not is_rising and value >= low + dip:
            top, is_rising = at, True
        else:
            low = min(low, value)
    if values and is_rising:
        yield top
