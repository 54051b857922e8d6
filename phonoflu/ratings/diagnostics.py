"""What a cross-validated model depends on: the amount of training data, each feature, and recordings per speaker."""

from typing import Any

import numpy as np

from phonoflu.evaluation.methods.fitting import Recipe
from phonoflu.evaluation.metrics import pearson
from phonoflu.evaluation.splits import group_codes, splits
from phonoflu.ratings.dataset import Dataset
from phonoflu.ratings.experiment import MIN_SPEAKERS, HeldOut, Protocol, fit_rows, headline, main_figure, pool
from phonoflu.ratings.features.matrix import Matrix

TRAINING_SHARES = (1 / 8, 1 / 4, 1 / 2)
MIN_TRAINING = 5
MAX_SHUFFLED_COLUMNS, MAX_SHUFFLED_ROWS = 100, 1500
MAX_PER_SPEAKER = 30


def learning_curve(
    dataset: Dataset, matrix: Matrix, recipe: Recipe, protocol: Protocol, held: HeldOut
) -> list[dict[str, float]]:
    """The held-out figure when each fold trains on only a share of its groups, and lastly on all."""
    groups, originals, name = protocol.groups(dataset), ~matrix.copies, headline(dataset)
    priority = np.random.default_rng(protocol.seed).permutation(groups.max() + 1)[groups][matrix.owners]
    points: dict[int, float] = {}
    for share in TRAINING_SHARES:
        predicted, sizes = np.zeros(len(matrix.x)), []
        for train, test in splits(held.folds[matrix.owners], matrix.copies):
            ranks = np.unique(priority[train])
            train = train[priority[train] <= ranks[int(share * (len(ranks) - 1))]]
            sizes.append(len(np.unique(matrix.owners[train])))
            if sizes[-1] < MIN_TRAINING:
                break
            predicted[test] = fit_rows(dataset, matrix, recipe, groups, train)(matrix.x[test])
        else:
            said = pool(dataset, predicted[originals], matrix.owners[originals])
            points[round(np.mean(sizes))] = main_figure(dataset, dataset.y, said)
    points[round(len(groups) * (1 - 1 / (held.folds.max() + 1)))] = main_figure(dataset, dataset.y, held.recordings)
    return [{"training_recordings": size, name: figure} for size, figure in sorted(points.items())]


def importances(dataset: Dataset, matrix: Matrix, held: HeldOut, seed: int) -> list[dict[str, Any]]:
    """How far the held-out figure falls when one feature's values are swapped for other recordings'."""
    columns = matrix.x.shape[1]
    if columns > MAX_SHUFFLED_COLUMNS:
        return []
    random, originals = np.random.default_rng(seed), np.flatnonzero(~matrix.copies)
    truth, said = [], []
    for predictor, test in held.fitted:
        test = np.resize(random.permutation(test), max(1, MAX_SHUFFLED_ROWS * len(test) // len(originals)))
        x, others = matrix.x[test], matrix.x[random.choice(originals, len(test))]
        truth.append(dataset.y[matrix.owners[test]])
        said.append([predictor(np.where(np.arange(columns) == at, others, x)) for at in range(-1, columns)])
    intact, *shuffled = (main_figure(dataset, np.concatenate(truth), row) for row in np.hstack(said))
    found = [{"feature": name, "importance": intact - each} for name, each in zip(matrix.names, shuffled, strict=True)]
    return sorted(found, key=lambda each: -np.nan_to_num(each["importance"]))


def recordings_curve(truth: np.ndarray, predicted: np.ndarray, speakers: np.ndarray) -> list[dict[str, float]]:
    """R² between speakers' mean ratings and mean predictions, against the recordings used for each speaker.

    As in Fontan et al.'s Figure 2, a run of n recordings starts at each recording in turn, and wraps around.
    Speakers with fewer recordings than the median speaker are left out.
    """
    codes = group_codes(speakers)
    counts, order = np.bincount(codes), np.argsort(codes, kind="stable")
    most = min(int(np.median(counts)), MAX_PER_SPEAKER)
    firsts = (counts.cumsum() - counts)[counts >= most]
    if most < 2 or len(firsts) < MIN_SPEAKERS:
        return []
    rows = order[firsts[:, None] + np.arange(most)]
    squares = np.empty((most, most))
    for start in range(most):
        sums = (np.roll(values[rows], -start, axis=1).cumsum(axis=1).T for values in (truth, predicted))
        squares[:, start] = [pearson(*pair) ** 2 for pair in zip(*sums, strict=True)]
    return [{"recordings": n, "r2": each.mean(), "sd": each.std(ddof=1)} for n, each in enumerate(squares, 1)]
