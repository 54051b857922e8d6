"""The scorer as an ensemble whose members each leave out some speakers. Their errors on those give the intervals."""

from collections.abc import Sequence

import numpy as np

from phonoflu.ratings.evaluation.splits import assign_folds, splits
from phonoflu.ratings.evaluation.uncertainty import prediction_margin
from phonoflu.ratings.scorer.addon import SCORES
from phonoflu.ratings.scorer.network import TOP, score_steps, standardise
from phonoflu.training.scorer.fitting import Schedule, fit_member
from phonoflu.training.scorer.views import Row

MEMBERS = 10
_UNSCALED = {"centre": np.zeros(1, np.float32), "spread": np.ones(1, np.float32)}


def fit_ensemble(
    speakers: Sequence[Sequence[list[Row]]], targets: np.ndarray, schedule: Schedule, members: int = MEMBERS
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The model's arrays, and each sentence's scores by the member that never heard its speaker (NaN without speech).

    The views' steps are standardised in place.
    """
    sample = np.concatenate([row.steps[::4] for views in speakers for row in views[0]]).astype(np.float32)
    scale = {"centre": sample.mean(axis=0), "spread": sample.std(axis=0)}
    for row in (row for views in speakers for view in views for row in view):
        row.steps[:] = standardise(row.steps, scale)
    levels = [np.mean([targets[row.sentences[0], 0] for row in views[0]]) for views in speakers]
    held_out, fitted = np.full((len(targets), len(SCORES)), np.nan), []
    for seed, (train, test) in enumerate(splits(assign_folds(range(len(speakers)), levels, members))):
        fitted.append(fit_member([speakers[at] for at in train], targets, schedule, seed).arrays())
        alone = {name: array[None] for name, array in fitted[-1].items()} | _UNSCALED
        for row in (row for at in test for row in speakers[at][0]):
            held_out[row.sentences[0]] = score_steps([row.steps], alone)
    arrays = {name: np.stack([member[name] for member in fitted]).astype(np.float16) for name in fitted[0]}
    return arrays | scale, held_out


def fit_margins(said: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The 95% intervals' half-widths at 0 and at 10: a line through the errors' sizes, scaled until it covers them."""
    errors = np.abs(said - truth)
    usual = np.maximum(np.polyval(np.polyfit(said, errors, 1), [0, TOP]), errors.mean() / 4)
    return usual * prediction_margin(errors / np.interp(said, [0, TOP], usual))
