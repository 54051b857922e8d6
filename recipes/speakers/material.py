"""A few hundred speakers made into thousands of voices, as band levels, with the teacher's view of them."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
import soxr
import torch

from phonoflu.acoustics.bands import band_power
from recipes.speakers.teacher import WINDOW

SPEEDS = (1.0, 0.82, 0.91, 1.1, 1.21)
"""Played faster or slower, like a tape, a speaker becomes another of a different size."""
SEMITONES = (-3, 5)
"""With another pitch but the same formants, a speaker stays the same."""
LOWEST_DB, STEP_DB = -100, 0.4
"""Band levels are stored in a byte each, relative to the clip's loudest frame."""
POWER = (10 ** ((LOWEST_DB + STEP_DB * np.arange(256)) / 10)).astype(np.float32)
_FFT, _ENVELOPE_TERMS = 512, 26


class Material(NamedTuple):
    """`levels` holds the clips end to end. `frames`, `corpus`, `speaker` and `speed` (an index) have a row for each.

    The teacher hears `windows`, each a row (clip, first frame), and `taught` has its view of each.
    """

    levels: np.ndarray
    frames: np.ndarray
    corpus: np.ndarray
    speaker: np.ndarray
    speed: np.ndarray
    windows: np.ndarray
    taught: np.ndarray


def make_material(
    clips: Iterable[tuple[int, list[np.ndarray]]], teacher: Callable[[Iterable[np.ndarray]], np.ndarray]
) -> Material:
    """From each speaker's corpus, as a number, and clips."""
    rng, rows = np.random.default_rng(0), []
    for speaker, (corpus, own) in enumerate(clips):
        for (speed, factor), clip in product(enumerate(SPEEDS), own):
            samples = played_at(clip, factor)
            for version in (samples, at_other_pitch(samples, rng.uniform(*SEMITONES))):
                rows.append((_stored(band_power(version)), corpus, speaker, speed))
    levels, corpora, speakers, speeds = zip(*rows, strict=True)
    windows = [
        (number, first)
        for number, clip in enumerate(levels)
        for first in np.linspace(0, max(len(clip) - WINDOW, 0), max(round(len(clip) / WINDOW), 1), dtype=int)
    ]
    heard = (POWER[levels[clip].take(range(first, first + WINDOW), axis=0, mode="wrap")] for clip, first in windows)
    columns = map(np.array, ([len(clip) for clip in levels], corpora, speakers, speeds, windows))
    return Material._make((np.concatenate(levels), *columns, teacher(heard)))


def played_at(samples: np.ndarray, speed: float) -> np.ndarray:
    return soxr.resample(samples, round(speed * 100), 100, "MQ")


def at_other_pitch(samples: np.ndarray, semitones: float) -> np.ndarray:
    """Played at another speed, with the formants moved back to where they were."""
    factor, window = 2 ** (semitones / 12), torch.hann_window(_FFT)
    spectra = torch.stft(
        torch.from_numpy(played_at(samples, factor)), _FFT, _FFT // 2, window=window, return_complex=True
    )
    angles, terms = torch.linspace(0, torch.pi, len(spectra))[:, None], torch.arange(_ENVELOPE_TERMS)
    cepstra = torch.cos(angles * terms).T @ (spectra.real**2 + spectra.imag**2 + 1e-9).log() / len(spectra)
    change = torch.cos((angles * factor).clamp(max=torch.pi) * terms) - torch.cos(angles * terms)
    return torch.istft(spectra * (change @ cepstra).clamp(-3, 3).exp(), _FFT, _FFT // 2, window=window).numpy()


def _stored(power: np.ndarray) -> np.ndarray:
    decibels = 10 * np.log10(power / power.sum(axis=1).max() + 10 ** (LOWEST_DB / 10))
    return np.round((decibels - LOWEST_DB) / STEP_DB).astype(np.uint8)
