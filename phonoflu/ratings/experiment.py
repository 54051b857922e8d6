"""Cross-validating one method on one study, and the figures that say how well it did."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from phonoflu.evaluation import metrics
from phonoflu.evaluation.methods.fitting import Recipe, fit_predictor
from phonoflu.evaluation.predictor import Predictor
from phonoflu.evaluation.splits import (
    FOLDS,
    assign_folds,
    group_codes,
    group_means,
    group_modes,
    splits,
)
from phonoflu.evaluation.uncertainty import bootstrap_interval, chance_p
from phonoflu.ratings.features.matrix import Matrix
from phonoflu.ratings.study import Study, numbers
from phonoflu.support.errors import UsageError

PROTOCOLS = ("grouped", "random")
MIN_SPEAKERS = 3


@dataclass(frozen=True)
class Protocol:
    """`grouped` holds out the study's groups, and `random` single recordings. Neither splits a recording's windows."""

    name: str = PROTOCOLS[0]
    folds: int = FOLDS
    seed: int = 0

    def groups(self, study: Study) -> np.ndarray:
        return group_codes(study.groups) if self.name == "grouped" else np.arange(len(study.y))

    def assign(self, study: Study) -> np.ndarray:
        """Each recording's fold."""
        if not self.groups(study).any():
            raise UsageError(
                f"Every recording has the same {study.group}, so none can be held out. Name another column with "
                "--group, or use --group id for a figure that holds for this speaker only."
            )
        return assign_folds(self.groups(study), study.y, self.folds, self.seed)


@dataclass(frozen=True)
class HeldOut:
    """Predictions for each recording and for each row (NaN for copies), and each fold's predictor and test rows."""

    recordings: np.ndarray
    rows: np.ndarray
    folds: np.ndarray
    fitted: list[tuple[Predictor, np.ndarray]]


def fit_rows(study: Study, matrix: Matrix, recipe: Recipe, groups: np.ndarray, rows: np.ndarray | slice) -> Predictor:
    owners = matrix.owners[rows]
    return fit_predictor(matrix.x[rows], study.y[owners], groups[owners], recipe)


def hold_out(study: Study, matrix: Matrix, recipe: Recipe, protocol: Protocol, *, keep: bool = False) -> HeldOut:
    """Cross-validate. The folds' predictors can be large, and are returned only with `keep`."""
    folds, groups = protocol.assign(study), protocol.groups(study)
    predicted, fitted = np.full(len(matrix.x), np.nan), []
    for train, test in splits(folds[matrix.owners], matrix.copies):
        predictor = fit_rows(study, matrix, recipe, groups, train)
        predicted[test] = predictor(matrix.x[test])
        fitted += [(predictor, test)] * keep
    originals = ~matrix.copies
    return HeldOut(pool(study, predicted[originals], matrix.owners[originals]), predicted, folds, fitted)


def pool(study: Study, values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each group's mean score, or commonest level."""
    return (group_modes if study.levels else group_means)(values, groups)


def headline(study: Study) -> str:
    """The name of the figure by which models are compared."""
    return "accuracy" if study.levels else "r"


def main_figure(study: Study, truth: np.ndarray, predicted: np.ndarray) -> float:
    return (metrics.accuracy if study.levels else metrics.pearson)(truth, predicted)


def figures(study: Study, predicted: np.ndarray) -> dict[str, Any]:
    """The metrics of a prediction for each recording, and those `per_speaker` where there are enough speakers."""
    measure = metrics.level_metrics if study.levels else metrics.score_metrics
    result: dict[str, Any] = {**measure(study.y, predicted)}
    if study.speakers is not None and len(np.unique(study.speakers)) >= MIN_SPEAKERS:
        truth, said = (pool(study, values, study.speakers) for values in (study.y, predicted))
        result["per_speaker"] = {"n": len(truth), **measure(truth, said)}
    return result


def held_out_figures(study: Study, matrix: Matrix, held: HeldOut, protocol: Protocol) -> dict[str, Any]:
    """`figures`, with the main one's `interval`, the test against chance, and the detail by window and by level."""
    groups, said = protocol.groups(study), held.recordings
    result = figures(study, said) | {
        "folds": int(held.folds.max()) + 1,
        "interval": bootstrap_interval(lambda rows: main_figure(study, study.y[rows], said[rows]), groups),
        "p_chance": chance_p(study.y, said, groups, levels=bool(study.levels)),
    }
    if (windows := np.flatnonzero(~matrix.copies)).size > len(said):
        figure = main_figure(study, study.y[matrix.owners[windows]], held.rows[windows])
        result["per_window"] = {"n": len(windows), headline(study): figure}
    if study.levels:
        counts = metrics.confusion(study.y, said, len(study.levels))
        each = {"n": counts.sum(axis=1), **metrics.per_level_metrics(counts)}
        result["confusion"] = counts
        result["per_level"] = [
            {"level": level} | {name: values[code] for name, values in each.items()}
            for code, level in enumerate(study.levels)
        ]
    return result


def baselines(study: Study, protocol: Protocol) -> dict[str, dict[str, Any]]:
    """What a model has to beat: knowing nothing about the recording, and knowing only how long it is."""
    duration = Matrix.whole(numbers(study.table, "duration_s")[:, None], ["duration_s"])
    by_duration = hold_out(study, duration, Recipe("logistic" if study.levels else "linear"), protocol).recordings
    if study.levels:
        counts = np.bincount(study.y.astype(int))
        blind = {"commonest": {"level": study.levels[counts.argmax()], "accuracy": counts.max() / counts.sum()}}
    else:
        nothing = Matrix.whole(np.zeros((len(study.y), 1)), ["nothing"])
        errors = metrics.score_metrics(study.y, hold_out(study, nothing, Recipe("linear"), protocol).recordings)
        blind = {"mean": {name: errors[name] for name in ("r2", "rmse", "mae")}}
    return {**blind, "duration": figures(study, by_duration)}
