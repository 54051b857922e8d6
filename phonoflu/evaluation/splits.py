"""Cross-validation folds that keep each group (a speaker, a conversation) on one side."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from phonoflu.support.errors import UsageError, unknown

FOLDS = 10
PROTOCOLS = ("grouped", "random")


def check_protocol(name: str) -> None:
    if name not in PROTOCOLS:
        raise unknown("protocol", name, PROTOCOLS)


def group_codes(groups: ArrayLike) -> np.ndarray:
    """Number the groups from 0, in sorted order."""
    return np.unique(np.asarray(groups), return_inverse=True)[1]


def group_means(values: ArrayLike, groups: ArrayLike) -> np.ndarray:
    """Each group's mean, in the order of `group_codes`."""
    codes = group_codes(groups)
    return np.bincount(codes, np.asarray(values, float)) / np.bincount(codes)


def group_modes(levels: ArrayLike, groups: ArrayLike) -> np.ndarray:
    """Each group's commonest level code, in the order of `group_codes`. A tie goes to the one nearest the mean."""
    codes, levels = group_codes(groups), np.asarray(levels, int)
    counts = np.zeros((codes.max() + 1, levels.max() + 1))
    np.add.at(counts, (codes, levels), 1)
    distance = np.abs(np.arange(counts.shape[1]) - group_means(levels, codes)[:, None])
    return (counts - distance / counts.shape[1]).argmax(axis=1)


def assign_folds(groups: ArrayLike, target: ArrayLike | None = None, folds: int = FOLDS, seed: int = 0) -> np.ndarray:
    """Each row's fold, from 0. With no more groups than `folds`, each group is a fold.

    Groups of similar mean `target` (scores, or level codes) go to different folds, so that the training sets are
    alike. For a random split, give every row a group of its own.
    """
    codes = group_codes(groups)
    count = int(codes.max(initial=-1)) + 1
    if min(count, folds) < 2:
        raise UsageError("Cross-validation needs at least 2 folds, and 2 speakers or other groups.")
    random = np.random.default_rng(seed)
    order = random.permutation(count)
    if target is not None:
        order = order[np.argsort(group_means(target, codes)[order], kind="stable")]
    folds = min(folds, count)
    rounds = np.tile(np.arange(folds), (-(-count // folds), 1))
    fold_of = np.empty(count, int)
    fold_of[order] = random.permuted(rounds, axis=1).ravel()[:count]
    return fold_of[codes]


def splits(folds: np.ndarray, copies: np.ndarray | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The row numbers to train and to test on, for each fold. Rows marked in `copies` (augmented) are never tested."""
    tested = np.ones(len(folds), bool) if copies is None else ~copies
    for fold in np.unique(folds[tested]):
        yield np.flatnonzero(folds != fold), np.flatnonzero((folds == fold) & tested)


def cross_predict(
    predict: Callable[[np.ndarray, np.ndarray], ArrayLike], folds: np.ndarray, copies: np.ndarray | None = None
) -> np.ndarray:
    """Each row's held-out prediction (NaN for `copies`). `predict(train, test)` fits on one and predicts the other."""
    predicted = np.full(len(folds), np.nan)
    for train, test in splits(folds, copies):
        predicted[test] = predict(train, test)
    return predicted
