"""`ratings fit`: compare models of a rating by cross-validation, then fit, describe and save the best."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from phonoflu.evaluation.methods.fitting import SELECTORS, Recipe
from phonoflu.evaluation.metrics import varies
from phonoflu.evaluation.predictor import Predictor
from phonoflu.evaluation.splits import FOLDS, check_protocol, splits
from phonoflu.evaluation.uncertainty import prediction_margin
from phonoflu.ratings import diagnostics, experiment, regression
from phonoflu.ratings.candidates import Candidate, Features, build_candidates, settle_task
from phonoflu.ratings.dataset import RECORDING, Dataset, Target, load_dataset
from phonoflu.ratings.experiment import HeldOut, Protocol
from phonoflu.ratings.features.extraction import Progress
from phonoflu.ratings.model import RatingModel, check_destination, fitted_under
from phonoflu.ratings.outputs import results_folder, write_results
from phonoflu.support.errors import UsageError
from phonoflu.support.lists import as_list, split_commas
from phonoflu.support.plain import plain

FORMAT = 1
FEW_GROUPS = 10


@dataclass(frozen=True)
class _Trial:
    candidate: Candidate
    held: dict[str, HeldOut]
    figures: dict[str, dict[str, Any]]


def fit_ratings(
    out: str | Path,
    target: str | Target,
    *,
    features: str | Features = "measures",
    method: str | Sequence[str] = (),
    group: str | None = None,
    protocol: str = "grouped",
    search: bool = False,
    keep: int = 0,
    select: str = SELECTORS[0],
    folds: int = FOLDS,
    seed: int = 0,
    save: str | Path | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Model a rating from an output folder's recordings, and return what `--json` prints.

    Several methods, feature sets or window lengths are compared, and the best on held-out groups is saved, with its
    tables and plots, under OUT/ratings/. `search`, `keep` and `select` are those of `Recipe`.
    """
    check_protocol(protocol)
    if folds < 2 or seed < 0:
        raise UsageError("There must be at least 2 folds, and the seed must not be negative.")
    if save:
        check_destination(Path(save))
    target = Target(target) if isinstance(target, str) else target
    features = Features(split_commas(features)) if isinstance(features, str) else features
    recipe = Recipe("linear", search, keep, select, tuple(target.cutoffs))
    dataset, recipes = settle_task(
        load_dataset(out, target, group), target, [replace(recipe, method=m) for m in as_list(method)]
    )
    protocols = [Protocol(name, folds, seed) for name in dict.fromkeys(("grouped", protocol))]
    if protocol == "random" and len(np.unique(dataset.groups)) == 1:
        dataset, protocols = dataset.noting(f"There is one {dataset.group}, so no grouped figure."), protocols[1:]
    protocols[0].assign(dataset)  # fail before the features are extracted
    dataset, candidates = build_candidates(dataset, features, recipes, recipe, jobs, progress)
    if not varies(dataset.y):
        raise UsageError(f"Every recording has the same {dataset.target}, so there is nothing to predict.")

    trials = [_try(dataset, candidate, protocols, keep=len(candidates) == 1) for candidate in candidates]
    honest, name = protocols[0], experiment.headline(dataset)
    best = max(trials, key=lambda trial: np.nan_to_num(trial.figures[honest.name][name], nan=-math.inf))
    matrix, recipe = best.candidate.matrix, best.candidate.recipe
    held = best.held[honest.name]
    held = held if held.fitted else experiment.hold_out(dataset, matrix, recipe, honest, keep=True)
    predictor = experiment.fit_rows(dataset, matrix, recipe, honest.groups(dataset), slice(None))
    originals = ~matrix.copies
    fitted = experiment.pool(dataset, predictor(matrix.x[originals]), matrix.owners[originals])
    margin = math.nan if dataset.levels else prediction_margin(dataset.y - held.recordings)

    summary = {
        "format": FORMAT,
        "target": dataset.target,
        "task": "levels" if dataset.levels else "scores",
        "levels": dataset.levels,
        **best.candidate.description,
        "protocol": protocol,
        "group": dataset.group,
        "n": len(dataset.y),
        "n_groups": len(np.unique(dataset.groups)),
        **best.figures[protocol],
        **best.figures,
        "in_sample": experiment.figures(dataset, fitted),
        "baselines": experiment.baselines(dataset, protocols[-1]),
        "prediction_margin": margin,
        "comparison": [trial.candidate.description | trial.figures for trial in trials] if len(trials) > 1 else [],
        **_describe(dataset, best.candidate, honest, held),
        "severity": dataset.panel.severities() if dataset.panel and dataset.ordered else [],
        "adjusted": bool(dataset.panel and dataset.panel.adjusted),
        "left_out": dict(dataset.left_out),
    }
    if len(trials) > 1:
        summary["after_choosing"] = _after_choosing(dataset, [trial.held[honest.name] for trial in trials])
    folder = results_folder(dataset, best.candidate)
    model = Path(save) if save else folder.with_name(f"{folder.name}.model")
    summary = plain(summary | {"notes": [*dataset.notes, *_cautions(dataset, summary)], "model": str(model)})
    record = {key: summary[key] for key in ("method", "n", "n_groups", "group")} | {name: summary[honest.name][name]}
    _as_model(dataset, best.candidate, predictor, margin, record).save(model)
    write_results(folder, dataset, summary, best.held, fitted)
    return summary | {"folder": str(folder)}


def _try(dataset: Dataset, candidate: Candidate, protocols: Sequence[Protocol], *, keep: bool) -> _Trial:
    matrix, figures = candidate.matrix, {}
    held: dict[str, HeldOut] = {}
    for each in protocols:
        held[each.name] = experiment.hold_out(dataset, matrix, candidate.recipe, each, keep=keep and not held)
        figures[each.name] = experiment.held_out_figures(dataset, matrix, held[each.name], each)
    return _Trial(candidate, held, figures)


def _describe(dataset: Dataset, candidate: Candidate, protocol: Protocol, held: HeldOut) -> dict[str, Any]:
    matrix, recipe = candidate.matrix, candidate.recipe
    y, originals = dataset.y[matrix.owners], ~matrix.copies
    found: dict[str, Any] = {
        "learning_curve": diagnostics.learning_curve(dataset, matrix, recipe, protocol, held),
        "importances": diagnostics.importances(dataset, matrix, held, protocol.seed),
    }
    groups = protocol.groups(dataset)[matrix.owners]
    if dataset.ordered and len(matrix.names) <= diagnostics.MAX_SHUFFLED_COLUMNS:
        found["correlations"] = regression.correlations(
            matrix.x[originals], y[originals], groups[originals], matrix.names
        )
    if recipe.method in regression.REPORTED_METHODS:
        found["regression"] = regression.describe_regression(matrix.x, y, groups, matrix.names, recipe)
    if dataset.speakers is not None and not dataset.levels:
        found["recordings_curve"] = diagnostics.recordings_curve(dataset.y, held.recordings, dataset.speakers)
    return found


def _as_model(
    dataset: Dataset, candidate: Candidate, predictor: Predictor, margin: float, record: dict[str, Any]
) -> RatingModel:
    features, folder = candidate.features, dataset.folder
    return RatingModel(
        target=dataset.target,
        levels=list(dataset.levels),
        feature_set=features.name,
        version=features.version,
        mfccs=candidate.asked.mfccs,
        measures=list(features.measures),
        columns=list(candidate.columns),
        window=candidate.cutting.window,
        **fitted_under(features, folder.setup, folder.run["stages"], candidate.asked.annotation == "automatic"),
        margin=None if dataset.levels else margin,
        rated=[float(dataset.y.min()), float(dataset.y.max())],
        record=record | {"versions": folder.versions},
        predictor=predictor,
    )


def _after_choosing(dataset: Dataset, trials: Sequence[HeldOut]) -> float:
    """The best of several figures flatters. Here each fold is predicted by the model that did best on the others."""
    predicted = np.empty(len(dataset.y))
    for others, own in splits(trials[0].folds):
        scores = [experiment.main_figure(dataset, dataset.y[others], trial.recordings[others]) for trial in trials]
        predicted[own] = trials[int(np.nan_to_num(scores, nan=-math.inf).argmax())].recordings[own]
    return experiment.main_figure(dataset, dataset.y, predicted)


def _cautions(dataset: Dataset, summary: dict[str, Any]) -> list[str]:
    cautions = {
        "Each recording is its own group, as no speaker column was found or used. If a speaker has several "
        "recordings, these figures are too high for new speakers: add a column 'speaker', or use --group.": (
            dataset.group == RECORDING
        ),
        "The random split tests on voices and rooms that the model has heard. Expect the grouped figure for new "
        "speakers.": summary["protocol"] == "random" and "grouped" in summary and dataset.group != RECORDING,
        f"With only {summary['n_groups']} groups, the cross-validated figures are rough.": (
            summary["n_groups"] < FEW_GROUPS
        ),
        "A negative cross-validated r means that the model predicts nothing, not the opposite: holding out a high "
        "scorer lowers the mean of the rest.": (summary.get("r") or 0) < 0,
        "No predictor entered the model, so it gives every recording the mean rating.": (
            "regression" in summary and not summary["regression"]["predictors"]
        ),
    }
    lonely = [
        level for code, level in enumerate(dataset.levels) if len(np.unique(dataset.groups[dataset.y == code])) == 1
    ]
    cautions[f"Only one group has the level {' or '.join(lonely)}, which cannot be learnt while it is held out."] = (
        bool(lonely)
    )
    return [caution for caution, applies in cautions.items() if applies]
