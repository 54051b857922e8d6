"""Where a recording has any sound at all, and how high its speech peaks."""

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio, per_recording
from phonoflu.acoustics.sequences import running_median, windows
from phonoflu.corpus.decoding import BLOCK
from phonoflu.support.blocks import blockwise

STEP = RATE // 100
"""Samples in a frame of 10 ms."""
HELD_FRAMES = 5
"""A vowel holds its amplitude for this long, and a click does not."""
PULSE_RATIO = 2.0
"""Speech does not peak further above the amplitude that it holds."""
KNOCK_FRAMES = 25
KNOCK_RATIO = 3.0
"""A knock is this many times higher than any amplitude that fills half of `KNOCK_FRAMES`."""


@per_recording
def live_span(audio: Audio) -> slice:
    """The samples between the digital silence at the start and that at the end."""
    samples = audio.samples
    first = _constant_run(samples)
    return slice(first, max(first, len(samples) - _constant_run(samples[::-1])))


@per_recording
def framed_span(audio: Audio) -> slice:
    """The `live_span`, less the few samples that make a frame start on the highest sample of the speech.

    Frames that hang on the speech stay where they are, whatever is added to the ends of the file or cut from them.
    """
    live = live_span(audio)
    frames = _frames(audio, live)
    if len(frames) < HELD_FRAMES:
        return live
    peaks, held = _peaks(frames, resting_value(audio))
    highest = frames[np.argmax(peaks * (peaks <= PULSE_RATIO * windows(held, HELD_FRAMES).max(axis=1)))]
    return slice(live.start + int(np.abs(highest - resting_value(audio)).argmax()), live.stop)


@per_recording
def resting_value(audio: Audio) -> float:
    """The value that the waveform swings around: the median of the frames' means, which a click does not move."""
    frames = _frames(audio, live_span(audio))
    return float(np.median(blockwise(lambda block: block.mean(axis=1), frames))) if len(frames) else 0.0


@per_recording
def speech_peak(audio: Audio) -> float:
    """The highest amplitude that is held for 50 ms, away from any knock. 0 if there is no such sound."""
    return float(held_amplitudes(audio, framed_span(audio)).max())


def held_amplitudes(audio: Audio, span: slice) -> np.ndarray:
    """For each frame of those samples, the amplitude that is held for 50 ms around it; 0 near a knock."""
    frames = _frames(audio, span)
    return _peaks(frames, resting_value(audio))[1] if len(frames) else np.zeros(1, np.float32)


def _frames(audio: Audio, span: slice) -> np.ndarray:
    samples = audio.samples[span]
    return samples[: len(samples) // STEP * STEP].reshape(-1, STEP)


def _peaks(frames: np.ndarray, rest: float) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's amplitude, and the amplitude that is held around it, which is 0 near a knock."""
    peaks = blockwise(lambda block: np.maximum(block.max(axis=1) - rest, rest - block.min(axis=1)), frames)
    sustained = running_median(peaks, KNOCK_FRAMES).max()
    near_knock = windows(peaks > KNOCK_RATIO * sustained, 2 * KNOCK_FRAMES + 1).any(axis=1)
    # Two frames at a time, since one may fall between the pulses of a low voice.
    return peaks, windows(windows(peaks, 2).max(axis=1), HELD_FRAMES + 1).min(axis=1) * ~near_knock


def _constant_run(samples: np.ndarray) -> int:
    """The length of the digital silence that the samples start with. Removing a DC offset has moved it off 0."""
    for at in range(0, len(samples), BLOCK):
        differs = samples[at : at + BLOCK] != samples[0]
        if differs.any():
            length = at + int(differs.argmax())
            return length if length >= STEP else 0
    return len(samples)
