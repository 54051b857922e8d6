"""Rows of crops of different voices, one straight after another, each row in some room and on some line.

Rooms and lines are applied to the band levels, which is quick enough to draw new ones for every step.
"""

from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from phonoflu.acoustics.audio import RATE
from phonoflu.acoustics.bands import BANDS, FILTERS, FRAMES_PER_S
from phonoflu.acoustics.voice_network import STRIDE, local_peaks, network_input
from recipes.speakers.material import POWER, Material
from recipes.speakers.teacher import WINDOW

ROWS = 16
CROPS = np.array([10, 14, 20, 28, 38, 50])
"""The crops in a row, in vectors of 40 ms: from a backchannel to a short sentence."""
CORPUS_SHARES = np.array([0.45, 0.25, 0.3])
OTHER_PITCH_SHARE, HELD_SHARE = 0.3, 0.15
MICROPHONE_DB = 1.2

_HERTZ = np.linspace(0, RATE / 2, len(FILTERS)) @ FILTERS / FILTERS.sum(axis=0)
_RIPPLES = np.cos(np.outer(np.arange(1, 9), np.linspace(0, np.pi, BANDS))) / np.arange(1, 9)[:, None] ** 0.7
_FRAMES = STRIDE * CROPS.sum()


class Batch(NamedTuple):
    """`features` is rows x frames x bands, `windows` is rows x crops, and `lengths` holds for every row."""

    features: np.ndarray
    windows: np.ndarray
    lengths: np.ndarray


class Batches:
    def __init__(self, material: Material, rng: np.random.Generator) -> None:
        self.material, self.rng = material, rng
        self.starts = np.cumsum(material.frames) - material.frames
        weights = (CORPUS_SHARES / np.bincount(material.corpus, material.frames))[material.corpus]
        # Each clip is followed by itself at another pitch.
        weights *= np.resize([1 - OTHER_PITCH_SHARE, OTHER_PITCH_SHARE], len(weights))
        self.odds = np.cumsum(weights[material.windows[:, 0]])
        bins = np.linspace(1.5, 10, BANDS)  # noise is steadier in a wider band
        self.flicker = rng.gamma(bins, 1 / bins, (50 * _FRAMES, BANDS)).astype(np.float32)

    def draw(self) -> Batch:
        lengths = self.rng.permutation(CROPS)
        windows = np.searchsorted(self.odds, self.rng.uniform(0, self.odds[-1], (ROWS, len(CROPS))))
        rows = np.hstack([self._crops(*column) for column in zip(windows.T, STRIDE * lengths, strict=True)])
        power = np.concatenate([self._recorded(row, rows[number - 1]) for number, row in enumerate(rows)])
        return Batch(network_input(power, local_peaks(power)).reshape(rows.shape), windows, lengths)

    def _crops(self, windows: np.ndarray, frames: int) -> np.ndarray:
        """Each at another tempo and level, and through another microphone. Some hold a sound, some lie amid silence."""
        clips, firsts = self.material.windows[windows].T
        rng, shape, sizes = self.rng, (len(clips), 1), self.material.frames[clips, None]
        is_held = abs(np.arange(frames) - rng.uniform(0, frames, shape)) < rng.uniform(20, 60, shape)
        is_held &= rng.random(shape) < HELD_SHARE
        steps = np.cumsum(np.where(is_held, 0.12, np.exp(rng.uniform(-0.2, 0.15, shape))), axis=1)
        starts = firsts[:, None] + rng.random(shape) * (WINDOW - steps[:, -1:])
        places = (starts.clip(0, (sizes - steps[:, -1:]).clip(0)) + steps).astype(int) % sizes
        decibels = self._colours(len(clips), MICROPHONE_DB) + rng.normal(0, 3, shape) - 18 * (rng.random(shape) < 0.08)
        edge = np.minimum(np.arange(frames), np.arange(frames)[::-1])
        is_heard = edge >= rng.integers(0, min(frames // 4, 25), shape) * (rng.random(shape) < 0.3)
        power = POWER[self.material.levels[self.starts[clips, None] + places]]
        return power * is_heard[..., None] * (10 ** (decibels / 10)).astype(np.float32)[:, None]

    def _recorded(self, power: np.ndarray, others: np.ndarray) -> np.ndarray:
        rng = self.rng
        if rng.random() < 0.35:
            decay = 10 ** (-6 / (rng.uniform(0.15, 0.8) * FRAMES_PER_S))
            echo = lfilter([0, 1 - decay], [1, -decay], power, axis=0).astype(np.float32)
            power = power + echo * self._noise(rng.uniform(-15, 0) + self._colours(1, 2))
        if rng.random() < 0.15:
            power = power + others[::-1] * np.float32(10 ** rng.uniform(-3, -1.5))
        if rng.random() < 0.85:
            colour = self._colours(1, 5) - rng.uniform(-3, 15) * np.log10(_HERTZ)
            power = power + self._noise(colour - 10 * np.log10((10 ** (colour / 10)).sum()) - rng.uniform(16, 60))
        if rng.random() < 0.35:
            low, high = (rng.uniform(150, 350), rng.uniform(3300, 3900))
            low, high = (low, high) if rng.random() < 0.6 else (rng.uniform(30, 200), rng.uniform(3800, 7500))
            power = power / ((1 + (low / _HERTZ) ** 8) * (1 + (_HERTZ / high) ** 60)).astype(np.float32)
        return power

    def _colours(self, count: int, spread_db: float) -> np.ndarray:
        return self.rng.normal(0, spread_db, (count, len(_RIPPLES))) @ _RIPPLES

    def _noise(self, decibels: np.ndarray) -> np.ndarray:
        start = self.rng.integers(len(self.flicker) - _FRAMES)
        return self.flicker[start : start + _FRAMES] * (10 ** (decibels / 10)).astype(np.float32)
