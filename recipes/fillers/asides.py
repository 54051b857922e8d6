"""Made-up sounds that are no filled pauses, though close to them: a listener's "mm" and "uh-huh", laughs, breaths.

Each is made from a speaker's nasal and vowel, and their usual pitch in hertz.
"""

from collections.abc import Iterable

import numpy as np

from phonoflu.acoustics.audio import RATE
from recipes import sounds
from recipes.fillers import hesitations as made
from recipes.sounds import faded


def hum(nasal: np.ndarray, _vowel: np.ndarray, pitch: float, rng: np.random.Generator) -> np.ndarray:
    """ "Mm" or "hmm", at a filler's level pitch or with a tune."""
    tune = pitch * 2 ** (rng.normal([1, 2, -1], 2.5) / 12)
    hertz = made.hesitant_pitch(pitch, rng) if rng.random() < 0.5 else tune
    sound = made.drawn_out(nasal, rng.lognormal(np.log(0.38), 0.4), hertz)
    puff = rng.normal(0, sound.std() / 15, int(rng.uniform(0.04, 0.12) * RATE) * (rng.random() < 0.4))
    return np.append(puff, faded(sound, rng.uniform(0.01, 0.08), rng.uniform(0.03, 0.15)))


def assent(nasal: np.ndarray, vowel: np.ndarray, pitch: float, rng: np.random.Generator) -> np.ndarray:
    """ "Mm-hm" or "uh-huh", which rise in two beats."""
    beats = [(rng.uniform(0.1, 0.22), rng.normal(-2, 1)), (rng.uniform(0.15, 0.3), rng.uniform(0, 6))]
    return _beats(vowel if rng.random() < 0.3 else nasal, beats, pitch, rng)


def laugh(_nasal: np.ndarray, vowel: np.ndarray, pitch: float, rng: np.random.Generator) -> np.ndarray:
    beats = [(rng.uniform(0.08, 0.14), semitones) for semitones in np.linspace(9, 3, rng.integers(2, 7))]
    return _beats(vowel, beats, pitch, rng)


def breath(_nasal: np.ndarray, _vowel: np.ndarray, _pitch: float, rng: np.random.Generator) -> np.ndarray:
    return sounds.breath(rng)


KINDS = (hum, hum, hum, hum, assent, assent, laugh, breath)
"""In the proportions in which they are drawn."""


def _beats(
    sound: np.ndarray, beats: Iterable[tuple[float, float]], pitch: float, rng: np.random.Generator
) -> np.ndarray:
    """The sound once for each pair of seconds and semitones, with a breath between."""
    parts = []
    for seconds, semitones in beats:
        hertz = pitch * 2 ** ((semitones + np.array([-1, rng.uniform(-1, 3)])) / 12)
        air = rng.normal(0, sound.std() / 40, int(rng.uniform(0.01, 0.06) * RATE))
        parts += [faded(made.drawn_out(sound, seconds, hertz), 0.04, 0.05), air]
    return np.concatenate(parts)
