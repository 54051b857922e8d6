"""Syllable nuclei as de Jong, Pacilly & Heeren (2021) find them: voiced peaks of intensity, between dips."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Annotated

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.engines import sound_pitch
from phonoflu.acoustics.sounding import Preprocess, levels, prepared
from phonoflu.acoustics.tracks import Track
from phonoflu.annotation.spans import containing
from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier, numbered_points
from phonoflu.stages.ranges import Range

PITCH_CEILING = 450.0
LITTLE_VOICED, STRONG_DB, MIN_PEAKS = 0.6, 6, 5


def find_nuclei(
    audio: Audio,
    phrases: IntervalTier,
    *,
    min_dip_db: Annotated[float, Range(0, 60)] = 2.0,
    threshold_db: Annotated[float, Range(-120, -0.1)] = -25.0,
    preprocess: Preprocess = "none",
) -> PointTier:
    """Number the highest peak between each climb and drop of more than `min_dip_db`.

    A peak counts if it is voiced, lies in a phrase, and is less than `threshold_db` below the loud speech.
    """
    contour, lowest, loud, _ = levels(audio, preprocess)
    gate = max(loud + threshold_db, lowest)
    voicing = sound_pitch(prepared(audio, preprocess), PITCH_CEILING)
    loud_peaks = [(time, level) for time, level in _peaks(contour) if level > gate]
    peaks = [(time, level) for time, level in loud_peaks if not math.isnan(voicing.value(time))]
    valleys = [contour.minimum(*span) for span in pairwise([audio.start, *(time for time, _ in peaks), audio.end])]
    turning_points = [valleys[0], *(point for pair in zip(peaks, valleys[1:], strict=True) for point in pair)]
    nuclei = numbered_points(_choose(turning_points, phrases.labelled, min_dip_db, audio.start))
    # Only the strongest peaks are surely vowels: in noise, most of the others are not speech.
    strong, voiced = (sum(level > loud - STRONG_DB for _, level in found) for found in (loud_peaks, peaks))
    note = f"Little is voiced, as in whisper: {voiced} of {strong} strong peaks. Only voiced syllables are counted."
    return PointTier("nuclei", nuclei, notes=[note] * (strong >= MIN_PEAKS and voiced < LITTLE_VOICED * strong))


def _peaks(contour: Track) -> Iterator[tuple[float, float]]:
    y = contour.values
    for frame in (np.flatnonzero((y[:-2] <= y[1:-1]) & (y[2:] < y[1:-1])) + 1).tolist():
        yield contour.maximum(contour.time(frame - 1.5), contour.time(frame + 1.5))


def _choose(
    turning_points: Sequence[tuple[float, float]], phrases: Sequence[Interval], dip: float, start: float
) -> Iterator[float]:
    high = low = turning_points[0][1]
    best, rise, fall = start, math.nan, math.nan
    for time, level in turning_points:
        if level > high:
            high, best = level, time
            if level - low > dip:
                rise, low = time, level
        elif level < low:
            low = level
            if high - level > dip:
                fall, high = time, level
        if rise < fall and containing(phrases, best):
            yield best
            high = low = level
            best, rise, fall = time, math.nan, math.nan
