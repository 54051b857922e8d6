"""The scorer's networks in NumPy. Each step, in its context, gets a value and a weight; a score is their mean.

A ridge regression on the mean step has half of the vote: it is less exact, but it carries over better to other kinds
of speaker. A mean does not grow with the recording, and no step sees further than `CONTEXT` steps to either side.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

DILATIONS = (1, 2, 4, 8, 16)
CONTEXT = sum(DILATIONS)
CLIP = 5.0  # standard deviations: a few of the encoder's channels spike
TOP = 10.0

Weights = Mapping[str, np.ndarray]
"""`centre` and `spread` of the steps; and for each member of the ensemble, along the first axis, the matrices `input`,
`context` (one for each dilation) and `output` (values, then weights), each with its `_bias`; and the `ridge`."""


def standardise(steps: np.ndarray, weights: Weights) -> np.ndarray:
    return np.clip((steps - weights["centre"]) / weights["spread"], -CLIP, CLIP)


def score_steps(blocks: Iterable[np.ndarray], weights: Weights) -> np.ndarray | None:
    """The scores from 0 to 10. None if there are no steps."""
    totals, counts = [], []

    def standardised() -> Iterator[np.ndarray]:
        for steps in (standardise(block, weights) for block in blocks):
            totals.append((steps @ weights["ridge"]).sum(axis=0, dtype=float))
            counts.append(len(steps))
            yield steps

    if (networks := network_scores(standardised(), weights)) is None:
        return None
    return (networks + np.clip(np.sum(totals, axis=0) / sum(counts) + weights["ridge_bias"], 0, TOP)) / 2


def network_scores(blocks: Iterable[np.ndarray], weights: Weights) -> np.ndarray | None:
    """The members' mean scores for standardised steps."""
    sums = []
    inputs = (np.maximum(_dense(steps, weights["input"], weights["input_bias"]), 0) for steps in blocks)
    for hidden, kept in _with_context(inputs):
        for layer, dilation in enumerate(DILATIONS):
            padded = np.pad(hidden, ((0, 0), (dilation, dilation), (0, 0)))
            around = np.concatenate([padded[:, : -2 * dilation], hidden, padded[:, 2 * dilation :]], axis=2)
            change = _dense(around, weights["context"][:, layer], weights["context_bias"][:, layer])
            hidden = hidden + np.maximum(change, 0)
        outputs = _dense(hidden[:, kept], weights["output"], weights["output_bias"]).astype(float)
        values, gates = np.split(outputs, 2, axis=2)
        sums.append([(values * _logistic(gates)).sum(axis=1), _logistic(gates).sum(axis=1)])
    return TOP * _logistic(np.divide(*np.sum(sums, axis=0))).mean(axis=0) if sums else None


def _with_context(blocks: Iterator[np.ndarray]) -> Iterator[tuple[np.ndarray, slice]]:
    """Overlapping stretches of members x steps x channels, and the part of each that has all its context."""
    held, done = next(blocks, None), 0
    if held is None:
        return
    for block in blocks:
        if held.shape[1] > 2 * CONTEXT:
            yield held, slice(done, -CONTEXT)
            held, done = held[:, -2 * CONTEXT :], CONTEXT
        held = np.concatenate([held, block], axis=1)
    yield held, slice(done, None)


def _dense(x: np.ndarray, matrices: np.ndarray, biases: np.ndarray) -> np.ndarray:
    return x @ matrices + biases[:, None]


def _logistic(x: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -x))
