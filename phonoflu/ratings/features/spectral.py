"""Wu & Hu's two feature sets: frame-level descriptors from librosa, averaged over a window.

Like the paper's, they follow the recording level, the voice and the room as much as the speech.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.mfcc import BANDS, magnitude_spectra, mel_filters, mfcc_frames
from phonoflu.annotation.tiers import Tier
from phonoflu.ratings.features.base import FeatureSet
from phonoflu.support.errors import UsageError

MFCCS = 20
WINDOW = 5.0

_SHORT_FRAME, _SHORT_HOP, _SHORT_BANDS = 800, 400, 40  # 50 ms, every 25 ms
_ENTROPY_PARTS = 10
_ROLLOFF = 0.9
_BLOCK = 60 * RATE
_TINY = 1e-12


def mfcc_set(mfccs: int = MFCCS) -> FeatureSet:
    """The fluency experiment's features: 23 with the default number of MFCCs."""
    if not 1 <= mfccs <= BANDS:
        raise UsageError(f"The number of MFCCs must be from 1 to {BANDS}, not {mfccs}.")
    names = (*_numbered("mfcc", mfccs), "zero_crossings", "rms", "flux")
    extract = partial(_mean_of, partial(mfcc_frames, mfccs=mfccs))
    return FeatureSet("mfcc23", "svr", "svm", extract=extract, names=names, window=WINDOW)


def spectral_set() -> FeatureSet:
    """The pronunciation experiment's 34 features."""
    shape = ("zero_crossings", "energy", "energy_entropy", "centroid", "spread", "spectral_entropy", "flux", "rolloff")
    names = (*shape, *_numbered("mfcc", 13), *_numbered("chroma", 12), "chroma_sd")
    return FeatureSet(
        "spectral34", "svr", "svm", extract=partial(_mean_of, spectral_frames), names=names, window=WINDOW
    )


def spectral_frames(samples: np.ndarray) -> np.ndarray:
    """Frames x the 34 descriptors, of 16 kHz samples."""
    import librosa
    from scipy.special import entr

    magnitudes = magnitude_spectra(samples, _SHORT_FRAME, _SHORT_HOP)
    power, spectrum = magnitudes**2, _shares(magnitudes)
    squares = librosa.util.frame(
        np.pad(samples**2, _SHORT_FRAME // 2), frame_length=_SHORT_FRAME, hop_length=_SHORT_HOP
    )
    hertz = librosa.fft_frequencies(sr=RATE, n_fft=_SHORT_FRAME)
    centroid = hertz @ spectrum
    chroma = _shares(_chroma_filters() @ power)

    def entropy(energies: np.ndarray) -> np.ndarray:
        parts = np.array([part.sum(axis=0) for part in np.array_split(energies, _ENTROPY_PARTS)])
        return entr(_shares(parts)).sum(axis=0) / np.log(2)

    return np.vstack(
        [
            librosa.feature.zero_crossing_rate(samples, frame_length=_SHORT_FRAME, hop_length=_SHORT_HOP),
            squares.mean(axis=0),
            entropy(squares),
            centroid,
            np.sqrt(np.maximum(hertz**2 @ spectrum - centroid**2, 0)),
            entropy(power),
            (np.diff(spectrum, prepend=spectrum[:, :1]) ** 2).sum(axis=0),
            hertz[(_shares(power).cumsum(axis=0) >= _ROLLOFF).argmax(axis=0)],
            librosa.feature.mfcc(S=librosa.power_to_db(mel_filters(_SHORT_FRAME, _SHORT_BANDS) @ power), n_mfcc=13),
            chroma,
            chroma.std(axis=0),
        ]
    ).T


def _mean_of(
    frames: Callable[[np.ndarray], np.ndarray], audio: Audio, _: Mapping[str, Tier], __: Mapping[str, object]
) -> np.ndarray:
    """The mean frame. Blocks bound the memory; those outside the analysed turns are digital silence, and left out."""
    blocks = np.array_split(audio.samples, -(-len(audio.samples) // _BLOCK))
    sounding = [np.trim_zeros(block) for block in blocks if block.any()] or blocks[:1]
    return np.vstack([frames(block) for block in sounding]).mean(axis=0)


def _shares(values: np.ndarray) -> np.ndarray:
    return values / (values.sum(axis=0) + _TINY)


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name}_{number}" for number in range(1, count + 1)]


@cache
def _chroma_filters() -> np.ndarray:
    import librosa

    return librosa.filters.chroma(sr=RATE, n_fft=_SHORT_FRAME)
