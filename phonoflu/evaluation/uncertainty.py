"""Intervals and tests in which the group, not the row, is the unit: one speaker's recordings are not independent."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from phonoflu.evaluation.splits import group_codes

COVERAGE = 0.95
RESAMPLES = 1000
MIN_GROUPS = 5
"""Resampling fewer groups gives intervals that are far too narrow."""


def bootstrap_interval(
    statistic: Callable[[np.ndarray], float], groups: ArrayLike, resamples: int = RESAMPLES, seed: int = 0
) -> tuple[float, float]:
    """The 95% percentile interval of `statistic(row numbers)`, drawing whole groups. NaN with under 5 groups."""
    codes = group_codes(groups)
    count, rows, random = int(codes.max(initial=-1)) + 1, np.arange(len(codes)), np.random.default_rng(seed)
    if count < MIN_GROUPS:
        return math.nan, math.nan
    draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(resamples))
    values = np.array([statistic(np.repeat(rows, times[codes])) for times in draws])
    if np.isnan(values).all():
        return math.nan, math.nan
    low, high = np.nanquantile(values, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2])
    return float(low), float(high)


def chance_p(truth: np.ndarray, predicted: np.ndarray, groups: ArrayLike, *, levels: bool, seed: int = 0) -> float:
    """The one-sided p-value of doing no better than predictions that are unrelated to the truth.

    Each group's gain over chance (in hits for level codes, in covariance for scores) is given a random sign.
    """
    if levels:
        truth, predicted = truth.astype(int), predicted.astype(int)
        size = max(truth.max(), predicted.max()) + 1
        true, said = (np.bincount(codes, minlength=size) / len(codes) for codes in (truth, predicted))
        gains = (truth == predicted) - said[truth] - true[predicted] + true @ said
    else:
        gains = (truth - truth.mean()) * (predicted - predicted.mean())
    by_group, random = np.bincount(group_codes(groups), gains), np.random.default_rng(seed)
    # Turning some signs over does as well as the real result exactly when those groups gained nothing together.
    as_good = sum(by_group @ random.integers(2, size=len(by_group)) <= 1e-9 for _ in range(RESAMPLES - 1))
    return float(as_good + 1) / RESAMPLES


def prediction_margin(errors: np.ndarray) -> float:
    """Half the width of a 95% prediction interval, from held-out errors.

    It is their conformal quantile or, where they are too few to have one, Student's t times their RMS.
    """
    from scipy.stats import t

    count = len(errors)
    if (rank := math.ceil((count + 1) * COVERAGE)) <= count:
        return float(np.sort(np.abs(errors))[rank - 1])
    return float(t.ppf((1 + COVERAGE) / 2, count) * np.sqrt(np.mean(errors**2)))
