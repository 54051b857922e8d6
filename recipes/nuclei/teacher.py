"""Labels for speech without a text, from a teacher: the same network, which also sees the frames of Whisper's encoder.

The teacher learns from the same English as the shipped network, but carries over better to other speech.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch

from phonoflu.acoustics.amplitude import STEP
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.bands import band_power
from phonoflu.acoustics.encoder import encoder_frames
from phonoflu.acoustics.levels import frame_levels
from phonoflu.acoustics.sequences import summits
from phonoflu.acoustics.vowel_network import network_input
from recipes.nuclei.alignment import SILENCE
from recipes.nuclei.network import Network
from recipes.nuclei.targets import PHONE, VOWEL, Piece, no_speech, vowel_core, with_speech_marked

LAYERS = slice(1, 4)
COMPONENTS = 120
SPREAD = 0.1
"""The standard deviation of the encoder's components, which is about that of the band levels."""
THRESHOLD, DIP, VOWEL_SHARE = 0.35, 0.15, 0.3
"""A vowel is a peak in the teacher's probability, and lasts while that is above this share of the peak."""


class Projection(NamedTuple):
    """From the encoder's layers to their principal components."""

    mean: np.ndarray
    matrix: np.ndarray

    @classmethod
    def fit(cls, sounds: Iterable[np.ndarray]) -> "Projection":
        frames = np.concatenate([_encoded(samples)[1] for samples in sounds])
        variances, axes = np.linalg.eigh(np.corrcoef(frames.T))
        whitening = axes[:, -COMPONENTS:] / np.sqrt(variances[-COMPONENTS:]) / frames.std(axis=0)[:, None]
        return cls(frames.mean(axis=0), (SPREAD * whitening).astype(np.float32))

    def describe(self, samples: np.ndarray) -> np.ndarray:
        """The teacher's input: the band levels, and the components at the same times."""
        power = band_power(samples)
        times, frames = _encoded(samples)
        wanted = (np.arange(len(power)) + 0.5) * STEP / RATE
        components = [np.interp(wanted, times, column) for column in ((frames - self.mean) @ self.matrix).T]
        return np.column_stack([network_input(power, frame_levels(power).speech), *components]).astype(np.float32)


class Teacher(NamedTuple):
    projection: Projection
    network: Network

    def label(self, samples: np.ndarray) -> Piece:
        """Firm targets: the teacher's probabilities, decided as the stages would decide them."""
        with torch.no_grad():
            scores = self.network(torch.from_numpy(self.projection.describe(samples))[None])[0]
        vowel, speech = scores[:, :PHONE].sigmoid().numpy().T
        scores[:, PHONE + SILENCE] = -torch.inf
        piece = no_speech(samples.astype(np.float16))
        piece.targets[:, PHONE] = np.where(speech > 0.5, scores[:, PHONE:].argmax(dim=1), SILENCE)
        for first, end in summits(vowel, THRESHOLD, DIP, VOWEL_SHARE):
            piece.targets[first:end, VOWEL] = vowel_core(end - first)
        return with_speech_marked(piece)


def _encoded(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Faint noise, since the encoder skips digital silence.
    dither = np.random.default_rng(0).normal(0, 1e-5 * samples.std(), len(samples))
    blocks = list(encoder_frames(Audio.from_samples(samples + dither)))
    return np.concatenate([b.times for b in blocks]), np.concatenate([np.hstack(b.layers[LAYERS]) for b in blocks])
