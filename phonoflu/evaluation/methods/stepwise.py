"""Stepwise linear regression. Selection works on the matrix of cross-products, so it reads the rows only once."""

import numpy as np

from phonoflu.evaluation.predictor import Predictor, step

P_ENTER, P_REMOVE = 0.05, 0.10
ROWS_PER_PREDICTOR = 5
MIN_TOLERANCE = 1e-4
"""A predictor may not enter if those already in the model leave less than this share of its variance."""


def select_stepwise(x: np.ndarray, y: np.ndarray) -> list[int]:
    """The columns that forward selection with backward removal keeps, by partial F tests, in order of entry."""
    from scipy.special import fdtrc

    swept = np.atleast_2d(np.corrcoef(np.column_stack([x, y]), rowvar=False))
    chosen: list[int] = []
    for _ in range(4 * x.shape[1]):
        residual, spare = max(swept[-1, -1], 1e-12), len(y) - len(chosen) - 1
        # For a column in the model this is the rise in the residual on removing it; for others, the fall on entry.
        change = swept[:-1, -1] ** 2 / np.maximum(np.abs(swept.diagonal()[:-1]), 1e-300)
        weakest = min(chosen, key=change.__getitem__, default=None)
        if weakest is not None and fdtrc(1, spare, change[weakest] * spare / residual) > P_REMOVE:
            chosen.remove(weakest)
            _sweep(swept, weakest)
            continue
        change[swept.diagonal()[:-1] < MIN_TOLERANCE] = 0  # also the model's own columns, whose diagonal is negative
        best = int(change.argmax())
        f = change[best] * (spare - 1) / max(residual - change[best], 1e-12)
        if len(chosen) >= max(1, len(y) // ROWS_PER_PREDICTOR) or not fdtrc(1, spare - 1, f) < P_ENTER:
            break
        chosen.append(best)
        _sweep(swept, best)
    return chosen


def _sweep(matrix: np.ndarray, at: int) -> None:
    """Take a variable into the regression, or out of it if it is in (Dempster's symmetric sweep), in place."""
    pivot, column = matrix[at, at], matrix[at].copy()
    matrix -= np.outer(column, column) / pivot
    matrix[at] = matrix[:, at] = column / abs(pivot)
    matrix[at, at] = -1 / pivot


def least_squares(x: np.ndarray, y: np.ndarray, columns: list[int]) -> Predictor:
    """Ordinary regression on some columns; the others get no weight."""
    solution = np.linalg.lstsq(np.column_stack([np.ones(len(y)), x[:, columns]]), y, rcond=1e-8)[0]
    weights = np.zeros(x.shape[1])
    weights[columns] = solution[1:]
    return step("linear", weights=weights, bias=solution[0])


def fit_stepwise(x: np.ndarray, y: np.ndarray, _groups: np.ndarray) -> Predictor:
    return least_squares(x, y, select_stepwise(x, y))


def fit_linear(x: np.ndarray, y: np.ndarray, _groups: np.ndarray) -> Predictor:
    return least_squares(x, y, list(range(x.shape[1])))
