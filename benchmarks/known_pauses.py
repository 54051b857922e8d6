"""Real sentences joined by gaps of known length, under the conditions that make pauses hard to find."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.common import by_speaker, corpus, reference
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.tiers import Interval
from recipes.degrade import coloured_noise, reverberate, telephone
from recipes.sounds import pause_noise

GAP_SECONDS = (0.3, 2.0)


class Joined(NamedTuple):
    """The sentences have unit power, and the gaps are digital silence."""

    samples: np.ndarray
    gaps: list[Interval]


def joined_sentences() -> Iterator[Joined]:
    """A recording for each speaker of timit_sample, with each sentence cut from its first word to its last."""
    rng = np.random.default_rng(0)
    for group in by_speaker(corpus("timit_sample")):
        parts, gaps = [np.zeros(RATE // 2)], []
        for recording in group:
            words, samples = reference(recording, "words"), Audio.from_file(recording.audio).samples
            sentence = samples[round(words[0].start * RATE) : round(words[-1].end * RATE)]
            parts += [sentence / sentence.std(), np.zeros(round(rng.uniform(*GAP_SECONDS) * RATE))]
            end = sum(map(len, parts))
            gaps.append(Interval((end - len(parts[-1])) / RATE, end / RATE))
        yield Joined(np.concatenate(parts), gaps[:-1])


def _noise(joined: Joined, rng: np.random.Generator, snr_db: float | np.ndarray, slope: float = 0) -> np.ndarray:
    return coloured_noise(len(joined.samples), slope, rng) * 10 ** (-snr_db / 20)


def _noisy(snr_db: float, slope: float = 0) -> "Condition":
    return lambda joined, rng: joined.samples + _noise(joined, rng, snr_db, slope)


def _rising_noise(joined: Joined, rng: np.random.Generator) -> np.ndarray:
    return joined.samples + _noise(joined, rng, np.linspace(40, 10, len(joined.samples)), 1)


def _hum(joined: Joined, rng: np.random.Generator) -> np.ndarray:
    harmonics = np.arange(1, 12)
    hum = np.sin(2 * np.pi * 50 * np.outer(np.arange(len(joined.samples)) / RATE, harmonics)) @ (1 / harmonics)
    return joined.samples + hum / hum.std() * 10 ** (-15 / 20) + _noise(joined, rng, 40)


def _room(joined: Joined, rng: np.random.Generator) -> np.ndarray:
    return reverberate(joined.samples, 0.6, 3, rng) + _noise(joined, rng, 35, 1)


def _soft_half(joined: Joined, rng: np.random.Generator) -> np.ndarray:
    samples = joined.samples.copy()
    samples[round(joined.gaps[len(joined.gaps) // 2].start * RATE) :] *= 0.1
    return samples + _noise(joined, rng, 45, 1)


def _noises_in_gaps(joined: Joined, rng: np.random.Generator) -> np.ndarray:
    samples = joined.samples + _noise(joined, rng, 40, 1)
    for gap in joined.gaps:
        sound = pause_noise(rng)[: round((gap.duration - 0.2) * RATE)]
        samples[round((gap.start + gap.end) / 2 * RATE) - len(sound) // 2 :][: len(sound)] += sound
    return samples


Condition = Callable[[Joined, np.random.Generator], np.ndarray]
CONDITIONS: dict[str, Condition] = {
    "digital silence in the gaps": lambda joined, _: joined.samples,
    **{f"white noise, {snr} dB SNR": _noisy(snr) for snr in (40, 30, 20, 15, 5)},
    "pink noise, 15 dB SNR": _noisy(15, 1),
    "noise rising from 40 to 10 dB SNR": _rising_noise,
    "mains hum, 15 dB SNR": _hum,
    "telephone band, 25 dB SNR": lambda joined, rng: telephone(_noisy(25)(joined, rng)),
    "reverberation of 0.6 s": _room,
    "second half 20 dB softer": _soft_half,
    "a synthetic breath, click, knock or beep in each gap": _noises_in_gaps,
}
