"""A few hundred speakers made into thousands of voices, as band levels, each clip with the teacher's view of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr
import torch

from phonoflu.acoustics.bands import band_power
from recipes.speakers.sources import CORPORA, speakers_of, spoken_parts
from recipes.speakers.teacher import Teacher

SPEEDS = (1.0, 0.82, 0.91, 1.1, 1.21)
"""Played faster or slower, like a tape, a speaker becomes another of a different size."""
SEMITONES = (-3, 5)
"""With another pitch but the same formants, a speaker stays the same."""
LOWEST_DB, STEP_DB = -100, 0.4
"""Band levels are stored in a byte each, relative to the clip's loudest frame."""
_FFT, _ENVELOPE_TERMS = 512, 26


class Material(NamedTuple):
    """`levels` holds the clips end to end. The other arrays have a row for each clip; `speed` is an index."""

    levels: np.ndarray
    frames: np.ndarray
    corpus: np.ndarray
    speaker: np.ndarray
    speed: np.ndarray
    taught: np.ndarray


def make_material(manifests: Path) -> Material:
    levels, *columns = zip(*_clips(manifests), strict=True)
    return Material(np.concatenate(levels), np.array([len(clip) for clip in levels]), *map(np.array, columns))


def _clips(manifests: Path) -> Iterator[tuple[np.ndarray, int, int, int, np.ndarray]]:
    teacher, rng = Teacher(), np.random.default_rng(0)
    speakers = [
        (corpus, recordings)
        for corpus, name in enumerate(CORPORA)
        for recordings in speakers_of(manifests, name, "train").values()
    ]
    for speaker, (corpus, recordings) in enumerate(speakers):
        clips = spoken_parts(recordings)
        played = [(speed, played_at(clip, factor)) for speed, factor in enumerate(SPEEDS) for clip in clips]
        views = teacher.embed([samples for _, samples in played]) if played else ()
        for (speed, samples), taught in zip(played, views, strict=True):
            for version in (samples, at_other_pitch(samples, rng.uniform(*SEMITONES))):
                yield _stored(band_power(version)), corpus, speaker, speed, taught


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
