"""Made-up hesitations: a speaker's own vowels drawn out into "uh" and "um", and real fillers given that voice."""

from collections.abc import Sequence

import numpy as np
import parselmouth
from parselmouth.praat import call
from scipy import signal

from phonoflu.acoustics.audio import RATE

PITCH_RANGE = (70, 500)  # hertz
FADE = RATE // 100


def median_pitch(samples: np.ndarray) -> float:
    """In hertz; NaN unless a good part of the sound is voiced."""
    sound = parselmouth.Sound(np.pad(samples, RATE // 40).astype(float), RATE)
    hertz = sound.to_pitch(0.02, *PITCH_RANGE).selected_array["frequency"]
    return float(np.median(hertz[hertz > 0])) if np.mean(hertz > 0) > 0.2 else np.nan


def resynthesise(samples: np.ndarray, factors: Sequence[float], hertz: np.ndarray | None = None) -> np.ndarray:
    """Praat's overlap-add. The stretching `factors`, and the new pitches, lie evenly spaced over the sound."""
    seconds, length = len(samples) / RATE, len(samples) * np.mean(np.interp(np.linspace(0, 1), _even(factors), factors))
    lead = RATE // 20
    padded = np.pad(samples, (lead, lead + int(length / 3)))  # Praat's result is at most three times its input
    manipulation = call(
        parselmouth.Sound(padded.astype(float), RATE, -lead / RATE), "To Manipulation", 0.01, *PITCH_RANGE
    )
    durations = call(manipulation, "Extract duration tier")
    for time, factor in [(-1e-4, 1), *zip(_even(factors) * seconds, factors, strict=True), (seconds + 1e-4, 1)]:
        call(durations, "Add point", time, float(factor))
    call([manipulation, durations], "Replace duration tier")
    if hertz is not None:
        pitches = call("Create PitchTier", "pitch", 0, seconds)
        for time, value in zip(_even(hertz) * seconds, hertz, strict=True):
            call(pitches, "Add point", time, max(float(value), 52))  # Praat takes under 50 Hz for voiceless
        call([manipulation, pitches], "Replace pitch tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0, lead : lead + int(length)]


def hesitant_pitch(usual: float, rng: np.random.Generator) -> np.ndarray:
    """A little below the speaker's usual pitch, level or slowly falling, and sometimes ending in creak."""
    semitones = rng.normal(-1.5, 1.5) + np.linspace(0.5, -0.5, 20) * rng.normal(1.5, 1.3) + rng.normal(0, 0.15, 20)
    if rng.random() < 0.25:
        creak = rng.integers(3, 14)
        semitones[-creak:] -= rng.uniform(4, 14, creak)
    return usual * 2 ** (semitones / 12)


def drawn_out(samples: np.ndarray, seconds: float, hertz: np.ndarray | None) -> np.ndarray:
    return resynthesise(samples, [seconds * RATE / len(samples)] * 2, hertz)


def flattened(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Speech at another pitch, and flatter: a reading voice is livelier than a hesitant one."""
    hertz = np.nan_to_num(median_pitch(samples)) * rng.uniform(0.7, 1.2)  # to Praat, 0 means unchanged
    sound = parselmouth.Sound(np.pad(samples.astype(float), (0, RATE // 5)), RATE)
    return call(sound, "Change gender", *PITCH_RANGE, 1, hertz, rng.uniform(0.3, 1), 1).values[0]


def closed_to_m(vowel: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """ "Um" from "uh": the lips close part-way through, which leaves a low murmur and weak nasal formants."""
    murmur = signal.sosfiltfilt(signal.butter(2, rng.uniform(280, 420), fs=RATE, output="sos"), vowel)
    murmur *= rng.uniform(0.35, 0.8) * vowel.std() / murmur.std()
    closing = np.clip((np.arange(len(vowel)) - rng.uniform(0.35, 0.7) * len(vowel)) / (3 * FADE), 0, 1)
    return (1 - closing) * vowel + closing * (murmur + rng.uniform(0.02, 0.1) * vowel)


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One sound fading into the next; they share `FADE` samples."""
    fade = np.linspace(0, 1, FADE)
    return np.concatenate([first[:-FADE], first[-FADE:] * (1 - fade) + second[:FADE] * fade, second[FADE:]])


def _even(values: Sequence[float] | np.ndarray) -> np.ndarray:
    return np.linspace(0, 1, len(values))
