"""Neighbourhoods, runs, valleys and summits in a sequence of values."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from phonoflu.support.blocks import blockwise


def windows(values: np.ndarray, size: int) -> np.ndarray:
    """A view of the `size` values around each one, along a new last axis. The ends are mirrored."""
    before, after = size // 2, (size - 1) // 2
    if len(values) > before:  # for the few frames of a phrase, NumPy's own helpers take longer than all else
        padded = np.concatenate([values[:before][::-1], values, values[::-1][:after]])
    else:
        padded = np.pad(values, [(before, after)] + [(0, 0)] * (values.ndim - 1), mode="symmetric")
    padded.flags.writeable = False
    return np.ndarray((*values.shape, size), padded.dtype, padded, strides=(*padded.strides, padded.strides[0]))


def running_median(values: np.ndarray, size: int) -> np.ndarray:
    """Of an odd number of values around each one."""
    return blockwise(lambda block: np.sort(windows(block, size))[:, size // 2].copy(), values, size // 2)


def true_runs(flags: np.ndarray) -> np.ndarray:
    """A row (first index, end index) for each run of true values."""
    return np.flatnonzero(np.diff(np.concatenate([[False], flags, [False]]))).reshape(-1, 2)


def valleys(values: np.ndarray, depth: float) -> Iterator[int]:
    """The index of each lowest point from which the values rise by more than `depth` on both sides."""
    high, low, bottom = -np.inf, -np.inf, 0
    for at, value in enumerate(values.data):
        is_past_valley = low < min(high, value) - depth
        if is_past_valley:
            yield bottom
        if is_past_valley or value > high:
            high = low = value
        elif value < low:
            low, bottom = value, at


def summits(values: np.ndarray, height: float, depth: float, share: float) -> Iterator[tuple[int, int]]:
    """For each hill that reaches `height` between valleys of `depth`, the span that is above a `share` of its top."""
    for first, end in pairwise([0, *valleys(values, depth), len(values)]):
        hill = values[first:end]
        if (top := hill.max(initial=-np.inf)) >= height:
            high = first + np.flatnonzero(hill >= share * top)
            yield int(high[0]), int(high[-1]) + 1
