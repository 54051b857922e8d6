"""Made-up sounds that are close to filled pauses: a listener's "uh-huh", and laughs, sighs, yawns and panting.

Each is made from a speaker's nasal and vowel, and their usual pitch in hertz.
"""

from collections.abc import Iterable

import numpy as np

from phonoflu.acoustics.audio import RATE
from recipes.degrade import whispered
from recipes.fillers import hesitations as made
from recipes.sounds import faded


def assent(nasal: np.ndarray, vowel: np.ndarray, pitch: float, rng: np.random.Generator) -> np.ndarray:
    """ "Mm-hm" or "uh-huh", which rise in two beats."""
    beats = [(rng.uniform(0.1, 0.22), rng.normal(-2, 1)), (rng.uniform(0.15, 0.3), rng.uniform(0, 6))]
    return _beats(vowel if rng.random() < 0.3 else nasal, beats, pitch, rng)


def laugh(nasal: np.ndarray, vowel: np.ndarray, pitch: float, rng: np.random.Generator) -> np.ndarray:
    """Four to six pulses a second, which sink in pitch and level, with air between them."""
    count, period = int(rng.integers(3, 10)), rng.uniform(0.15, 0.26)
    semitones = np.linspace(rng.uniform(3, 16), rng.uniform(-1, 6), count) + rng.normal(0, 1.2, count)
    voice = made.drawn_out(nasal if rng.random() < 0.15 else vowel, count * period, pitch * 2 ** (semitones / 12))
    phase = np.interp(np.linspace(0, 1, len(voice)), _uneven(count + 1, rng), np.arange(count + 1)) % 1
    pulses = np.sin(np.pi * np.minimum(phase / rng.uniform(0.35, 0.65), 1)) ** 1.5
    air = whispered(voice, rng) * rng.uniform(0.08, 0.7) * (0.3 + np.roll(pulses, -RATE // 30))
    return faded((voice * pulses + air) * np.logspace(0, -rng.random(), len(voice)), 0.01, 0.05)


def sigh(_nasal: np.ndarray, vowel: np.ndarray, pitch: float, rng: np.random.Generator) -> np.ndarray:
    """A falling voice that soon gives way to air."""
    semitones = np.linspace(rng.uniform(1, 10), rng.uniform(-9, -3), 4)
    voice = made.drawn_out(vowel, rng.uniform(0.6, 1.8), pitch * 2 ** (semitones / 12))
    along = np.linspace(0, 1, len(voice))
    voicing = np.interp(along, [0, 0.1, rng.uniform(0.3, 0.8)], [0, rng.uniform(0, 1.5), 0])
    return faded((voice * voicing + whispered(voice, rng)) * 10 ** (-rng.random() * along), 0.08, 0.3)


def yawn(nasal: np.ndarray, vowel: np.ndarray, pitch: float, rng: np.random.Generator) -> np.ndarray:
    """Air drawn in, and a long breathy voice that glides down through an octave or so."""
    semitones = np.array([rng.uniform(5, 14), rng.uniform(8, 16), rng.uniform(2, 8), rng.uniform(-6, -1)])
    sound = made.joined(vowel, nasal) if rng.random() < 0.4 else vowel
    voice = made.drawn_out(sound, rng.uniform(1, 2.5), pitch * 2 ** (semitones / 12))
    air = whispered(voice, rng)
    drawn_in = faded(air[: int(rng.uniform(0.1, 1) * RATE)] * rng.uniform(0.1, 0.5), 0.2, 0.1)
    return np.append(drawn_in, faded(voice + air * rng.uniform(0.2, 0.9), rng.uniform(0.05, 0.4), 0.4))


def panting(_nasal: np.ndarray, vowel: np.ndarray, pitch: float, rng: np.random.Generator) -> np.ndarray:
    """Quick breaths out and in, with a little voice."""
    count = int(rng.integers(3, 8))
    voice = made.drawn_out(vowel, count * rng.uniform(0.3, 0.6), pitch * 2 ** (rng.normal(2, 2, 2 * count) / 12))
    swing = np.sin(2 * np.pi * np.interp(np.linspace(0, 1, len(voice)), _uneven(count + 1, rng), np.arange(count + 1)))
    out, air = np.maximum(swing, 0), whispered(voice, rng)
    return air * (out + np.maximum(-swing, 0) * rng.uniform(0.1, 0.7)) + voice * out**3 * rng.uniform(0, 0.8)


def _uneven(count: int, rng: np.random.Generator) -> np.ndarray:
    """Places from 0 to 1, about evenly spaced."""
    places = np.append(0, rng.uniform(0.8, 1.2, count - 1).cumsum())
    return places / places[-1]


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
