"""A small convolutional network that gives, every 40 ms, a vector that points towards the voice that is speaking.

The vectors add up: the sum over any stretch of speech is that stretch's voiceprint, and two prints of one voice point
the same way. A frame that says little about the voice gets a short vector.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from phonoflu.acoustics.bands import frame_power
from phonoflu.acoustics.sequences import windows
from phonoflu.networks.convolutions import Layer, run
from phonoflu.networks.model_file import load_model, once_per_file
from phonoflu.support.blocks import parts
from phonoflu.support.cores import in_threads

KIND = "speakers"
SIZE, STRIDE = 128, 4
"""The numbers in a vector, and the frames of `band_power` for each."""
SHAPE: dict[str, dict[str, Any]] = {
    "first": {"stride": 2},
    "second": {"stride": 2},
    **{f"mix{step}": {"dilation": step, "residual": True} for step in (1, 2, 3)},
    "widen": {},
}
"""The layers before the last, which is linear."""
PEAK_FRAMES, RANGE_DB = 41, 70
_BLOCK = 3000


def voice_vectors(power: np.ndarray, model: str) -> Iterator[np.ndarray]:
    """From frames x bands to blocks of vectors, one for every `STRIDE` frames."""
    peaks, layers = local_peaks(power), _layers(model)
    reach = STRIDE * sum(layer.reach for layer in layers)

    def of_frames(rows: slice) -> np.ndarray:
        around = slice(max(rows.start - reach, 0), rows.stop + reach)
        vectors = run(layers, network_input(power[around], peaks[around]))
        return vectors[(rows.start - around.start) // STRIDE :][: _BLOCK // STRIDE]

    return in_threads(of_frames, parts(len(power), _BLOCK))


def local_peaks(power: np.ndarray) -> np.ndarray:
    return windows(frame_power(power), PEAK_FRAMES).max(axis=1) + np.finfo(np.float32).tiny


def network_input(power: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Band levels from -1, for silence, to 1, for the loudest moment nearby. So a voice's level does not count."""
    return np.log10(power / peaks[:, None] + np.float32(10 ** (-RANGE_DB / 10))) * np.float32(20 / RANGE_DB) + 1


def as_layers(arrays: Mapping[str, np.ndarray]) -> list[Layer]:
    def layer(name: str, **options: Any) -> Layer:
        return Layer(arrays[f"{name}.weight"].astype(np.float32), arrays[f"{name}.bias"].astype(np.float32), **options)

    return [*(layer(name, rectify="output", **options) for name, options in SHAPE.items()), layer("project")]


@once_per_file
def _layers(model: str) -> list[Layer]:
    return as_layers(load_model(model, KIND).arrays)
