"""The default `phrases` tier: stretches of sound that stand out from the noise floor."""

from typing import Annotated

import numpy as np

from phonoflu.acoustics.amplitude import true_runs
from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.bands import FLOOR_STEP, FRAMES_PER_S, frames_start, noise_floor, recording_bands, speech_level
from phonoflu.annotation.tiers import Interval, IntervalTier, numbered
from phonoflu.stages.ranges import Range


def find_phrases(audio: Audio, *, min_pause: Annotated[float, Range(0.05, 60)] = 0.25) -> IntervalTier:
    """Mark the stretches of speech.

    min_pause: the shortest silence, in seconds, that ends a phrase.
    """
    power = recording_bands(audio)
    if not power.any():
        return IntervalTier("phrases")
    level = speech_level(power)
    floor = np.repeat(noise_floor(power), FLOOR_STEP, axis=0)[: len(power)] + level * 1e-7 + 1e-30
    above = (power / floor).mean(axis=1)
    sounding = (above > 3) & (power.sum(axis=1) > level * 10**-3.7)
    core = (above > 8) & (power.sum(axis=1) > level * 10**-2.7)
    spans: list[Interval] = []
    for first, end in true_runs(sounding):
        if core[first:end].sum() >= 5:
            span = Interval(*(frames_start(audio) + np.array([first, end]) / FRAMES_PER_S))
            if spans and not Interval(spans[-1].end, span.start).lasts(min_pause):
                span = Interval(spans.pop().start, span.end)
            spans.append(span)
    return IntervalTier("phrases", numbered(span[:2] for span in spans))
