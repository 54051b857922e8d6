"""What the network is fitted on: sentences joined into recordings, at other speeds and in other rooms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import soxr

from phonoflu.acoustics.alignment_network import STEP, THIRDS, features
from phonoflu.acoustics.audio import RATE
from phonoflu.networks.encoder import WHISPER_TINY
from phonoflu.networks.encoder_input import SPEECH_RMS, speech_gain
from phonoflu.networks.heads import CLIP
from recipes.degrade import add_noise, coloured_noise, random_channel
from recipes.nuclei.sources import Utterance
from recipes.sounds import faded, pause_noise

LEVELS = 127 / CLIP
"""Standardised features are kept in bytes, with this many levels to a standard deviation."""
SCENE_S, DEGRADED = 9, 0.6


class Source(NamedTuple):
    utterances: Sequence[Utterance]
    share: float
    speeds: tuple[float, float]


class Material(NamedTuple):
    """`frames` holds standardised features in bytes, and `classes` two classes for each frame."""

    frames: np.ndarray
    classes: np.ndarray
    mean: np.ndarray
    scale: np.ndarray


def make_material(sources: Sequence[Source], hours: float, seed: int = 0) -> Material:
    scenes = _scenes(sources, np.random.default_rng(seed))
    sample = np.vstack([next(scenes)[0] for _ in range(40)])
    low, mean, high = np.quantile(sample, [0.16, 0.5, 0.84], axis=0).astype(np.float32)
    scale, total = (high - low) / 2, round(hours * 3600 / STEP / 2)
    material, at = Material(np.empty((total, len(mean)), np.int8), np.empty((total, 2), np.int64), mean, scale), 0
    while at < total:
        frames, classes = (part[: total - at] for part in next(scenes))
        material.frames[at : at + len(frames)] = np.rint(np.clip((frames - mean) / scale, -CLIP, CLIP) * LEVELS)
        material.classes[at : at + len(frames)] = classes
        at += len(frames)
    return material


def _scenes(sources: Sequence[Source], rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The features and classes of one recording after another. Each source is gone through in a shuffled order."""
    queues: list[list[int]] = [[] for _ in sources]
    while True:
        number = rng.choice(len(sources), p=[source.share for source in sources])
        source, queue = sources[number], queues[number]
        parts: list[tuple[np.ndarray, np.ndarray]] = []
        while sum(len(classes) for _, classes in parts) * STEP < SCENE_S:
            queue += [] if queue else rng.permutation(len(source.utterances)).tolist()
            parts += [_sentence(source.utterances[queue.pop()], rng.uniform(*source.speeds), rng), _pause(rng)]
        samples, classes = map(np.concatenate, zip(*parts, strict=True))
        if rng.random() < DEGRADED:
            samples = random_channel(samples, rng)
        else:
            samples = add_noise(samples, coloured_noise(len(samples), 1, rng), rng.uniform(40, 70))
        frames = np.vstack([features(block) for block in WHISPER_TINY.frames(samples.astype(np.float32))])
        count = min(len(frames), len(classes) // 2)
        yield frames[:count], classes[: 2 * count].reshape(-1, 2)


def _sentence(utterance: Utterance, speed: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """At unit level and without most of the silence around it, with a class for each step."""
    hop = round(STEP * RATE)
    samples = soxr.resample(utterance.samples.astype(np.float32), RATE * speed, RATE, "MQ")
    classes = np.zeros(len(samples) // hop, np.int64)
    for phone, first, end in utterance.phones[utterance.phones[:, 0] > 0].tolist():
        own = classes[round(first / speed / hop) : round(end / speed / hop)]
        own[:] = 1 + THIRDS * (phone - 1) + (np.arange(len(own)) + 0.5) * THIRDS // max(len(own), 1)
    first, last = np.flatnonzero(classes)[[0, -1]] + rng.integers(3, 25, 2) * [-1, 1]
    first, last = max(first, 0), min(last, len(classes))
    samples = faded(samples[first * hop : last * hop], 0.01, 0.01)
    return samples * speech_gain([samples]) / SPEECH_RMS * 10 ** rng.normal(0, 0.15), classes[first:last]


def _pause(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    sound = pause_noise(rng) if rng.random() < 0.15 else np.zeros(0)
    steps = len(sound) // round(STEP * RATE) + 1 + int(rng.exponential(12))
    return np.pad(sound, (0, steps * round(STEP * RATE) - len(sound))), np.zeros(steps, np.int64)
