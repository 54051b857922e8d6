"""Wu & Hu's frame-level features, from librosa: MFCCs and what goes with them."""

import warnings
from functools import cache

import numpy as np

from phonoflu.acoustics.audio import RATE

FRAME, HOP, BANDS = 2048, 512, 128  # librosa's defaults


def mfcc_frames(samples: np.ndarray, mfccs: int, frame: int = FRAME, hop: int = HOP) -> np.ndarray:
    """Frames x (MFCCs, zero-crossing rate, RMS, spectral flux), of 16 kHz samples."""
    import librosa

    decibels = librosa.power_to_db(mel_filters(frame, BANDS) @ magnitude_spectra(samples, frame, hop) ** 2)
    return np.vstack(
        [
            librosa.feature.mfcc(S=decibels, n_mfcc=mfccs),
            librosa.feature.zero_crossing_rate(samples, frame_length=frame, hop_length=hop),
            librosa.feature.rms(y=samples, frame_length=frame, hop_length=hop),
            librosa.onset.onset_strength(S=decibels, center=False),
        ]
    ).T


def magnitude_spectra(samples: np.ndarray, frame: int, hop: int) -> np.ndarray:
    import librosa

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "n_fft=.* is too large")  # the signal is padded
        return np.abs(librosa.stft(samples, n_fft=frame, hop_length=hop))


@cache
def mel_filters(frame: int, bands: int) -> np.ndarray:
    import librosa

    return librosa.filters.mel(sr=RATE, n_fft=frame, n_mels=bands)
