"""The level of the speech around each moment: it follows a voice that fades, and passes over a chime or a thump."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.audio import Audio, per_recording
from phonoflu.acoustics.bands import (
    FLOOR_STEP,
    FRAMES_PER_S,
    frame_power,
    frame_span,
    frames_of,
    has_sound,
    noise_floor,
    over_floor,
    recording_bands,
)
from phonoflu.acoustics.sequences import running_median, true_runs, windows
from phonoflu.annotation.tiers import Interval
from phonoflu.support.blocks import by_part

HELD_FRAMES = 7
"""A level counts if it lasts for half as many frames, which that of a click does not."""
PEAK_FRAMES = 21
"""A peak is the highest of this many frames: speech has about one for each syllable, and a chime has one in all."""
NEIGHBOURS, RANK = 15, 4
"""The level at a peak is set by the fourth highest of the 15 peaks around it, which are some 4 s of speech."""
HEADROOM = 2.5
"""The loudest syllables have about this many times the power of that fourth one."""
CLEAR = 4
"""A peak of speech has at least this many times the power of the noise floor."""
NEARBY_SECONDS = 5


class Levels(NamedTuple):
    """For each frame: its summed `power`, the `speech` level around it, and its power `over_floor`."""

    power: np.ndarray
    speech: np.ndarray
    over_floor: np.ndarray


@per_recording
def recording_levels(audio: Audio) -> Levels:
    """For the frames of `recording_bands`, of which at least one must hold sound."""
    return frame_levels(recording_bands(audio))


def faint_spans(audio: Audio, turns: Sequence[Interval], decibels: float) -> list[Interval]:
    """Where the sound is so much under the speech around it. Each turn is judged by itself: its voice may be softer."""
    if not has_sound(audio):
        return []
    power, speech, _ = recording_levels(audio)
    is_faint = np.zeros(len(power), bool)
    for frames in (frames_of(audio, turn) for turn in turns):
        if len(own := power[frames]):
            peaks = np.maximum.reduceat(own, np.arange(0, len(own), FRAMES_PER_S))
            loudest = windows(peaks, NEARBY_SECONDS).max(axis=1).repeat(FRAMES_PER_S)[: len(own)]
            is_faint[frames] = own < np.minimum(speech[frames], loudest) * 10 ** (-decibels / 10)
    return [frame_span(audio, *run) for run in true_runs(is_faint).tolist()]


def frame_levels(bands: np.ndarray) -> Levels:
    power, floor = frame_power(bands), noise_floor(bands)
    is_clear = power > CLEAR * floor.sum(axis=1).repeat(FLOOR_STEP)[: len(power)]
    speech = speech_level(power, is_clear)
    if not speech.any():
        speech[:] = power.max()
    return Levels(power, speech, over_floor(bands, floor, speech))


def speech_level(power: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each frame, the power that the loudest syllables around it reach."""
    return HEADROOM * local_level(power, counts)


def local_level(values: np.ndarray, counts: np.ndarray | bool = True) -> np.ndarray:
    """For each frame, the height of the higher peaks around it, judged by the frames that count; 0 if none does.

    Peaks are ranked with their neighbours however far away those are, so the level holds through a pause.
    """
    held = running_median(values, HELD_FRAMES) * counts
    # A median repeats its values: of equal frames, only the first is a peak.
    is_peak = (held == windows(held, PEAK_FRAMES).max(axis=1)) & (np.diff(held, prepend=0) > 0)
    if not is_peak.any():
        return np.zeros_like(values)
    peaks = np.flatnonzero(is_peak).astype(float)
    levels = np.log(np.sort(windows(held[is_peak], NEIGHBOURS), axis=1)[:, -RANK]).astype(float)

    def between(rows: slice) -> np.ndarray:
        return np.exp(np.interp(np.arange(rows.start, rows.stop), peaks, levels)).astype(values.dtype)

    return by_part(between, len(values))
