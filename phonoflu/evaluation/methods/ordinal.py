"""Ordered levels by regression."""

import numpy as np

from phonoflu.evaluation.methods.base import Fit
from phonoflu.evaluation.predictor import Predictor, step


def ordinal(regress: Fit) -> Fit:
    """A classifier that regresses on the levels' ranks, and cuts so that each level keeps its share of the rows."""

    def fit(x: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Predictor:
        score, shares = regress(x, y, groups), np.bincount(y).cumsum()[:-1] / len(y)
        return step("chain", score, step("cut", cuts=np.where(shares > 0, np.quantile(score(x), shares), -np.inf)))

    return fit
