"""Fitted models as plain arrays and a fixed list of NumPy operations.

A saved predictor therefore holds no code, outlives library versions, and needs neither scikit-learn nor PyTorch.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from phonoflu.support.errors import UsageError

_BLOCK = 512  # rows at a time, which bounds the size of kernel and distance matrices


@dataclass(frozen=True, eq=False)
class Predictor:
    """One of `OPERATIONS`, with its arrays and the predictors that it combines. Call it on rows of features."""

    operation: str
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)
    parts: tuple["Predictor", ...] = ()

    def __call__(self, x: np.ndarray) -> np.ndarray:
        run = OPERATIONS[self.operation]
        blocks = (x[at : at + _BLOCK] for at in range(0, len(x), _BLOCK))
        return np.concatenate([run(block, *self.parts, **self.arrays) for block in blocks])

    def pack(self, name: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A description for `ModelFile.about`, and arrays for `ModelFile.arrays` whose keys start with `name`."""
        parts = [part.pack(f"{name}.{number}") for number, part in enumerate(self.parts)]
        keys = {key: f"{name}.{key}" for key in self.arrays}
        arrays = {keys[key]: array for key, array in self.arrays.items()}
        for _, inner in parts:
            arrays |= inner
        return {"operation": self.operation, "arrays": keys, "parts": [about for about, _ in parts]}, arrays

    @classmethod
    def unpack(cls, about: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> "Predictor":
        if about["operation"] not in OPERATIONS:
            raise UsageError("This model was made by a newer phonoflu. Upgrade phonoflu to use it.")
        own = {key: arrays[stored] for key, stored in about["arrays"].items()}
        return cls(about["operation"], own, tuple(cls.unpack(part, arrays) for part in about["parts"]))


def step(operation: str, *parts: Predictor, **arrays: ArrayLike) -> Predictor:
    """Build a predictor, such as `step("chain", step("linear", weights=w, bias=b), step("cut", cuts=c))`."""
    return Predictor(operation, {key: np.asarray(array) for key, array in arrays.items()}, parts)


def _chain(x: np.ndarray, *parts: Predictor) -> np.ndarray:
    for part in parts:
        x = part(x)
    return x


def _switch(x: np.ndarray, chooser: Predictor, *parts: Predictor) -> np.ndarray:
    return np.stack([part(x) for part in parts])[chooser(x), np.arange(len(x))]


def _squared_distances(x: np.ndarray, points: np.ndarray) -> np.ndarray:
    points = np.asarray(points, float)
    return np.einsum("ij,ij->i", x, x)[:, None] - 2 * x @ points.T + np.einsum("ij,ij->i", points, points)


def _neighbours(x: np.ndarray, points: np.ndarray, values: np.ndarray, k: np.ndarray) -> np.ndarray:
    nearest = np.argpartition(_squared_distances(x, points), int(k) - 1, axis=1)[:, : int(k)]
    return values[nearest].mean(axis=1)


def _forest(
    x: np.ndarray, roots: np.ndarray, children: np.ndarray, feature: np.ndarray, cut: np.ndarray, values: np.ndarray
) -> np.ndarray:
    x, nodes = x.astype(np.float32), np.tile(roots, (len(x), 1))  # trees are grown on single precision
    rows = np.arange(len(x))[:, None]
    while True:
        below = children[nodes, (x[rows, feature[nodes]] > cut[nodes]).astype(int)]
        if not (below > nodes).any():  # a child always follows its parent, and a leaf has none
            return values[nodes].mean(axis=1)
        nodes = np.maximum(below, nodes)


def _convolve(x: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Rows x positions x channels, by weights of outputs x channels x width; padded to keep the length."""
    width = weights.shape[2]
    padded = np.pad(x, ((0, 0), (width // 2, width // 2), (0, 0)))
    return (
        np.tensordot(np.lib.stride_tricks.sliding_window_view(padded, width, axis=1), weights.T.swapaxes(0, 1)) + bias
    )


def _lstm(x: np.ndarray, inputs: np.ndarray, recurrent: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """The output at each position, for rows x positions x channels."""
    hidden = cell = np.zeros((len(x), len(recurrent)))
    outputs = []
    for position in x.swapaxes(0, 1):
        enter, forget, content, leave = np.split(position @ inputs + hidden @ recurrent + bias, 4, axis=1)
        enter, forget, leave = (0.5 + 0.5 * np.tanh(gate / 2) for gate in (enter, forget, leave))
        cell = forget * cell + enter * np.tanh(content)
        hidden = leave * np.tanh(cell)
        outputs.append(hidden)
    return np.stack(outputs, axis=1)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "chain": _chain,
    "mean": lambda x, *parts: np.mean([part(x) for part in parts], axis=0),
    "switch": _switch,
    "fill": lambda x, values: np.where(np.isfinite(x), x, values),
    "scale": lambda x, centre, spread: (x - centre) / spread,
    "columns": lambda x, kept: x[:, kept],
    "reshape": lambda x, shape: x.reshape(len(x), *shape),
    "linear": lambda x, weights, bias: x @ weights + bias,
    "rbf": lambda x, points, gamma: np.exp(-gamma * _squared_distances(x, points)),
    "relu": lambda x: np.maximum(x, 0),
    "clip": lambda x, low, high: np.clip(x, low, high),
    "cut": lambda x, cuts: np.searchsorted(cuts, x, side="right"),
    "positive": lambda x: (x > 0).astype(float),
    "best": lambda x, levels: levels[x.argmax(axis=1)],
    "gaussians": lambda x, means, variances, bias: bias - 0.5 * ((x[:, None] - means) ** 2 / variances).sum(axis=2),
    "neighbours": _neighbours,
    "forest": _forest,
    "convolve": _convolve,
    "lstm": _lstm,
}
