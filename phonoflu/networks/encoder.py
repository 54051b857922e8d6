"""The encoders of Whisper (Radford et al., 2023), run by ONNX Runtime.

The level is normalised first, and digital silence is left out, so neither gain nor padding changes the frames.
Long stretches go through overlapping windows, each of which fades into the next.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from phonoflu.networks.downloads import Checkpoint, cached_conversion
from phonoflu.networks.encoder_input import MEL_HOP, MEL_WINDOW, RATE, log_mel, sounding_stretches, speech_gain
from phonoflu.networks.runtime import open_session
from phonoflu.support.blocks import padded
from phonoflu.support.cores import in_threads

if TYPE_CHECKING:
    import onnxruntime

HOP = 2 * MEL_HOP
FRAME = HOP / RATE
"""Seconds per frame."""

WINDOW, OVERLAP, LONGEST_WINDOW = 500, 80, 700  # frames; the last window stretches so that none is left short
MARGIN = 5  # frames of context on both sides of a window, silent beyond the stretch
ROUNDING = 2
"""Counts the changes in how the graph rounds. Models outlive those, but raise the versions of the methods."""

_FADE_IN = np.interp(np.arange(OVERLAP) + 0.5, [OVERLAP / 4, OVERLAP * 3 / 4], [0, 1]).astype(np.float32)[:, None]


class Block(NamedTuple):
    """Consecutive frames: frame i covers `FRAME` seconds from `start + i * FRAME`.

    `layers[k]` is the output of layer k + 1, frames x width, before Whisper's final layer norm. Do not write to it.
    `continues` tells whether the block follows the one before it without a gap.
    """

    start: float
    layers: tuple[np.ndarray, ...]
    continues: bool

    @property
    def times(self) -> np.ndarray:
        """The middle of each frame."""
        return self.start + (np.arange(len(self.layers[0])) + 0.5) * FRAME


@dataclass(frozen=True)
class Encoder:
    """One size of Whisper. Wherever a `folder` is given, it holds the checkpoint, which is otherwise downloaded.

    `calm_layers` counts the first layers, which have no huge activations.
    Raise `edition` whenever the frames change by more than their rounding to 8 bits.
    """

    checkpoint: Checkpoint
    width: int
    heads: int
    layers: int
    calm_layers: int
    edition: int = 1

    @property
    def version(self) -> str:
        """Names the frames' numerical definition. Models that read them record it."""
        return f"{self.checkpoint.repository.partition('/')[2]}-{self.checkpoint.revision[:8]}-{self.edition}"

    def prepare(self, folder: str = "") -> bytes:
        """The graph, built once and then kept in the user's cache. Raises `UnavailableError` if it cannot be had."""
        self.checkpoint.in_folder(folder)  # a wrong folder is named even when the cache would do
        return cached_conversion(f"{self.version}-{ROUNDING}.graph", lambda: self.build(folder))

    def build(self, folder: str = "", *, int8: bool = True) -> bytes:
        from phonoflu.networks.encoder_graph import build_graph

        weights = self.checkpoint.arrays(folder, "model.encoder.")
        return build_graph(weights, self.heads, self.layers, self.calm_layers, int8=int8)

    def frames(self, samples: np.ndarray, start: float = 0.0, folder: str = "") -> Iterator[Block]:
        """The frames of samples at 16 kHz, in order and at most 14 s at a time. Digital silence has none."""
        stretches = {first: samples[first:last] for first, last in sounding_stretches(samples)}
        if stretches:
            gain = speech_gain(list(stretches.values()))
            for first, stretch in stretches.items():
                yield from _stretch_blocks(stretch, start + first / RATE, gain, session(self, folder))


WHISPER_TINY = Encoder(
    Checkpoint(
        "openai/whisper-tiny",
        revision="169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        sha256="7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
        called="speech encoder",
        setting="encoder.folder",
        variable="PHONOFLU_ENCODER",
        way_round="use --preset dejong2021, which needs no encoder",
    ),
    width=384,
    heads=6,
    layers=4,
    calm_layers=2,
)
"""The one whose frames the shipped models read."""


@cache
def session(encoder: Encoder, folder: str = "") -> "onnxruntime.InferenceSession":
    """The encoder's graph, loaded once in a process."""
    return open_session(encoder.prepare(folder))


def _stretch_blocks(
    samples: np.ndarray, start: float, gain: float, graph: "onnxruntime.InferenceSession"
) -> Iterator[Block]:
    total, step = -(-len(samples) // HOP), WINDOW - OVERLAP
    firsts = range(0, max(total - LONGEST_WINDOW, 0) + step, step)

    def encode(first: int) -> list[np.ndarray]:
        last = total if first == firsts[-1] else first + WINDOW
        spectrogram = log_mel(_window(samples, first - MARGIN, last + MARGIN, gain))
        return [layer[0, MARGIN:-MARGIN] for layer in graph.run(None, {"log_mel": spectrogram[None]})]

    fading: list[np.ndarray] = []
    for first, layers in zip(firsts, in_threads(encode, firsts), strict=True):
        for layer, earlier in zip(layers, fading, strict=False):
            layer[:OVERLAP] = earlier + _FADE_IN * (layer[:OVERLAP] - earlier)
        done = None if first == firsts[-1] else step
        yield Block(start + first * FRAME, tuple(layer[:done] for layer in layers), continues=first > 0)
        fading = [layer[step:] for layer in layers]


def _window(samples: np.ndarray, first: int, last: int, gain: float) -> np.ndarray:
    """The samples whose spectrogram centres the encoder's frames `first` to `last` on their own 20 ms."""
    begin = first * HOP + (HOP - MEL_WINDOW) // 2
    end = begin + (last - first) * HOP + MEL_WINDOW - MEL_HOP
    return np.clip(padded(samples, begin, end) * np.float32(gain), -1, 1)  # only clicks reach the limit
