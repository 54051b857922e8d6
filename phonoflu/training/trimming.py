"""Cutting the silence from around a word or a sentence."""

import numpy as np

from phonoflu.acoustics.amplitude import STEP


def trim(samples: np.ndarray, floor_db: float = -35) -> np.ndarray:
    """Speech of 10 ms or more, from its first to its last frame within `floor_db` of the loudest, faded in and out."""
    power = samples[: len(samples) // STEP * STEP].reshape(-1, STEP).var(axis=1)
    first, last = np.flatnonzero(power >= power.max() * 10 ** (floor_db / 10))[[0, -1]]
    kept = samples[first * STEP : (last + 1) * STEP]
    from_edge = np.minimum(np.arange(len(kept)), np.arange(len(kept))[::-1])
    return kept * np.minimum(from_edge / STEP, 1)
