"""Frames of a recording from the encoder of Whisper-tiny (Radford et al., 2023), run by ONNX Runtime.

The level is normalised first, and digital silence is left out, so neither gain nor padding changes the frames.
Long stretches go through overlapping windows, each of which fades into the next.
"""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio, per_recording
from phonoflu.acoustics.encoder_input import MEL_HOP, MEL_WINDOW, log_mel, sounding_stretches, speech_gain
from phonoflu.networks.encoder_cache import ENCODER_VERSION, prepare_encoder

if TYPE_CHECKING:
    import onnxruntime

__all__ = ["ENCODER_VERSION", "FRAME", "Block", "encoder_frames", "prepare_encoder"]

HOP = 2 * MEL_HOP
FRAME = HOP / RATE
"""Seconds per frame."""

WINDOW, OVERLAP, LONGEST_WINDOW = 500, 80, 700  # frames; the last window stretches so that none is left short
MARGIN = 5  # frames of context on both sides of a window, silent beyond the stretch
KEPT_SECONDS = 120  # a recording up to this long keeps its frames (37 MB) for whatever asks next

_FADE_IN = np.interp(np.arange(OVERLAP) + 0.5, [OVERLAP / 4, OVERLAP * 3 / 4], [0, 1]).astype(np.float32)[:, None]


class Block(NamedTuple):
    """Consecutive frames: frame i covers `FRAME` seconds from `start + i * FRAME`.

    `layers[k]` is the output of layer k + 1, frames x 384, before Whisper's final layer norm. Do not write to it.
    `continues` tells whether the block follows the one before it without a gap.
    """

    start: float
    layers: tuple[np.ndarray, ...]
    continues: bool

    @property
    def times(self) -> np.ndarray:
        """The middle of each frame."""
        return self.start + (np.arange(len(self.layers[0])) + 0.5) * FRAME


def encoder_frames(audio: Audio, folder: str = "") -> Iterator[Block]:
    """The recording's frames in order, at most 14 s at a time. Digital silence has none.

    `folder` holds the publisher's model.safetensors, if it is not to be downloaded.
    """
    return iter(_kept_blocks(audio, folder)) if audio.duration <= KEPT_SECONDS else _blocks(audio, folder)


@per_recording
def _kept_blocks(audio: Audio, folder: str) -> list[Block]:
    return list(_blocks(audio, folder))


def _blocks(audio: Audio, folder: str) -> Iterator[Block]:
    stretches = {first: audio.samples[first:last] for first, last in sounding_stretches(audio.samples)}
    if stretches:
        gain = speech_gain(list(stretches.values()))
        for first, samples in stretches.items():
            yield from _stretch_blocks(samples, audio.start + first / RATE, gain, _session(folder))


def _stretch_blocks(
    samples: np.ndarray, start: float, gain: float, session: "onnxruntime.InferenceSession"
) -> Iterator[Block]:
    total, first = -(-len(samples) // HOP), 0
    fading: list[np.ndarray] = []
    while first < total:
        last = total if total - first <= LONGEST_WINDOW else first + WINDOW
        spectrogram = log_mel(_window(samples, first - MARGIN, last + MARGIN, gain))
        layers = [layer[0, MARGIN:-MARGIN] for layer in session.run(None, {"log_mel": spectrogram[None]})]
        for layer, earlier in zip(layers, fading, strict=False):
            layer[:OVERLAP] = earlier + _FADE_IN * (layer[:OVERLAP] - earlier)
        done = last - first - (OVERLAP if last < total else 0)
        yield Block(start + first * FRAME, tuple(layer[:done] for layer in layers), continues=first > 0)
        first, fading = first + done, [layer[done:] for layer in layers]


def _window(samples: np.ndarray, first: int, last: int, gain: float) -> np.ndarray:
    """The samples whose spectrogram centres the encoder's frames `first` to `last` on their own 20 ms."""
    begin = first * HOP + (HOP - MEL_WINDOW) // 2
    end = begin + (last - first) * HOP + MEL_WINDOW - MEL_HOP
    inside = np.clip(samples[max(begin, 0) : end] * np.float32(gain), -1, 1)  # only clicks reach the limit
    return np.pad(inside, (max(-begin, 0), max(end - len(samples), 0)))


@cache
def _session(folder: str) -> "onnxruntime.InferenceSession":
    return open_session(prepare_encoder(folder))


def open_session(graph: bytes) -> "onnxruntime.InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # recordings run in parallel instead
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
