"""What the encoder is fed: the stretches that hold sound, their level, and Whisper's log-mel spectrogram."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phonoflu.support.blocks import by_part

RATE = 16_000  # Whisper's, and that of `Audio.samples`
MEL_BANDS, MEL_WINDOW, MEL_HOP = 80, 400, 160
MEL_FLOOR = 10**-6.5  # Whisper's lies 80 dB below each window's maximum; this is that for speech at SPEECH_RMS
SPEECH_RMS = 0.08
LEVEL_FRAME = RATE // 20
LEVEL_SMOOTHING = 5  # frames: a median over them removes clicks and knocks
MIN_DIGITAL_SILENCE = 20  # level frames
_CHUNK = 1000  # level frames handled at once


def sounding_stretches(samples: np.ndarray) -> list[tuple[int, int]]:
    """Sample ranges without the digital silence (any constant) at the edges, or of over a second between them."""
    moving = np.flatnonzero(by_part(lambda part: _moves(samples[part]), len(samples), _CHUNK * LEVEL_FRAME))
    stretches = []
    for run in np.split(moving, np.flatnonzero(np.diff(moving) > MIN_DIGITAL_SILENCE) + 1) if len(moving) else ():
        first, last = max(run[0] * LEVEL_FRAME - 1, 0), min((run[-1] + 1) * LEVEL_FRAME + 1, len(samples))
        head, tail = samples[first:last][: LEVEL_FRAME + 1], samples[first:last][::-1][: LEVEL_FRAME + 1]
        first, last = first + np.argmax(head != head[0]), last - np.argmax(tail != tail[0])
        if last > first:
            stretches.append((int(first), int(last)))
    return stretches


def _moves(samples: np.ndarray) -> np.ndarray:
    edges = np.arange(0, len(samples), LEVEL_FRAME)
    return np.maximum.reduceat(samples, edges) > np.minimum.reduceat(samples, edges)


def speech_gain(stretches: list[np.ndarray]) -> float:
    """The factor that brings speech to `SPEECH_RMS`. Frames count by their amplitude, so pauses hardly do."""
    amplitudes = np.concatenate([_amplitudes(stretch) for stretch in stretches])
    amplitudes = amplitudes[amplitudes > 0]
    return SPEECH_RMS / float(np.exp(np.average(np.log(amplitudes), weights=amplitudes))) if len(amplitudes) else 1.0


def _amplitudes(samples: np.ndarray) -> np.ndarray:
    size = min(LEVEL_FRAME, len(samples))
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    spread = by_part(lambda rows: frames[rows].std(axis=1, dtype=float), len(frames), _CHUNK)
    return np.median(sliding_window_view(np.pad(spread, LEVEL_SMOOTHING // 2, "reflect"), LEVEL_SMOOTHING), axis=1)


def log_mel(samples: np.ndarray, bands: int = MEL_BANDS) -> np.ndarray:
    """Whisper's input, bands x frames, for every whole window in `samples`."""
    taper, filters = _mel_analysis(bands)
    spectrum = np.fft.rfft(sliding_window_view(samples, MEL_WINDOW)[::MEL_HOP] * taper)
    power = filters @ (spectrum.real**2 + spectrum.imag**2).T
    return np.log10(np.maximum(power, MEL_FLOOR)) / 4 + 1


@cache
def _mel_analysis(bands: int) -> tuple[np.ndarray, np.ndarray]:
    """The Hann window, and triangles of equal area on Slaney's scale. Importing librosa for them takes a second."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / log_step, bands + 2)
    hertz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    bins = np.fft.rfftfreq(MEL_WINDOW, 1 / RATE)
    filters = [np.interp(bins, band, [0, 2 / (band[2] - band[0]), 0]) for band in sliding_window_view(hertz, 3)]
    return np.hanning(MEL_WINDOW + 1)[:-1].astype(np.float32), np.array(filters, np.float32)
