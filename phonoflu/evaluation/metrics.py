"""How well predictions match ratings. The truth always comes first, and what is undefined is NaN."""

import math

import numpy as np
from numpy.typing import ArrayLike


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
    truth, predicted = np.asarray(truth, float), np.asarray(predicted, float)
    squared = float(np.mean((truth - predicted) ** 2))
    return {
        "r": pearson(truth, predicted),
        "rho": spearman(truth, predicted),
        "r2": float(1 - squared / truth.var()) if varies(truth) else math.nan,
        "rmse": math.sqrt(squared),
        "mae": float(np.mean(np.abs(truth - predicted))),
    }


def accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    return float(np.mean(np.asarray(truth) == np.asarray(predicted)))


def confusion(truth: ArrayLike, predicted: ArrayLike, levels: int) -> np.ndarray:
    """Counts, with a row for each true level code and a column for each predicted one."""
    cells = np.asarray(truth, int) * levels + np.asarray(predicted, int)
    return np.bincount(cells, minlength=levels**2).reshape(levels, levels)


def per_level_metrics(counts: np.ndarray) -> dict[str, np.ndarray]:
    """`precision`, `recall`, `specificity` and `f1` of each level against the rest, from a `confusion`."""
    hits, true, said, total = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0), counts.sum()
    with np.errstate(invalid="ignore"):
        return {
            "precision": hits / said,
            "recall": hits / true,
            "specificity": (total - true - said + hits) / (total - true),
            "f1": 2 * hits / (true + said),
        }


def level_metrics(truth: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """`accuracy`, and `per_level_metrics` averaged over the true levels. One never predicted has precision 0."""
    counts = confusion(truth, predicted, int(max(np.max(truth), np.max(predicted))) + 1)
    present = counts.any(axis=1)
    means = {name: float(np.nan_to_num(each[present]).mean()) for name, each in per_level_metrics(counts).items()}
    return {"accuracy": accuracy(truth, predicted), **means}
