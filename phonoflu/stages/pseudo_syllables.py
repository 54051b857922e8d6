"""The `pseudo_syllables` tier of Kondo et al. (2020): segments grouped by their energy, and the silent breaks."""

from itertools import pairwise
from typing import Annotated, Literal

import numpy as np

from phonoflu.acoustics.amplitude import (
    KNOCK_FRAMES,
    KNOCK_RATIO,
    STEP,
    live_span,
    resting_value,
    speech_peak,
)
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.sequences import true_runs, valleys
from phonoflu.annotation.spans import gaps
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.corpus.decoding import BLOCK
from phonoflu.stages.ranges import Range
from phonoflu.stages.stage import Method, Stage

CLICK_SAMPLES = RATE // 250
"""A sound that is above the silence threshold for less than these 4 ms is a click."""


def find_pseudo_syllables(
    audio: Audio,
    segments: IntervalTier,
    *,
    silence: Annotated[float, Range(0.001, 0.9)] = 0.1,
    peak: Literal["robust", "maximum"] = "robust",
    valley_db: Annotated[float, Range(0, 60)] = 3.0,
    min_break: Annotated[float, Range(0, 60)] = 0.2,
) -> IntervalTier:
    """Group the segments into pseudo-syllables (`ps`), and mark the long silences between them (`break`).

    silence: a segment is silent if its amplitude stays within this share of the recording's peak.
    peak: "maximum" is the highest sample, as in the papers; "robust" is the highest amplitude held for 50 ms, and
        also takes a lone click or knock for silence.
    valley_db: a segment starts a new pseudo-syllable if it is this much weaker than a segment on either side.
    min_break: the shortest silent break, in seconds.
    """
    live = live_span(audio)
    if not segments.items or live.start == live.stop:
        return IntervalTier("pseudo_syllables")
    times = np.array([segment[:2] for segment in segments.items])
    # An FBDS boundary lies on the last sample of its segment.
    spans = (np.round((times - audio.start) * RATE).astype(int) + 1).clip(live.start, live.stop)
    mean = resting_value(audio)
    peaks, rms = np.array([_peak_and_rms(audio.samples[first:end], mean) for first, end in spans.tolist()]).T
    highest = speech_peak(audio) if peak == "robust" else peaks.max()
    units: list[Interval] = []
    for first, end in true_runs(peaks > silence * highest).tolist():
        sound = audio.samples[spans[first, 0] : spans[end - 1, 1]]
        if peak == "robust" and _is_transient(sound, mean, silence * highest, highest):
            continue
        starts = [times[first + at, 0] for at in (0, *valleys(20 * np.log10(rms[first:end]), valley_db))]
        units += [Interval(float(a), float(b), "ps") for a, b in pairwise([*starts, times[end - 1, 1]])]
    breaks = [gap._replace(label="break") for gap in gaps(units) if gap.lasts(min_break)]
    return IntervalTier("pseudo_syllables", sorted(units + breaks))


def _peak_and_rms(samples: np.ndarray, mean: float) -> tuple[float, float]:
    peak = energy = 0.0
    for at in range(0, len(samples), BLOCK):
        block = np.abs(samples[at : at + BLOCK] - mean)
        peak, energy = max(peak, float(block.max())), energy + float(block @ block)
    return peak, (energy / max(len(samples), 1)) ** 0.5


def _is_transient(sound: np.ndarray, mean: float, threshold: float, speech: float) -> bool:
    """Whether a sound between two silences is a click, or a knock: short, and far above the peak of the speech."""
    if len(sound) > BLOCK:
        return False
    size = np.abs(sound - mean)
    above = np.flatnonzero(size > threshold)
    lasting = above[-1] - above[0] if len(above) else 0
    return lasting < CLICK_SAMPLES or (lasting < KNOCK_FRAMES * STEP and size.max() > KNOCK_RATIO * speech)


STAGE = Stage(
    "pseudo_syllables",
    IntervalTier,
    {
        "energy": Method(
            find_pseudo_syllables,
            version=1,
            description="Segments were grouped into pseudo-syllables and silent breaks (Kondo et al., 2020)",
            needs=("segments",),
        )
    },
    event="pseudo_syllable",
)
