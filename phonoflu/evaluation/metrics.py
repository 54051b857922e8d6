"""How well predictions match the truth. That always comes first, and what is undefined is NaN."""

import math
from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Statistics: TypeAlias = Callable[[np.ndarray], Mapping[str, np.ndarray]]
"""From sums (one along the first axis for each column of counts) to named values."""


def pearson(a: ArrayLike, b: ArrayLike) -> float:
    a, b = np.asarray(a, float), np.asarray(b, float)
    if len(a) < 3 or not (varies(a) and varies(b)):
        return math.nan
    a, b = a - a.mean(), b - b.mean()
    return float(np.clip(a @ b / math.sqrt((a @ a) * (b @ b)), -1, 1))


def spearman(a: ArrayLike, b: ArrayLike) -> float:
    from scipy.stats import rankdata

    return pearson(rankdata(a), rankdata(b))


def varies(values: np.ndarray) -> np.ndarray:
    """Whether the values (of each column) differ by more than rounding."""
    return np.ptp(values, axis=0) > 1e-12 * np.abs(values).max(axis=0)


def correlation_p(r: float, n: int) -> float:
    """The two-sided p-value of a correlation among `n` independent pairs."""
    from scipy.special import betainc

    return float(betainc((n - 2) / 2, 0.5, 1 - r * r))


def normality(values: np.ndarray) -> dict[str, float]:
    """The Kolmogorov-Smirnov test with Lilliefors's correction: the distance `ks`, and `ks_p` (at least 0.001)."""
    from statsmodels.stats.diagnostic import lilliefors

    distance, p = lilliefors(values) if len(values) >= 4 and varies(values) else (math.nan, math.nan)
    return {"ks": float(distance), "ks_p": float(p)}


def score_metrics(truth: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """Pearson's `r`, Spearman's `rho`, `r2` (1 less the squared error over the variance), `rmse` and `mae`."""
    from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

    return {
        "r": pearson(truth, predicted),
        "rho": spearman(truth, predicted),
        "r2": float(r2_score(truth, predicted)) if varies(np.asarray(truth, float)) else math.nan,
        "rmse": float(root_mean_squared_error(truth, predicted)),
        "mae": float(mean_absolute_error(truth, predicted)),
    }


def accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Called for each resample, where scikit-learn's checks would cost many times the comparison."""
    return float(np.mean(np.asarray(truth) == np.asarray(predicted)))


def confusion(truth: ArrayLike, predicted: ArrayLike, levels: int) -> np.ndarray:
    """Counts, with a row for each true level code and a column for each predicted one."""
    from sklearn.metrics import confusion_matrix

    return confusion_matrix(truth, predicted, labels=range(levels))


def per_level_metrics(truth: ArrayLike, predicted: ArrayLike, levels: ArrayLike) -> dict[str, np.ndarray]:
    """`precision`, `recall`, `specificity` and `f1` of each of the `levels` against the rest."""
    from sklearn.metrics import multilabel_confusion_matrix

    rejections, false_alarms, misses, hits = (
        multilabel_confusion_matrix(truth, predicted, labels=levels).reshape(-1, 4).T
    )
    with np.errstate(invalid="ignore"):
        precision, recall, f1 = event_statistics(np.array([hits, misses, false_alarms])).values()
        specificity = rejections / (rejections + false_alarms)
    return {"precision": precision, "recall": recall, "specificity": specificity, "f1": f1}


def level_metrics(truth: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """`accuracy`, and `per_level_metrics` averaged over the true levels. One never predicted has precision 0."""
    each = per_level_metrics(truth, predicted, np.unique(truth))
    return {"accuracy": accuracy(truth, predicted), **{name: float(np.nan_to_num(each[name]).mean()) for name in each}}


def pooled(counts: np.ndarray, statistics: Statistics) -> dict[str, float]:
    """The statistics of all recordings together; NaN where one is undefined."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return {name: float(value) for name, value in statistics(counts.sum(axis=0, dtype=float)).items()}


def event_statistics(sums: np.ndarray) -> dict[str, np.ndarray]:
    """Precision, recall and F1, of sums of hits, misses and false alarms."""
    hits, misses, false_alarms = sums
    return {
        "precision": hits / (hits + false_alarms),
        "recall": hits / (hits + misses),
        "f1": 2 * hits / (2 * hits + misses + false_alarms),
    }
