"""Convolutions over time in NumPy: the one way to run the networks that phonoflu ships.

Values are frames x channels. Axes before those, of the values or of the weights, broadcast: they can be pieces of
speech or the members of an ensemble. Each layer computes what PyTorch's `Conv1d` does with zeros as padding and
`padding=dilation * (taps // 2)`, however the frames are cut into blocks.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np


class Layer(NamedTuple):
    """`weight` is taps x inputs x outputs, with an odd number of taps, and `bias` broadcasts over frames x outputs.

    `rectify` puts a ReLU on the convolution's input or on its output. `residual` then adds the input as it came.
    """

    weight: np.ndarray
    bias: np.ndarray
    dilation: int = 1
    stride: int = 1
    rectify: Literal["input", "output"] | None = None
    residual: bool = False

    @property
    def reach(self) -> int:
        """The frames of input that an output depends on, on either side of its own."""
        return self.dilation * (self.weight.shape[-3] // 2)

    @classmethod
    def dense(cls, weight: np.ndarray, bias: np.ndarray, rectify: Literal["input", "output"] | None = None) -> "Layer":
        """From a matrix, inputs x outputs, for each frame alone."""
        return cls(weight[..., None, :, :], bias, rectify=rectify)


class Stream:
    """A network that is fed one signal block by block, and holds only the frames that later outputs depend on."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._layers = [_RunningLayer(layer) for layer in layers]

    def feed(self, block: np.ndarray, *, last: bool = False) -> np.ndarray:
        """The outputs that have all their context by now; with `last`, all that are left."""
        for layer in self._layers:
            block = layer.feed(block, last)
        return block


def run(layers: Sequence[Layer], values: np.ndarray) -> np.ndarray:
    return Stream(layers).feed(values, last=True)


def run_blocks(layers: Sequence[Layer], blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The outputs for one signal that comes in blocks. They lag behind the input, so some blocks may be empty."""
    stream, block = Stream(layers), None
    for block in blocks:
        yield stream.feed(block)
    if block is not None:
        yield stream.feed(block[..., :0, :], last=True)


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -log_odds))


def softmax(log_odds: np.ndarray) -> np.ndarray:
    """Of frames x classes."""
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


class _RunningLayer:
    def __init__(self, layer: Layer) -> None:
        self.layer = layer
        self.held: np.ndarray | None = None
        self.first = 0  # where the next output's taps begin, counted from the start of `held`

    def feed(self, block: np.ndarray, last: bool) -> np.ndarray:
        weight, bias, dilation, stride, rectify, residual = self.layer
        reach = self.layer.reach
        if reach:
            zeros = np.zeros((*block.shape[:-2], reach, block.shape[-1]), block.dtype)
            block = np.concatenate([zeros if self.held is None else self.held, block, *[zeros] * last], axis=-2)
        first, length = self.first, block.shape[-2]
        end = first + stride * len(range(first, length - 2 * reach, stride))
        self.held, self.first = block[..., end:, :].copy(), max(end - length, 0)

        def tapped(values: np.ndarray, offset: int) -> np.ndarray:
            return values[..., first + offset : end + offset : stride, :]

        inputs = np.maximum(block, 0) if rectify == "input" else block
        total = tapped(inputs, 0) @ weight[..., 0, :, :] + bias
        for tap in range(1, weight.shape[-3]):
            total += tapped(inputs, tap * dilation) @ weight[..., tap, :, :]
        if rectify == "output":
            np.maximum(total, 0, out=total)
        return total + tapped(block, reach) if residual else total
