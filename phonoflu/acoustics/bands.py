"""The power in 40 mel bands every 10 ms, and the noise floor under it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phonoflu.acoustics.amplitude import STEP, framed_span
from phonoflu.acoustics.audio import RATE, Audio, per_recording
from phonoflu.acoustics.sequences import windows
from phonoflu.annotation.tiers import Interval
from phonoflu.support.blocks import blockwise, by_part

BANDS = 40
LOWEST_HZ, HIGHEST_HZ = 60, 7600
FRAMES_PER_S = RATE // STEP
FLOOR_STEP = 10
"""The noise floor is estimated once in this many frames."""
FLOOR_REACH = 51
"""A sound that lasts for this many such steps (5 s) without a dip is background."""
MIN_FLOOR_STEPS = 15
"""Less sound than this (1.5 s) amid digital silence tells nothing of the background: it may be a lone "uh"."""
LOWEST_FLOOR = 1e-8
"""Relative to the level of the speech. Bands that a codec or a filter has emptied have no floor of their own."""

_WINDOW, _FFT, _BLOCK = 400, 512, 1000
_TAPER = np.hanning(_WINDOW + 2)[1:-1].astype(np.float32)
_CORNERS = np.geomspace(700 + LOWEST_HZ, 700 + HIGHEST_HZ, BANDS + 2) - 700
FILTERS = np.array(
    [np.interp(np.fft.rfftfreq(_FFT, 1 / RATE), _CORNERS[band : band + 3], [0, 1, 0]) for band in range(BANDS)],
    np.float32,
).T


@per_recording
def recording_bands(audio: Audio) -> np.ndarray:
    """`band_power` of the recording's `framed_span`."""
    return band_power(audio.samples[framed_span(audio)])


@per_recording
def recording_power(audio: Audio) -> np.ndarray:
    return frame_power(recording_bands(audio))


def has_sound(audio: Audio) -> bool:
    return bool(recording_power(audio).any())


def frames_start(audio: Audio) -> float:
    """The time at which the first frame of `recording_bands` starts."""
    return audio.start + framed_span(audio).start / RATE


def frame_span(audio: Audio, first: int, end: int) -> Interval:
    """The time that the frames from `first` up to `end` take."""
    start = frames_start(audio)
    return Interval(start + first / FRAMES_PER_S, min(start + end / FRAMES_PER_S, audio.end))


def frames_of(audio: Audio, span: Interval) -> slice:
    """The frames whose middles lie in a span of time."""
    return slice(*(max(round((time - frames_start(audio)) * FRAMES_PER_S), 0) for time in span[:2]))


def band_power(samples: np.ndarray) -> np.ndarray:
    """Frames x bands. Frame i is centred on samples `i * STEP` to `(i + 1) * STEP`; digital silence gives 0."""
    margin = (_WINDOW - STEP) // 2

    def of_frames(rows: slice) -> np.ndarray:
        first, end = rows.start * STEP - margin, rows.stop * STEP + margin
        block = samples[max(first, 0) : end]
        if not rows.stop or block.min() == block.max():
            return np.zeros((rows.stop - rows.start, BANDS), np.float32)
        block = np.pad(block, (max(-first, 0), max(end - len(samples), 0)), mode="reflect")
        frames = sliding_window_view(block, _WINDOW)[::STEP]
        tapered = np.zeros((len(frames), _FFT), np.float32)
        np.multiply(frames - frames.mean(axis=1, keepdims=True), _TAPER, out=tapered[:, :_WINDOW])
        spectrum = np.fft.rfft(tapered, norm="ortho")
        own = frames[:, margin:-margin]
        is_live = (own != own[:, :1]).any(axis=1, keepdims=True)
        return (spectrum.real**2 + spectrum.imag**2) @ FILTERS * is_live

    return by_part(of_frames, len(samples) // STEP, _BLOCK)


def frame_power(bands: np.ndarray) -> np.ndarray:
    """Of all bands together."""
    return blockwise(lambda block: block.sum(axis=1), bands)


def noise_floor(power: np.ndarray) -> np.ndarray:
    """The background's power in each band, a row for every `FLOOR_STEP` frames; 0 amid digital silence.

    A running minimum and then a running maximum (an opening) pass under the speech, but follow steps and drifts.
    """
    return blockwise(_opening, by_part(lambda rows: _step_means(power[rows]), len(power)), FLOOR_REACH)


def _step_means(power: np.ndarray) -> np.ndarray:
    starts = np.arange(0, len(power), FLOOR_STEP)
    live = np.add.reduceat(power.any(axis=1), starts, dtype=np.float32)[:, None]
    return np.where(live >= FLOOR_STEP / 2, np.add.reduceat(power, starts) / live.clip(1), np.inf)


def _opening(means: np.ndarray) -> np.ndarray:
    lowest = windows(means, FLOOR_REACH).min(axis=-1)
    steps_heard = np.convolve(np.isfinite(means[:, 0]), np.ones(FLOOR_REACH))[FLOOR_REACH // 2 :][: len(means)]
    lowest[steps_heard < MIN_FLOOR_STEPS] = 0
    return windows(lowest, FLOOR_REACH).max(axis=-1)


def over_floor(power: np.ndarray, floor: np.ndarray, speech: np.ndarray) -> np.ndarray:
    """Each frame's power as a multiple of the `noise_floor`, averaged over the bands: about 1.3 for the noise itself.

    `speech` is the level of the speech at each frame.
    """

    def of_frames(rows: slice) -> np.ndarray:
        lowest, block = speech[rows][::FLOOR_STEP, None] * LOWEST_FLOOR, power[rows]
        inverse = 1 / (floor[rows.start // FLOOR_STEP :][: len(lowest)] + lowest + np.finfo(np.float32).tiny)
        return np.einsum("fb,fb->f", block, inverse.repeat(FLOOR_STEP, axis=0)[: len(block)]) / BANDS

    return by_part(of_frames, len(power))
