"""The intensity contour and thresholds from which the 2021 scripts find phrases and nuclei."""

from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np

from phonoflu.acoustics.audio import Audio, per_recording
from phonoflu.acoustics.engines import sound_intensity
from phonoflu.acoustics.tracks import Track, quantile

if TYPE_CHECKING:
    from parselmouth import Sound

Preprocess: TypeAlias = Literal["none", "bandpass", "denoise"]

NOISE_WINDOW = 0.025
NOISE_BAND = (80, 10_000)
NOISE_REDUCTION_DB = -20
QUIET_SHARE = 0.1


class Levels(NamedTuple):
    """`loud` is the 0.99 quantile of the contour. All are in dB."""

    contour: Track
    lowest: float
    loud: float
    highest: float


@per_recording
def levels(audio: Audio, preprocess: Preprocess) -> Levels:
    contour = sound_intensity(prepared(audio, preprocess), 50)
    ordered = sorted(value for turn in audio.turns for value in contour.defined(turn.start, turn.end))
    lowest, highest = contour.minimum(audio.start, audio.end)[1], contour.maximum(audio.start, audio.end)[1]
    return Levels(contour, lowest, quantile(ordered, 0.99), highest)


@per_recording
def prepared(audio: Audio, preprocess: Preprocess) -> "Sound":
    """The sound after the scripts' pre-processing."""
    from parselmouth.praat import call

    if preprocess == "none" or not audio.sound.values.any():
        return audio.sound
    if preprocess == "bandpass":
        sound = call(audio.sound, "Filter (pass Hann band)", 300, 3300, 100)
    else:
        sound = _subtract_noise(audio.sound)
    sound.scale_peak(0.99)
    return sound


def _subtract_noise(sound: "Sound") -> "Sound":
    """Spectral subtraction of the quietest frames' mean power.

    Praat 6.1.38's own `Reduce noise` gives different results from run to run, so it is not used.
    """
    from scipy.signal import istft, stft

    result, rate = sound.copy(), sound.sampling_frequency
    window = round(NOISE_WINDOW * rate)
    for channel in result.values:
        hertz, _, spectra = stft(channel, rate, nperseg=window)
        power = np.abs(spectra) ** 2
        energy = power.sum(axis=0)
        if not energy.any():
            continue
        quiet = (energy > 0) & (energy <= np.quantile(energy[energy > 0], QUIET_SHARE))
        noise = power[:, quiet].mean(axis=1, keepdims=True)
        # Subtracting three times the mean also removes the noise's chance peaks.
        gain = np.sqrt(np.maximum(1 - 3 * noise / np.maximum(power, 1e-300), 10 ** (NOISE_REDUCTION_DB / 10)))
        gain[(hertz < NOISE_BAND[0]) | (hertz > NOISE_BAND[1])] = 0
        channel[:] = istft(spectra * gain, rate, nperseg=window)[1][: len(channel)]
    return result
