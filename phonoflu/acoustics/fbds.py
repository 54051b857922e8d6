"""Forward-backward divergence segmentation (André-Obrecht 1988): where a sound's spectrum or level changes.

The defaults are those of IRIT's C program, less its second test on a high-passed signal.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.corpus.decoding import stream_array
from phonoflu.support.errors import InputError, UsageError

ORDER, WINDOW, BACKWARD_WINDOW, DRIFT, THRESHOLD = 2, 0.01, 0.02, 0.2, 40.0
MAX_ORDER = 32
MIN_WINDOW, MAX_WINDOW = 0.0025, 1.0
VARIANCE_FLOOR = 1e-10
"""Relative to the squared peak: changes more than 100 dB below the peak are no boundaries."""


def fbds(
    samples: ArrayLike,
    rate: float,
    *,
    order: int = ORDER,
    window: float = WINDOW,
    backward_window: float = BACKWARD_WINDOW,
    drift: float = DRIFT,
    threshold: float = THRESHOLD,
) -> np.ndarray:
    """Cut a sound into nearly stationary segments, and return the times between them in seconds, ascending.

    Args:
        samples: Integers or floats on any scale. In two dimensions, the shorter one is the channels, which are mixed.
        rate: Samples a second. The analysis runs at 16 kHz whatever this is, since the test counts samples.
        order: The order of the long-term and the short-term autoregressive model.
        window: The short-term model's window in seconds, which is also the shortest segment.
        backward_window: The same for the backward pass, which looks for changes that the forward pass missed.
        drift: The divergence a sample that is put down to chance. More gives fewer boundaries.
        threshold: The summed divergence that makes a boundary. More gives fewer boundaries.

    The sound's start and end are not boundaries, so steady, silent and empty sounds give an empty array.
    Gain and DC offset make no difference. Raises `InputError` for samples that are not finite numbers.

    >>> noise = np.random.default_rng(0).normal(size=32_000)
    >>> noise[16_000:] *= 4
    >>> fbds(noise, 16_000).round(2)
    array([1.])
    """
    if not (isinstance(order, int | np.integer) and 1 <= order <= MAX_ORDER):
        raise UsageError(f"The order must be a whole number from 1 to {MAX_ORDER}, not {order}.")
    if not (MIN_WINDOW <= window <= MAX_WINDOW and MIN_WINDOW <= backward_window <= MAX_WINDOW):
        raise UsageError(f"The windows are in seconds, and must be from {MIN_WINDOW} to {MAX_WINDOW}.")
    if not (drift > 0 and threshold > 0):
        raise UsageError("The drift and the threshold must be above 0.")
    signal = _at_analysis_rate(np.asarray(samples), rate)
    mean = float(signal.mean(dtype=float))
    peak = max(float(signal.max()) - mean, mean - float(signal.min()))
    return divergence_boundaries(signal, mean, peak, order, window, backward_window, drift, threshold) / RATE


def divergence_boundaries(
    signal: np.ndarray,
    mean: float,
    peak: float,
    order: int,
    window: float,
    backward_window: float,
    drift: float,
    threshold: float,
) -> np.ndarray:
    """The last sample of each segment but the final one, for `Audio.samples` or a part of them.

    `mean` is subtracted from the signal, and `peak`, its largest swing from there, scales the variance floor.
    """
    short, backward = round(window * RATE), round(backward_window * RATE)
    if len(signal) <= 2 * short or not peak:
        return np.zeros(0, np.int64)
    from phonoflu.acoustics.fbds_kernel import mark_boundaries

    floor = VARIANCE_FLOOR * peak**2
    found, progress = np.empty(len(signal) // short, np.int64), np.zeros(3, np.int64)
    test, is_done = (int(order), float(drift), float(threshold)), False
    while not is_done:  # each call reads on from where the last one stopped, and each slice gives pages back
        frozen = np.ascontiguousarray(signal[:], np.float32).view()
        frozen.flags.writeable = False  # one array type, so that one compiled version serves every caller
        is_done = mark_boundaries((frozen, mean, floor), test, short, backward, found, progress)
    return found[: progress[0]]


def _at_analysis_rate(samples: np.ndarray, rate: float) -> np.ndarray:
    stream = stream_array(samples, rate)
    lowest, highest = (samples.min(), samples.max()) if samples.size else (0, 0)
    if not np.isfinite([lowest, highest]).all():
        raise InputError("The samples hold NaN or infinity. Replace those first, for instance with numpy.nan_to_num.")
    if lowest == highest:  # taking away its mean would leave a rounding error to be segmented
        return np.zeros(1, np.float32)
    if rate == RATE and samples.ndim == 1 and samples.dtype == np.float32:
        return samples
    # Before resampling, which would turn an offset into a step at either end.
    means = sum(block.sum(axis=1, dtype=float) for block in stream_array(samples, rate).blocks) / max(samples.shape)
    centred = (block - np.reshape(means, (-1, 1)) for block in stream.blocks)
    return Audio(replace(stream, blocks=centred)).samples
