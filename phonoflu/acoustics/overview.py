"""What the report shows of a recording's sound, taken while the audio is in memory anyway."""

import base64
from typing import Any

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.support.blocks import blockwise

FRAME = RATE // 100
LONG_RECORDING_S = 120
"""Beyond this, the envelope has a value for every `LONG_FRAMES` frames, which keeps an hour's at 120 kB."""
LONG_FRAMES = 4
NOISE_QUANTILE, SPEECH_QUANTILE = 0.05, 0.95


def overview(audio: Audio) -> dict[str, Any]:
    """A JSON-able sketch of the recording.

    `envelope` is base64 of one byte for each `step` seconds from `start`: the peak amplitude, up to 255.
    `snr_db` is the level of the loud frames above that of the quiet ones, digital silence apart; None without sound.
    """
    frames = audio.samples[: len(audio.samples) // FRAME * FRAME].reshape(-1, FRAME)
    high, low, energy = np.asarray(blockwise(_sizes, frames)).T
    live = high > low
    peaks = np.maximum(high, -low)
    snr_db, full_scale = None, 1.0
    if live.any():
        power = energy[live].astype(float) + np.finfo(np.float32).tiny
        noise, speech = np.quantile(power, [NOISE_QUANTILE, SPEECH_QUANTILE])
        snr_db = round(float(10 * np.log10(speech / noise)), 1)
        # One click must not flatten the drawing of the speech.
        full_scale = min(peaks.max(), 2 * np.quantile(peaks[live], 0.98))
    pooled = LONG_FRAMES if audio.duration > LONG_RECORDING_S else 1
    peaks = np.maximum.reduceat(peaks, np.arange(0, len(peaks), pooled))
    envelope = np.rint(np.minimum(peaks / full_scale, 1) * 255).astype(np.uint8)
    return {
        "start": audio.start,
        "step": pooled * FRAME / RATE,
        "envelope": base64.b64encode(envelope.tobytes()).decode(),
        "clipped_share": audio.clipped_share,
        "snr_db": snr_db,
    }


def _sizes(frames: np.ndarray) -> np.ndarray:
    return np.column_stack([frames.max(axis=1), frames.min(axis=1), np.einsum("ij,ij->i", frames, frames)])
