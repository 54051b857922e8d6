"""One word as a row of numbers: aligned to its onset, padded with silence to a fixed window, frame by frame."""

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.mfcc import mfcc_frames
from phonoflu.annotation.tiers import Interval
from phonoflu.training.trimming import trim

VERSION = 1
"""Raise it whenever the numbers change: older models are then refused."""
SHORTEST, LONGEST = 0.06, 3.0  # seconds: anything else is not one word
ONSET_DB = -30
MFCCS, FRAME, HOP = 13, 640, 320


def cut_word(audio: Audio, span: Interval) -> np.ndarray | None:
    """The word in `span`, from its onset and at unit power. None if that is silent, too short or too long."""
    samples = audio.samples[audio.places(span.start, span.end)]
    if len(samples) < SHORTEST * RATE:
        return None
    word = trim(samples, ONSET_DB)
    return word / word.std() if SHORTEST * RATE <= len(word) <= LONGEST * RATE and word.any() else None


def word_features(word: np.ndarray, window: float) -> np.ndarray:
    """MFCCs, zero crossings, RMS and flux of each 20 ms in the `window` from the onset."""
    frames = mfcc_frames(word.astype(np.float32), MFCCS, FRAME, HOP)
    frames[:, :MFCCS] -= frames[:, :MFCCS].mean(axis=0)  # what is steady through a word is voice and microphone
    count = round(window * RATE / HOP)
    return np.pad(frames[:count], ((0, max(count - len(frames), 0)), (0, 0))).ravel()
