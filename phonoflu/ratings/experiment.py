"""Cross-validating one method on one dataset, and the figures that say how well it did."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from phonoflu.evaluation import metrics
from phonoflu.evaluation.methods.fitting import Recipe, fit_predictor
from phonoflu.evaluation.predictor import Predictor
from phonoflu.evaluation.splits import (
    FOLDS,
    PROTOCOLS,
    assign_folds,
    group_codes,
    group_means,
    group_modes,
    splits,
)
from phonoflu.evaluation.uncertainty import bootstrap_interval, chance_p
from phonoflu.ratings.dataset import Dataset, numbers
from phonoflu.ratings.features.matrix import Matrix
from phonoflu.support.errors import UsageError

MIN_SPEAKERS = 3


@dataclass(frozen=True)
class Protocol:
    """`grouped` holds out whole groups, and `random` single recordings. Neither splits a recording's windows."""

    name: str = PROTOCOLS[0]
    folds: int = FOLDS
    seed: int = 0

    def groups(self, dataset: Dataset) -> np.ndarray:
        return group_codes(dataset.groups) if self.name == "grouped" else np.arange(len(dataset.y))

    def assign(self, dataset: Dataset) -> np.ndarray:
        """Each recording's fold."""
        if not self.groups(dataset).any():
            raise UsageError(
                f"Every recording has the same {dataset.group}, so none can be held out. Name another column with "
                "--group, or use --group id for a figure that holds for this speaker only."
            )
        return assign_folds(self.groups(dataset), dataset.y, self.folds, self.seed)


@dataclass(frozen=True)
class HeldOut:
    """Predictions for each recording and for each row (NaN for copies), and each fold's predictor and test rows."""

    recordings: np.ndarray
    rows: np.ndarray
    folds: np.ndarray
    fitted: list[tuple[Predictor, np.ndarray]]


def fit_rows(
    dataset: Dataset, matrix: Matrix, recipe: Recipe, groups: np.ndarray, rows: np.ndarray | slice
) -> Predictor:
    owners = matrix.owners[rows]
    return fit_predictor(matrix.x[rows], dataset.y[owners], groups[owners], recipe)


def hold_out(dataset: Dataset, matrix: Matrix, recipe: Recipe, protocol: Protocol, *, keep: bool = False) -> HeldOut:
    """Cross-validate. The folds' predictors can be large, and are returned only with `keep`."""
    folds, groups = protocol.assign(dataset), protocol.groups(dataset)
    predicted, fitted = np.full(len(matrix.x), np.nan), []
    for train, test in splits(folds[matrix.owners], matrix.copies):
        predictor = fit_rows(dataset, matrix, recipe, groups, train)
        predicted[test] = predictor(matrix.x[test])
        fitted += [(predictor, test)] * keep
    originals = ~matrix.copies
    return HeldOut(pool(dataset, predicted[originals], matrix.owners[originals]), predicted, folds, fitted)


def pool(dataset: Dataset, values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each group's mean score, or commonest level."""
    return (group_modes if dataset.levels else group_means)(values, groups)


def headline(dataset: Dataset) -> str:
    """The name of the figure by which models are compared."""
    return "accuracy" if dataset.levels else "r"


def main_figure(dataset: Dataset, truth: np.ndarray, predicted: np.ndarray) -> float:
    return (metrics.accuracy if dataset.levels else metrics.pearson)(truth, predicted)


def figures(dataset: Dataset, predicted: np.ndarray) -> dict[str, Any]:
    """The metrics of a prediction for each recording, and those `per_speaker` where there are enough speakers."""
    measure = metrics.level_metrics if dataset.levels else metrics.score_metrics
    result: dict[str, Any] = {**measure(dataset.y, predicted)}
    if dataset.speakers is not None and len(np.unique(dataset.speakers)) >= MIN_SPEAKERS:
        truth, said = (pool(dataset, values, dataset.speakers) for values in (dataset.y, predicted))
        result["per_speaker"] = {"n": len(truth), **measure(truth, said)}
    return result


def held_out_figures(dataset: Dataset, matrix: Matrix, held: HeldOut, protocol: Protocol) -> dict[str, Any]:
    """`figures`, with the main one's `interval`, the test against chance, and the detail by window and by level."""
    groups, said = protocol.groups(dataset), held.recordings
    result = figures(dataset, said) | {
        "folds": int(held.folds.max()) + 1,
        "interval": bootstrap_interval(lambda rows: main_figure(dataset, dataset.y[rows], said[rows]), groups),
        "p_chance": chance_p(dataset.y, said, groups, levels=bool(dataset.levels)),
    }
    if (windows := np.flatnonzero(~matrix.copies)).size > len(said):
        figure = main_figure(dataset, dataset.y[matrix.owners[windows]], held.rows[windows])
        result["per_window"] = {"n": len(windows), headline(dataset): figure}
    if dataset.levels:
        counts = metrics.confusion(dataset.y, said, len(dataset.levels))
        each = {"n": counts.sum(axis=1), **metrics.per_level_metrics(dataset.y, said, range(len(counts)))}
        result["confusion"] = counts
        result["per_level"] = [
            {"level": level} | {name: values[code] for name, values in each.items()}
            for code, level in enumerate(dataset.levels)
        ]
    return result


def baselines(dataset: Dataset, protocol: Protocol) -> dict[str, dict[str, Any]]:
    """What a model has to beat: knowing nothing about the recording, and knowing only how long it is."""
    duration = Matrix.whole(numbers(dataset.table, "duration_s")[:, None], ["duration_s"])
    by_duration = hold_out(dataset, duration, Recipe("logistic" if dataset.levels else "linear"), protocol).recordings
    if dataset.levels:
        counts = np.bincount(dataset.y.astype(int))
        blind = {"commonest": {"level": dataset.levels[counts.argmax()], "accuracy": counts.max() / counts.sum()}}
    else:
        nothing = Matrix.whole(np.zeros((len(dataset.y), 1)), ["nothing"])
        errors = metrics.score_metrics(dataset.y, hold_out(dataset, nothing, Recipe("linear"), protocol).recordings)
        blind = {"mean": {name: errors[name] for name in ("r2", "rmse", "mae")}}
    return {**blind, "duration": figures(dataset, by_duration)}
