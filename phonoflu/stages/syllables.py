"""A span for each nucleus, after de Jong, Pacilly & Heeren (2021): as far as the intensity stays within 6 dB."""

from itertools import pairwise
from typing import NamedTuple

from phonoflu.acoustics.audio import Audio, per_recording
from phonoflu.acoustics.engines import intensity
from phonoflu.annotation.spans import containing
from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier, numbered
from phonoflu.stages.stage import Method, Stage

DROP_DB = 6.0
HALF_GAP = 0.00005
"""Syllables that touch are drawn 0.1 ms apart, so that Praat shows each with boundaries of its own."""


class Syllable(NamedTuple):
    """`drawn` stands in the tier; `analysed` is the same without the gap, and is what features are measured on."""

    drawn: Interval
    analysed: Interval


def find_syllables(audio: Audio, phrases: IntervalTier, nuclei: PointTier) -> IntervalTier:
    """Number a span around each nucleus. It ends at a drop of 6 dB, the dip before the next nucleus, or a pause."""
    spans = (syllable.drawn for syllable in delimit(audio, phrases, nuclei))
    return IntervalTier("syllables", numbered((span.start, span.end) for span in spans if span.duration > 0))


@per_recording
def delimit(audio: Audio, phrases: IntervalTier, nuclei: PointTier) -> list[Syllable]:
    times = [time for time in nuclei.times if audio.start <= time <= audio.end]
    if not times:
        return []
    contour, speech = intensity(audio, 100), phrases.labelled
    y, last_frame = contour.values.data, len(contour) - 1
    walls = [contour.minimum(*span)[0] for span in pairwise([audio.start, *times, audio.end])]
    syllables = []
    for time, (left_wall, right_wall) in zip(times, pairwise(walls), strict=True):
        centre = min(max(contour.nearest(time), 0), last_frame)
        level = y[centre] - DROP_DB
        left, right = max(centre - 1, 0), min(centre + 1, last_frame)
        while left > 0 and y[left] >= level and contour.time(left) >= left_wall:
            left -= 1
        while right < last_frame and y[right] >= level and contour.time(right) <= right_wall:
            right += 1
        start, end = contour.time(left), contour.time(right)
        if phrase := containing(speech, time):
            start, end = max(start, phrase.start), min(end, phrase.end)
        drawn = Interval(
            start if start > left_wall else left_wall + HALF_GAP, end if end < right_wall else right_wall - HALF_GAP
        )
        syllables.append(Syllable(drawn, Interval(max(start, left_wall), min(end, right_wall))))
    return syllables


STAGE = Stage(
    "syllables",
    IntervalTier,
    {
        "intensity": Method(
            find_syllables,
            version=1,
            description="Each syllable extended until the intensity had fallen by 6 dB (de Jong et al., 2021)",
            needs=("phrases", "nuclei"),
        )
    },
    event="syllable",
)
