"""Made-up sounds for training: held vowels, which are speech, and the noises of a pause, which are not."""

import numpy as np
from scipy import signal

from phonoflu.acoustics.audio import RATE
from recipes.degrade import coloured_noise, equalise


def held_vowel(rng: np.random.Generator) -> np.ndarray:
    """A buzz through three formants, of 0.1 to 2 s, with an unsteady pitch and level."""
    length = int(RATE * 0.1 * 20 ** rng.random())
    pitch = 70 * 4.5 ** rng.random() * np.exp(rng.uniform(0, 0.1) * wander(length, 4, rng))
    buzz = np.diff(np.floor(np.cumsum(pitch) / RATE), prepend=0) + rng.uniform(0, 0.01) * rng.standard_normal(length)
    voice = signal.lfilter([1, -1], [1, -1.9, 0.9025], buzz)
    for low, high in ((280, 900), (900, 2300), (2300, 3300)):
        voice = resonate(voice, rng.uniform(low, high), 60 * 10 ** rng.random() ** 3)
    return _tapered(voice * np.exp(rng.uniform(0, 0.15) * wander(length, 6, rng)), rng.uniform(0.01, 0.06))


def pause_noise(rng: np.random.Generator) -> np.ndarray:
    """A breath, a click or lip smack, a knock, a beep or a rustle, at a level for speech of unit power."""
    make, lowest_db, highest_db = (
        (breath, -38, -16),
        (breath, -38, -16),
        (_click, -25, 15),
        (_knock, -25, 10),
        (_beep, -25, 3),
        (_rustle, -35, -8),
    )[rng.integers(6)]
    sound = make(rng)
    return sound / np.sqrt(np.mean(sound**2)) * 10 ** (rng.uniform(lowest_db, highest_db) / 20)


def chime(rng: np.random.Generator) -> np.ndarray:
    """One to four struck notes, as of a bell or a piano, that ring out."""
    times, hertz = np.arange(int(RATE * rng.uniform(0.4, 2))) / RATE, 130 * 12 ** rng.random()
    partials = np.arange(1, 9) * np.exp(rng.normal(0, rng.choice([0, 0.15]), 8))
    heights, decay = rng.random(8) ** 2 / np.arange(1, 9) ** rng.uniform(0, 2), rng.uniform(1, 8)
    sound = np.zeros(len(times))
    for start in (0, *rng.integers(len(times) * 3 // 4, size=rng.integers(4))):
        tones = hertz * 2 ** (rng.integers(-5, 8) / 12) * partials
        ringing = np.sin(2 * np.pi * np.outer(times, tones)) * np.exp(-decay * np.outer(times, partials**0.5))
        sound[start:] += (ringing @ (heights * (tones < RATE / 2)))[: len(times) - start]
    return faded(sound, rng.uniform(0.0005, 0.01), rng.uniform(0.005, 0.2))


def breath(rng: np.random.Generator) -> np.ndarray:
    """Noise through four wide formants."""
    noise = rng.standard_normal(int(RATE * rng.uniform(0.2, 0.6)))
    formants = ((400, 1000), (1300, 2000), (2300, 3200), (3500, 4800))
    parts = (resonate(noise, rng.uniform(*hertz), rng.uniform(150, 600)) for hertz in formants)
    return _tapered(np.sum([part / part.std() * rng.random() for part in parts], axis=0), rng.uniform(0.05, 0.3))


def blow(rng: np.random.Generator) -> np.ndarray:
    """A breath that hits the microphone: a gusty rumble, with some of the breath's own sound."""
    length = int(RATE * rng.uniform(0.3, 1.4))
    low = signal.butter(rng.integers(1, 4), 100 * 12 ** rng.random(), fs=RATE, output="sos")
    rumble = signal.sosfilt(low, coloured_noise(length, rng.uniform(0, 2), rng))
    hiss = np.resize(breath(rng), length)
    sound = rumble / rumble.std() + hiss / hiss.std() * rng.random() ** 3
    gusts = np.exp(rng.uniform(0, 0.6) * wander(length, rng.uniform(3, 30), rng))
    return faded(sound * gusts, rng.uniform(0.02, 0.4), rng.uniform(0.05, 0.6))


def _click(rng: np.random.Generator) -> np.ndarray:
    burst = rng.standard_normal(int(2 * 100 ** rng.random()))
    return equalise(np.pad(burst * np.logspace(0, -1, len(burst)), 160), 8, rng)


def _knock(rng: np.random.Generator) -> np.ndarray:
    length = int(RATE * rng.uniform(0.04, 0.35))
    noise = coloured_noise(length, rng.uniform(0, 2), rng)
    ringing = resonate(noise, 60 * 25 ** rng.random(), rng.uniform(10, 100))
    return (noise * rng.random() ** 2 + ringing / ringing.std() * rng.random()) * np.logspace(0, -3, length)


def _beep(rng: np.random.Generator) -> np.ndarray:
    times = np.arange(int(RATE * rng.uniform(0.1, 1.5))) / RATE
    tones = np.sin(2 * np.pi * np.outer(times, 70 * 50 ** rng.random(rng.integers(1, 3))))
    return _tapered(tones.sum(axis=1), rng.uniform(0.001, 0.03))


def _rustle(rng: np.random.Generator) -> np.ndarray:
    length = int(RATE * rng.uniform(0.3, 1.5))
    noise = coloured_noise(length, rng.uniform(0, 2.5), rng)
    return _tapered(noise * np.exp(rng.random() * wander(length, 25, rng)), rng.uniform(0.005, 0.2))


def resonate(sound: np.ndarray, hertz: float, bandwidth: float) -> np.ndarray:
    radius = np.exp(-np.pi * bandwidth / RATE)
    return signal.lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hertz / RATE), radius**2], sound)


def wander(length: int, per_second: float, rng: np.random.Generator) -> np.ndarray:
    """A random line of about unit size, with that many turns a second."""
    turns = rng.standard_normal(2 + int(per_second * length / RATE))
    return np.interp(np.linspace(0, len(turns) - 1, length), np.arange(len(turns)), turns)


def faded(samples: np.ndarray, rise: float, fall: float) -> np.ndarray:
    """Rising from silence and falling to it within these seconds."""
    times = np.arange(len(samples)) / RATE
    return samples * np.minimum(1, np.minimum(times / rise, times[::-1] / fall))


def _tapered(sound: np.ndarray, seconds: float) -> np.ndarray:
    return faded(sound, seconds, seconds)
