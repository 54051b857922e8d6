"""Training recordings: pieces of speech in other voices, joined by pauses with noises in them, in some room."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import soxr

from phonoflu.acoustics.amplitude import STEP
from phonoflu.acoustics.audio import RATE
from phonoflu.acoustics.bands import band_power
from phonoflu.acoustics.levels import frame_levels
from phonoflu.acoustics.vowel_network import network_input
from phonoflu.networks.encoder_input import SPEECH_RMS, speech_gain
from recipes.degrade import random_channel
from recipes.nuclei.targets import SPEECH, Piece, no_speech, one_syllable
from recipes.sounds import held_vowel, pause_noise

SCENE_FRAMES = 1000
CLEAN_SHARE, GATED_SHARE = 0.15, 0.05
HELD_VOWEL_SHARE, FILLER_SHARE, NOISY_PAUSE_SHARE = 0.06, 0.2, 0.4
BABBLE_TALKERS = 10


class Source(NamedTuple):
    """`share` is its weight among the sources; each piece is played faster by a factor within `speeds`."""

    pieces: Sequence[Piece]
    share: float
    speeds: tuple[float, float]


def make_scenes(sources: Sequence[Source], fillers: Sequence[Piece], hours: float, seed: int = 0) -> Iterator[Piece]:
    """That many hours of scenes."""
    rng = np.random.default_rng(seed)
    shares = np.array([source.share for source in sources])
    talk = np.concatenate([_levelled(piece.samples) for piece in sources[0].pieces[::20]])
    babble = np.sum([np.roll(talk, rng.integers(len(talk)))[: 30 * RATE] for _ in range(BABBLE_TALKERS)], axis=0)
    for _ in range(round(hours * 3600 * RATE / STEP / SCENE_FRAMES)):
        samples, targets = _scene(sources[rng.choice(len(sources), p=shares / shares.sum())], fillers, rng)
        if rng.random() >= CLEAN_SHARE:
            samples = random_channel(samples, rng, babble)
        yield Piece(samples.astype(np.float32), targets)


def varied_input(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The network's input, now and then through a noise gate, or as a soft stretch of a recording."""
    power = band_power(samples)
    level = frame_levels(power).speech
    if rng.random() < GATED_SHARE:
        power[power.sum(axis=1) < level * 10 ** rng.uniform(-4.5, -2.5)] = 0
    return network_input(power, level * 10 ** rng.triangular(-0.5, 0, 3))


def _scene(source: Source, fillers: Sequence[Piece], rng: np.random.Generator) -> Piece:
    parts: list[Piece] = []
    while sum(len(part.targets) for part in parts) < SCENE_FRAMES:
        pieces = [source.pieces[rng.choice(len(source.pieces))]]
        if rng.random() < FILLER_SHARE:
            pieces.insert(0, fillers[rng.choice(len(fillers))])
        if rng.random() < HELD_VOWEL_SHARE:
            pieces.insert(0, one_syllable(held_vowel(rng)))
        for piece in pieces:
            samples, targets = _played_at(_trimmed(piece, rng), rng.uniform(*source.speeds))
            parts += [Piece(_levelled(samples) * 10 ** (rng.normal(0, 3) / 20), targets), _pause(rng)]
    samples, targets = map(np.concatenate, zip(*parts, strict=True))
    return Piece(samples[: SCENE_FRAMES * STEP], targets[:SCENE_FRAMES])


def _trimmed(piece: Piece, rng: np.random.Generator) -> Piece:
    """With a random part of the silence at its ends, and no longer than half a scene."""
    first, last = np.flatnonzero(piece.targets[:, SPEECH] > 0.5)[[0, -1]]
    before, after = rng.integers(0, 50, 2) * (rng.random(2) < 0.6)
    first, end = max(first - before, 0), min(last + 1 + after, len(piece.targets))
    first += rng.integers(max(end - first - SCENE_FRAMES // 2, 0) + 1)
    end = min(end, first + SCENE_FRAMES // 2)
    return Piece(piece.samples[first * STEP : end * STEP].astype(np.float32), piece.targets[first:end])


def _played_at(piece: Piece, speed: float) -> Piece:
    """Faster or slower, like a tape: a voice of another size."""
    samples = soxr.resample(piece.samples, round(speed * 50), 50, "LQ")
    frames = len(samples) // STEP
    origins = (np.arange(frames) + 0.5) * len(piece.samples) / len(samples)
    return Piece(samples[: frames * STEP], piece.targets[origins.astype(int)])


def _pause(rng: np.random.Generator) -> Piece:
    silence = np.zeros(int(RATE * 0.5 * rng.random() ** 2))
    if rng.random() < NOISY_PAUSE_SHARE:
        return no_speech(np.pad(pause_noise(rng), (RATE * rng.uniform(0.04, 0.3, 2)).astype(int)))
    return no_speech(silence)


def _levelled(samples: np.ndarray) -> np.ndarray:
    """Speech of unit power."""
    samples = samples.astype(np.float32)
    return samples * (speech_gain([samples]) / SPEECH_RMS)
