"""How well raters agree, and how their combined ratings are distributed (Fontan et al. 2018, Tables 1 and 2)."""

import math
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phonoflu.corpus.tables import write_frame
from phonoflu.evaluation.metrics import correlation_p, normality, spearman
from phonoflu.evaluation.uncertainty import bootstrap_interval
from phonoflu.ratings.listeners.layouts import SUMMARIES, UNNAMED, Ratings, read_ratings
from phonoflu.ratings.listeners.scales import combine, parse_ratings
from phonoflu.support.errors import UsageError
from phonoflu.support.plain import plain

MIN_SHARED = 3
_RESAMPLES = 400


def rater_reliability(
    ratings: str | Path,
    *,
    target: str | None = None,
    raters: Sequence[str] = (),
    levels: Sequence[str] = (),
    aggregate: str = "mean",
    standardise: bool = False,
    save: str | Path | None = None,
) -> dict[str, Any]:
    """The raters' agreement on each dimension of a ratings file, or on `target` alone.

    `save` writes a table of each recording's combined ratings.
    """
    read = read_ratings(ratings, target, raters)
    if save and Path(save).exists() and Path(save).samefile(ratings):
        raise UsageError(f"Saving to {save} would overwrite the ratings. Choose another name.")
    summary = read.cells["item"].str.fullmatch(SUMMARIES)
    dimensions, combined = [], {}
    for name, cells in read.cells[~summary].groupby("dimension", sort=False):
        values = _scores(Ratings(read.table, cells, read.by_speaker), levels)
        combined[name] = combine(values, cells["item"], cells["rater"], aggregate, standardise=standardise)
        matrix = values.groupby([cells["item"], cells["rater"]]).mean().dropna().unstack()
        if standardise:
            matrix = (matrix - matrix.mean()) / matrix.std().where(lambda spread: spread > 0, 1)
        dimensions.append({"dimension": name, **_agreement(matrix), "distribution": _distribution(combined[name])})
    if save:
        write_frame(
            Path(save), pd.DataFrame(combined).rename_axis("speaker" if read.by_speaker else "id").reset_index()
        )
    left_out = {"a summary row": list(read.cells["item"][summary].unique())} if summary.any() else {}
    notes = [
        f"{one['dimension']} has one rater, so there is no agreement to measure."
        if len(one["raters"]) == 1
        else f"These columns were taken as raters: {', '.join(one['raters'])}. Choose others with --rater."
        for one in dimensions
        if len(one["raters"]) == 1 or (one["dimension"] == UNNAMED and set(one["raters"]) <= set(read.table.columns))
    ]
    return plain({"aggregate": aggregate, "dimensions": dimensions, "left_out": left_out, "notes": notes})


def _scores(ratings: Ratings, levels: Sequence[str]) -> pd.Series:
    parsed = parse_ratings(ratings.cells["text"], ratings.place, levels)
    if np.isnan(parsed.values).all():
        raise UsageError(f"{ratings.table.path} holds no ratings of {ratings.cells['dimension'].iloc[0]}.")
    if not parsed.ordered:
        raise UsageError(f"List the levels from lowest to highest, such as --levels {','.join(parsed.levels)}.")
    return pd.Series(parsed.values + bool(parsed.levels), ratings.cells.index)


def _agreement(matrix: pd.DataFrame) -> dict[str, Any]:
    scores = matrix.to_numpy(float)
    pairs = []
    for (a, first), (b, second) in combinations(zip(matrix.columns, scores.T, strict=True), 2):
        both = ~np.isnan(first + second)
        if (count := int(both.sum())) >= MIN_SHARED:
            rho = spearman(first[both], second[both])
            pairs.append({"raters": [a, b], "n": count, "rho": rho, "p": correlation_p(rho, count)})
    icc = intraclass_correlations(scores)
    interval = bootstrap_interval(
        lambda rows: intraclass_correlations(scores[rows])["ICC(2,k)"], np.arange(len(scores)), _RESAMPLES
    )
    return {
        "n": len(scores),
        "raters": list(matrix.columns),
        "gaps": int(np.isnan(scores).sum()),
        "alpha": icc["ICC(3,k)"],
        "icc": icc,
        "icc_2k_interval": interval,
        "pairs": pairs,
    }


def intraclass_correlations(scores: np.ndarray) -> dict[str, float]:
    """Shrout and Fleiss's six coefficients, for items x raters with NaN for gaps. ICC(3,k) is Cronbach's alpha.

    Variance components come from fitting constants (Henderson's method 3), which without gaps is the usual
    analysis of variance. With gaps, k is the harmonic mean of the number of raters of an item.
    """
    scores = scores[:, ~np.isnan(scores).all(axis=0)]
    rated, values = (~np.isnan(scores)).astype(float), np.nan_to_num(scores - np.nanmean(scores))
    (items, raters), total = scores.shape, rated.sum()
    per_item, per_rater = rated.sum(axis=1), rated.sum(axis=0)
    within_items = (values - (values.sum(axis=1) / per_item)[:, None]) * rated
    within_raters = (values - values.sum(axis=0) / per_rater) * rated
    sums = within_items.sum(axis=0)
    biases, _, rank, _ = np.linalg.lstsq(np.diag(per_rater) - rated.T @ (rated / per_item[:, None]), sums, rcond=1e-10)
    with np.errstate(all="ignore"):
        inside, by_raters = (within_items**2).sum(), biases @ sums
        by_items = (within_raters**2).sum() - (inside - by_raters)
        error = (inside - by_raters) / (total - items - rank) if total > items + rank else np.float64(math.nan)
        item = (by_items - (items + rank - raters) * error) / (total - raters)
        rater = (by_raters - rank * error) / (total - items)
        noise = inside / (total - items)
        spread = ((values**2).sum() - inside - (items - 1) * noise) / (total - per_item @ per_item / total)
        models = {"1": (spread, noise), "2": (item, rater + error), "3": (item, error)}
        sizes = {"1": 1, "k": items / (1 / per_item).sum()}
        return {
            f"ICC({model},{name})": float(signal / (signal + rest / size))
            for name, size in sizes.items()
            for model, (signal, rest) in models.items()
        }


def _distribution(scores: pd.Series) -> dict[str, float]:
    described = {name: float(scores.agg(name)) for name in ("min", "max", "mean", "median")}
    return {**described, "sd": float(scores.std()), **normality(scores.to_numpy())}
