"""Training recordings: pieces of speech in other voices, joined by pauses with noises in them, in some room."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from phonoflu.acoustics.amplitude import STEP
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.bands import band_power
from phonoflu.acoustics.levels import frame_levels
from phonoflu.acoustics.sequences import true_runs
from phonoflu.acoustics.vowel_network import network_input
from phonoflu.corpus.recordings import find_recordings
from phonoflu.networks.encoder_input import SPEECH_RMS, speech_gain
from recipes.degrade import drifting, equalise, random_channel, whispered
from recipes.nuclei.targets import SPEECH, VOWEL, Piece, no_speech, one_syllable, retimed
from recipes.recorded import bursts, frame_power, recorded_sounds, single_breaths
from recipes.sounds import blow, chime, faded, held_vowel, pause_noise

SCENE_FRAMES = 1000
CLEAN_SHARE, GATED_SHARE, DRIFTING_SHARE, WHISPERED_SHARE = 0.3, 0.05, 0.15, 0.03
HELD_VOWEL_SHARE, FILLER_SHARE, SCRAP_SHARE, FAR_SHARE, NOISY_PAUSE_SHARE = 0.04, 0.12, 0.15, 0.06, 0.35
BABBLE_TALKERS = 10
NEAR_SPEECH = ("laughing", "crying_baby", "cat", "cow", "crow", "dog", "frog", "hen", "pig", "rooster", "sheep")
"""A network that learnt to pass over these voices would pass over a lone "uh" too."""


class Speech(NamedTuple):
    """One kind of speech. `share` is its weight; each piece is played faster by a factor within `speeds`."""

    pieces: Sequence[Piece]
    share: float
    speeds: tuple[float, float]


class Extras(NamedTuple):
    """Recorded sounds for between the sentences. `breaths` and `noises` have unit power."""

    fillers: Sequence[Piece]
    breaths: Sequence[np.ndarray]
    noises: Sequence[np.ndarray]

    @classmethod
    def load(cls, manifests: Path) -> "Extras":
        fillers = [
            one_syllable(Audio.from_file(r.audio).samples, ends_in_nasal=r.columns["label"] == "um")
            for r in find_recordings([manifests / "korean_fillers.toml"])
            if r.columns["label"] != "other"
        ]
        clips = recorded_sounds(manifests)
        breaths = single_breaths(clips.pop("breathing"))
        noises = [burst for kind in clips if kind not in NEAR_SPEECH for clip in clips[kind] for burst in bursts(clip)]
        return cls(fillers, breaths, noises)


def make_scenes(kinds: Sequence[Speech], extras: Extras, hours: float, seed: int = 0) -> Iterator[Piece]:
    """That many hours of scenes."""
    rng = np.random.default_rng(seed)
    shares = np.array([kind.share for kind in kinds])
    talk = np.concatenate([_levelled(piece.samples) for piece in kinds[0].pieces[::20]])
    babble = np.sum([np.roll(talk, rng.integers(len(talk)))[: 30 * RATE] for _ in range(BABBLE_TALKERS)], axis=0)
    for _ in range(round(hours * 3600 * RATE / STEP / SCENE_FRAMES)):
        samples, targets, noises = _scene(kinds[rng.choice(len(kinds), p=shares / shares.sum())], extras, rng)
        if rng.random() < DRIFTING_SHARE:
            samples = drifting(samples, rng.uniform(5, 20), rng)
        if rng.random() >= CLEAN_SHARE:  # the loudest noises come afterwards, or the hiss would be set by them
            samples = random_channel(samples, rng, babble)
        yield Piece((samples + noises).astype(np.float32), targets)


def varied_input(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The network's input, now and then through a noise gate, or as a soft stretch beside a louder voice."""
    power = band_power(samples)
    level = frame_levels(power).speech
    if rng.random() < GATED_SHARE:
        power[power.sum(axis=1) < level * 10 ** rng.uniform(-4.5, -2.5)] = 0
    return network_input(power, level * 10 ** (rng.uniform(0, 3) if rng.random() < FAR_SHARE else rng.normal(0, 0.3)))


def _scene(kind: Speech, extras: Extras, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The samples, the targets, and apart from the samples the noises that are louder than the speech."""
    parts: list[Piece] = []
    loud: list[np.ndarray] = []
    while sum(len(part.targets) for part in parts) < SCENE_FRAMES:
        pieces = [kind.pieces[rng.choice(len(kind.pieces))]]
        if rng.random() < FILLER_SHARE:
            pieces.insert(0, extras.fillers[rng.choice(len(extras.fillers))])
        if rng.random() < HELD_VOWEL_SHARE:
            pieces.insert(0, one_syllable(held_vowel(rng)))
        if rng.random() < SCRAP_SHARE:
            pieces.insert(0, _scrap(pieces[-1], rng))
        for piece in pieces:
            samples, targets = _played_at(_trimmed(piece, rng), rng.uniform(*kind.speeds))
            if len(targets) > SCENE_FRAMES // 10 and rng.random() < WHISPERED_SHARE:
                samples = whispered(samples, rng)
            decibels = rng.uniform(-18, 0) if rng.random() < FAR_SHARE else rng.normal(0, 3)
            pause = _pause(extras, rng)
            is_loud = frame_power(pause.samples).max(initial=0) > 10
            parts += [
                Piece(_levelled(samples) * 10 ** (decibels / 20), targets),
                pause._replace(samples=pause.samples * (not is_loud)),
            ]
            loud += [np.zeros(len(samples)), pause.samples * is_loud]
    samples, targets = map(np.concatenate, zip(*parts, strict=True))
    return samples[: SCENE_FRAMES * STEP], targets[:SCENE_FRAMES], np.concatenate(loud)[: SCENE_FRAMES * STEP]


def _scrap(piece: Piece, rng: np.random.Generator) -> Piece:
    """One of the piece's longer vowels alone, so that a short sound between pauses may be speech."""
    vowels = sorted(true_runs(piece.targets[:, VOWEL] > 0.05).tolist(), key=lambda run: run[0] - run[1])
    if not vowels:
        return piece
    first, end = vowels[rng.integers(min(len(vowels), 3))]
    samples = faded(piece.samples[first * STEP : end * STEP].astype(np.float32), 0.01, 0.03)
    edge = no_speech(np.zeros(RATE // 5))
    targets = piece.targets[first:end].copy()
    targets[:, SPEECH] = 1
    return Piece(*map(np.concatenate, zip(edge, Piece(samples, targets), edge, strict=True)))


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
    return Piece(samples[: frames * STEP], retimed(piece.targets, frames))


def _pause(extras: Extras, rng: np.random.Generator) -> Piece:
    if rng.random() >= NOISY_PAUSE_SHARE:
        return no_speech(np.zeros(int(RATE * 0.5 * rng.random() ** 2)))
    return no_speech(np.pad(_noise(extras, rng), (RATE * rng.uniform(0.04, 0.3, 2)).astype(int)))


def _noise(extras: Extras, rng: np.random.Generator) -> np.ndarray:
    """At a level for speech of unit power. The few real breaths are played at many speeds and in many colours."""
    match rng.choice(["made up", "breath", "blow", "recorded", "chime"], p=[0.3, 0.3, 0.12, 0.16, 0.12]):
        case "made up":
            return pause_noise(rng) * 10 ** (rng.choice([0, 0, 15]) / 20)
        case "breath":
            played = soxr.resample(extras.breaths[rng.choice(len(extras.breaths))], rng.integers(32, 70), 50, "LQ")
            sound, decibels = equalise(played[:: rng.choice([1, -1])], 7, rng), rng.uniform(-30, 3)
        case "blow":
            sound, decibels = blow(rng), rng.uniform(-25, 10)
        case "recorded":
            burst = extras.noises[rng.choice(len(extras.noises))]
            sound, decibels = faded(burst[: int(RATE * rng.uniform(0.5, 1.5))], 0.002, 0.05), rng.uniform(-25, 15)
        case _:
            sound, decibels = chime(rng), rng.uniform(-15, 35)
    return sound / max(sound.std(), 1e-9) * 10 ** (decibels / 20)


def _levelled(samples: np.ndarray) -> np.ndarray:
    """Speech of unit power."""
    samples = samples.astype(np.float32)
    return samples * (speech_gain([samples]) / SPEECH_RMS)
