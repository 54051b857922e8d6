"""The scorer's networks in NumPy. Each step, in its context, gets a value and a weight; a score is their mean.

A ridge regression on the mean step has half of the vote: it is less exact, but it carries over better to other kinds
of speaker. A mean does not grow with the recording, and no step sees further than `CONTEXT` steps to either side.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from phonoflu.networks.convolutions import Layer, logistic, run_blocks
from phonoflu.networks.encoder import WHISPER_TINY
from phonoflu.ratings.scorer.head import TOP, standardise

NAME = "english-l2-v1"
VERSION = f"1/{WHISPER_TINY.version}"
DILATIONS = (1, 2, 4, 8, 16)
CONTEXT = sum(DILATIONS)

Weights = Mapping[str, np.ndarray]
"""`centre` and `spread` of the steps; and for each member of the ensemble, along the first axis, the matrices `input`,
`context` (one for each dilation) and `output` (values, then weights), each with its `_bias`; and the `ridge`."""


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
    for outputs in run_blocks(_layers(weights), blocks):
        values, gates = np.split(outputs.astype(float), 2, axis=2)
        sums.append([(values * logistic(gates)).sum(axis=1), logistic(gates).sum(axis=1)])
    return TOP * logistic(np.divide(*np.sum(sums, axis=0))).mean(axis=0) if sums else None


def _layers(weights: Weights) -> list[Layer]:
    members, layers, _, width = weights["context"].shape
    matrices, biases = weights["context"].reshape(members, layers, 3, width, width), weights["context_bias"][:, :, None]
    return [
        Layer.dense(weights["input"], weights["input_bias"][:, None], "output"),
        *(
            Layer(matrices[:, n], biases[:, n], step, rectify="output", residual=True)
            for n, step in enumerate(DILATIONS)
        ),
        Layer.dense(weights["output"], weights["output_bias"][:, None]),
    ]
