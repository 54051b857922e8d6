"""Rows of crops of different voices, one straight after another, each row in some room and on some line.

Rooms and lines are applied to the band levels, which is quick enough to draw new ones for every step.
"""

from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from phonoflu.acoustics.audio import RATE
from phonoflu.acoustics.bands import BANDS, FILTERS, FRAMES_PER_S
from phonoflu.acoustics.voice_network import STRIDE, local_peaks, network_input
from recipes.speakers.material import LOWEST_DB, STEP_DB, Material

ROWS = 16
CROPS = np.array([10, 14, 20, 28, 38, 50])
"""The crops in a row, in vectors of 40 ms: from a backchannel to a short sentence."""
CORPUS_SHARES = np.array([0.45, 0.25, 0.3])
OTHER_PITCH_SHARE, MICROPHONE_DB = 0.25, 1.2

_POWER = (10 ** ((LOWEST_DB + STEP_DB * np.arange(256)) / 10)).astype(np.float32)
_HERTZ = np.linspace(0, RATE / 2, len(FILTERS)) @ FILTERS / FILTERS.sum(axis=0)
_RIPPLES = np.cos(np.outer(np.arange(1, 9), np.linspace(0, np.pi, BANDS))) / np.arange(1, 9)[:, None] ** 0.7
_FRAMES = STRIDE * CROPS.sum()


class Batch(NamedTuple):
    """`features` is rows x frames x bands, `clips` is rows x crops, and `lengths` holds for every row."""

    features: np.ndarray
    clips: np.ndarray
    lengths: np.ndarray


class Batches:
    def __init__(self, material: Material, rng: np.random.Generator) -> None:
        self.material, self.rng = material, rng
        self.starts = np.cumsum(material.frames) - material.frames
        weights = material.frames * (CORPUS_SHARES / np.bincount(material.corpus, material.frames))[material.corpus]
        weights *= np.resize([1 - OTHER_PITCH_SHARE, OTHER_PITCH_SHARE], len(weights))
        self.odds = weights / weights.sum()
        self.flicker = rng.gamma(np.linspace(1.5, 10, BANDS), 1 / np.linspace(1.5, 10, BANDS), (50 * _FRAMES, BANDS))
        self.flicker = self.flicker.astype(np.float32)

    def draw(self) -> Batch:
        lengths = self.rng.permutation(CROPS)
        clips = self.rng.choice(len(self.odds), (ROWS, len(CROPS)), p=self.odds)
        rows = np.concatenate([self._crops(*column) for column in zip(clips.T, STRIDE * lengths, strict=True)], axis=1)
        power = np.concatenate([self._recorded(row, rows[number - 1]) for number, row in enumerate(rows)])
        return Batch(network_input(power, local_peaks(power)).reshape(rows.shape), clips, lengths)

    def _crops(self, clips: np.ndarray, frames: int) -> np.ndarray:
        """Each at another tempo and level, through another microphone, and some after or before a silence."""
        rng, shape, sizes = self.rng, (len(clips), 1), self.material.frames[clips, None]
        steps = np.exp(rng.uniform(-0.2, 0.15, shape)) * np.arange(frames)
        places = (rng.random(shape) * (sizes - steps[:, -1:]).clip(0) + steps).astype(int) % sizes
        decibels = self._colours(len(clips), MICROPHONE_DB) + rng.normal(0, 3, shape) - 18 * (rng.random(shape) < 0.08)
        edge = np.minimum(np.arange(frames), np.arange(frames)[::-1])
        is_heard = edge >= rng.integers(0, min(frames // 4, 25), shape) * (rng.random(shape) < 0.3)
        power = _POWER[self.material.levels[self.starts[clips, None] + places]]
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
