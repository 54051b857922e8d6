"""The scorer as an ensemble whose members each leave out some speakers. Their errors on those give the intervals."""

from collections.abc import Sequence

import numpy as np

from phonoflu.evaluation.splits import assign_folds, splits
from phonoflu.ratings.scorer.head import SCORES, standardise
from phonoflu.ratings.scorer.v1.network import score_steps
from phonoflu.ratings.scorer.v1.steps import CHANNELS
from recipes.scorer_v1.fitting import Schedule, fit_member
from recipes.scorer_v1.views import Row

MEMBERS = 6
RIDGE_PENALTY = 0.002  # as a share of the inputs' sum of squares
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
        heard = [speakers[at] for at in train]
        fitted.append(fit_member(heard, targets, schedule, seed).arrays())
        alone = {name: array[None] for name, array in fitted[-1].items()} | fit_ridge(heard, targets) | _UNSCALED
        for row in (row for at in test for row in speakers[at][0]):
            held_out[row.sentences[0]] = score_steps([row.steps], alone)
    arrays = {name: np.stack([member[name] for member in fitted]).astype(np.float16) for name in fitted[0]}
    return arrays | scale | fit_ridge(speakers, targets), held_out


def fit_ridge(speakers: Sequence[Sequence[list[Row]]], targets: np.ndarray) -> dict[str, np.ndarray]:
    """On the sentences' means in the last layer, which of all layers carries over best between children and adults."""
    from sklearn.linear_model import Ridge

    rows = [row for views in speakers for view in views for row in view]
    pieces = [(row, number) for row in rows for number in np.unique(row.sentences)]
    x = np.array([row.steps[row.sentences == at, -CHANNELS:].mean(axis=0, dtype=np.float32) for row, at in pieces])
    ridge = Ridge(RIDGE_PENALTY * len(x) * x.var(axis=0).sum()).fit(x, targets[[at for _, at in pieces], : len(SCORES)])
    earlier_layers = rows[0].steps.shape[1] - x.shape[1]
    return {"ridge": np.pad(ridge.coef_.T, ((earlier_layers, 0), (0, 0))), "ridge_bias": ridge.intercept_}
