"""Training recordings: speech with noises between it, under it and over it, in some room, and each frame's target."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from phonoflu.acoustics.amplitude import STEP
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.sequences import windows
from phonoflu.training.fillers.frames import Targets
from recipes import degrade
from recipes.fillers.splicing import pick
from recipes.noises.pieces import MUSIC, SILENCE, SPEECH, SPEECH_SHARES, Noise, Pieces
from recipes.recorded import frame_power

SPEEDS = (0.82, 1.2)
NOISE_SHARES = (0, 0.3, 0.3, 0.5, 0.5, 0.5, 0.7, 1)
"""Of a scene's pieces, this share are noises; one is drawn for each scene."""
WHISPERED, OVERLAID, WITH_MUSIC, WITH_BACKGROUND, DRIFTING, CLEAN = 0.1, 0.12, 0.1, 0.3, 0.15, 0.2
LONG_PAUSE, EMPTY, CUT_OFF = 0.08, 0.03, 0.3
SURE_SPEECH_DB, SURE_NOISE_DB = 17, 22  # below the level of speech, and below the loudest moment of a noise
CLOSED, ECHO = 17, 10  # frames of 10 ms: the gaps that belong to a sound, and the stretch after it that may


class Scene:
    """Sound, and for each 10 ms the classes that are surely there and those that may be."""

    def __init__(self, frames: int) -> None:
        self.samples = np.zeros(frames * STEP)
        self.sure, self.possible = np.zeros((2, frames), np.uint8)

    def add(self, sound: np.ndarray, at: int, classes: int, loud: np.ndarray) -> None:
        """From the frame `at` on, as much as fits. `loud` has a flag for each of the sound's frames."""
        end = min(at + len(loud), len(self.sure))
        self.samples[at * STEP : end * STEP] += sound[: (end - at) * STEP]
        closed = windows(windows(np.pad(loud, CLOSED), CLOSED).max(axis=1), CLOSED).min(axis=1)[CLOSED:]
        self.sure[at:end] |= closed[: end - at] * np.uint8(classes)
        self.possible[at : end + ECHO] |= np.uint8(classes)

    def add_speech(self, sound: np.ndarray, at: int, gain: float) -> None:
        self.add(sound * gain, at, SPEECH, frame_power(sound) > 10 ** (-SURE_SPEECH_DB / 10))

    def add_noise(self, noise: Noise, at: int) -> None:
        power = frame_power(noise.samples)
        self.add(noise.samples, at, noise.classes, power > max(power.max() * 10 ** (-SURE_NOISE_DB / 10), 0.002))

    @property
    def targets(self) -> np.ndarray:
        """Speech outranks any noise. Where nothing is sure, silence is right too."""
        otherwise = np.where(self.sure > 0, self.sure | self.possible & SPEECH, self.possible | SILENCE)
        return np.where(self.sure & SPEECH, np.uint8(SPEECH), otherwise)


def make_scenes(pieces: Pieces, hours: float) -> Iterator[tuple[Audio, Targets]]:
    rng, seconds = pieces.rng, 0.0
    while seconds < hours * 3600:
        scene = _scene(pieces, round(100 * (10 if rng.random() < 0.7 else rng.uniform(1.5, 8))))
        first = int(rng.integers(100)) * (rng.random() < CUT_OFF)  # a clip may start in the middle of a word
        samples = _recorded(scene.samples, pieces)[first * STEP :]
        seconds += len(samples) / RATE
        yield Audio.from_samples(samples), partial(_at_times, scene.targets[first:])


def _scene(pieces: Pieces, frames: int) -> Scene:
    rng, scene = pieces.rng, Scene(frames)
    shares = np.array(list(SPEECH_SHARES.values()))
    source, speed = str(rng.choice(list(SPEECH_SHARES), p=shares / shares.sum())), rng.uniform(*SPEEDS)
    noise_share, whispers, at = pick(NOISE_SHARES, rng), rng.random() < WHISPERED, int(rng.integers(60))
    if rng.random() < EMPTY:
        return scene
    while at < frames - 10:
        if rng.random() < noise_share:
            scene.add_noise(noise := pieces.noise(), at)
            length = len(noise.samples) // STEP
        else:
            sound = pieces.speech(source, speed)
            is_sentence = len(sound) > RATE  # a whispered "uh" is a breath
            sound = degrade.whispered(sound, rng) if whispers and is_sentence else sound
            scene.add_speech(sound, at, gain := 10 ** (rng.normal(0, 3) / 20))
            length = len(sound) // STEP
            if is_sentence and not whispers and rng.random() < OVERLAID:
                over = pieces.noise()
                quieter = over.samples * min(1, gain * rng.uniform(0.2, 0.8) / over.samples.std())
                scene.add_noise(Noise(quieter, over.classes), min(at + int(rng.integers(length)), frames - 1))
        at += length + int(rng.uniform(100, 500) if rng.random() < LONG_PAUSE else 90 * rng.random() ** 2)
    if rng.random() < WITH_MUSIC:
        decibels = rng.uniform(-28, -2)
        bed = np.resize(pieces.music(), len(scene.samples)) * 10 ** (decibels / 20)
        scene.add_noise(Noise(bed, MUSIC | SILENCE * (decibels < -18)), 0)
    return scene


def _recorded(samples: np.ndarray, pieces: Pieces) -> np.ndarray:
    rng = pieces.rng
    if not samples.any():
        room = degrade.coloured_noise(len(samples), rng.uniform(0, 2.5), rng)
        samples = room if rng.random() < 0.7 else _background(len(samples), pieces)
    if rng.random() < DRIFTING:
        samples = degrade.drifting(samples, rng.uniform(10, 30), rng)
        return degrade.add_noise(samples, degrade.coloured_noise(len(samples), 1, rng), rng.uniform(40, 65))
    if rng.random() < WITH_BACKGROUND:
        samples = degrade.add_noise(samples, _background(len(samples), pieces), rng.uniform(5, 30))
    if rng.random() < CLEAN:
        return samples + rng.normal(0, 10 ** rng.uniform(-5, -3), len(samples))
    return degrade.random_channel(samples, rng, pieces.sources.babble)


def _background(length: int, pieces: Pieces) -> np.ndarray:
    """Steady sound: recorded, distant talk, or a machine's hum with some tones in it."""
    rng = pieces.rng
    if (kind := rng.random()) < 0.5:
        return np.resize(pick(pieces.sources.backgrounds, rng), length)
    if kind < 0.7:
        return degrade.reverberate(
            np.resize(np.roll(pieces.sources.babble, rng.integers(10 * RATE)), length), 1, -6, rng
        )
    tones = np.sin(2 * np.pi * np.outer(np.arange(length) / RATE, 50 * 60 ** rng.random(4))) @ rng.random(4) ** 3
    return tones + degrade.coloured_noise(length, rng.uniform(0.5, 2), rng) * rng.uniform(0.2, 2)


def _at_times(targets: np.ndarray, times: np.ndarray) -> np.ndarray:
    return targets.take((times * RATE / STEP).astype(int), mode="clip")
