"""Phrases as de Jong, Pacilly & Heeren (2021) find them: what is not far below the loud speech is sounding."""

from typing import Annotated

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.sequences import true_runs
from phonoflu.acoustics.sounding import Preprocess, levels
from phonoflu.annotation.tiers import IntervalTier, numbered
from phonoflu.stages.ranges import Range

MIN_SOUNDING = 0.1


def find_phrases(
    audio: Audio,
    *,
    min_pause: Annotated[float, Range(0.01, 60)] = 0.3,
    threshold_db: Annotated[float, Range(-120, -0.1)] = -25.0,
    preprocess: Preprocess = "none",
) -> IntervalTier:
    """Number the stretches of speech, as Praat's `To TextGrid (silences)` does for an Intensity.

    Silence is more than `threshold_db` below the 0.99 quantile of the intensity, for `min_pause` seconds or more.
    """
    contour, lowest, loud, highest = levels(audio, preprocess)
    level = highest - abs(threshold_db - (highest - loud))
    if level < lowest or min_pause > audio.duration:
        return IntervalTier("phrases", numbered([(audio.start, audio.end)]))

    edges = np.concatenate([[audio.start], contour.times[1:], [audio.end]])
    phrases: list[list[float]] = []
    for start, end in edges[true_runs(contour.values >= level)].tolist():
        if end - start < MIN_SOUNDING:
            continue
        if phrases and start - phrases[-1][1] < min_pause:
            phrases[-1][1] = end
        else:
            phrases.append([start, end])
    # Short silences at the recording's edges become sounding too.
    if phrases and phrases[0][0] - audio.start < min_pause:
        phrases[0][0] = audio.start
    if phrases and audio.end - phrases[-1][1] < min_pause:
        phrases[-1][1] = audio.end
    return IntervalTier("phrases", numbered((start, end) for start, end in phrases))
