"""The `segments` tier: stretches of sound, mostly shorter than a phone, between the boundaries that FBDS finds."""

from itertools import pairwise
from typing import Annotated

import numpy as np

from phonoflu.acoustics import fbds
from phonoflu.acoustics.amplitude import live_span, resting_value, speech_peak
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.tiers import IntervalTier, numbered
from phonoflu.stages.ranges import Range
from phonoflu.stages.stage import Method, Stage

Window = Annotated[float, Range(fbds.MIN_WINDOW, fbds.MAX_WINDOW)]


def find_segments(
    audio: Audio,
    *,
    order: Annotated[int, Range(1, fbds.MAX_ORDER)] = fbds.ORDER,
    window: Window = fbds.WINDOW,
    backward_window: Window = fbds.BACKWARD_WINDOW,
    drift: Annotated[float, Range(0.01, 10)] = fbds.DRIFT,
    threshold: Annotated[float, Range(1, 10_000)] = fbds.THRESHOLD,
) -> IntervalTier:
    """Cut the whole recording into numbered segments by forward-backward divergence segmentation.

    order: the order of the two autoregressive models that are compared.
    window: the short-term model's window in seconds, which is also the shortest segment.
    backward_window: the same for the backward pass.
    drift: the divergence a sample that is put down to chance; more gives fewer segments.
    threshold: the summed divergence that makes a boundary; more gives fewer segments.
    """
    live = live_span(audio)
    inner = fbds.divergence_boundaries(
        audio.samples[live], resting_value(audio), speech_peak(audio), order, window, backward_window, drift, threshold
    )
    cuts = np.setdiff1d(np.append([live.start, live.stop], live.start + inner), [0, len(audio.samples)])
    return IntervalTier("segments", numbered(pairwise([audio.start, *(audio.start + cuts / RATE).tolist(), audio.end])))


STAGE = Stage(
    "segments",
    IntervalTier,
    {
        "fbds": Method(
            find_segments,
            version=1,
            description="The signal was cut into homogeneous segments by forward-backward divergence segmentation "
            "(André-Obrecht, 1988; Fontan et al., 2018)",
        )
    },
    event="segment",
)
