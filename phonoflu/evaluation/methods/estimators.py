"""The scikit-learn methods, with Wu & Hu's settings where the paper gives them, and the grids that can be searched."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn import ensemble, linear_model, naive_bayes, neighbors, neural_network, svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import ParameterGrid

from phonoflu.evaluation.freezing import freeze
from phonoflu.evaluation.predictor import Predictor, step
from phonoflu.evaluation.splits import assign_folds, cross_predict

TREES = 100
NEIGHBOURS = 3
GAMMA, GAMMA_COLUMNS, MIN_COLUMNS = 0.05, 34, 10
"""The paper's RBF gamma is for its 34 features. It is scaled to other numbers of them, from 10 up."""
SEARCH_FOLDS = 3
_PENALTIES = (0.01, 0.1, 1, 10, 100)


@dataclass(frozen=True)
class Estimator:
    """A `Fit`. `build(x, **setting)` makes the estimator; `grid` lists the settings that a search tries."""

    build: Callable[..., Any]
    levels: bool
    grid: Mapping[str, Sequence[object]] = field(default_factory=dict)

    def __call__(self, x: np.ndarray, y: np.ndarray, _groups: np.ndarray, **setting: object) -> Predictor:
        if not np.ptp(y):
            return constant(y, self.levels)
        centre, spread = (0, 1) if self.levels else (y.mean(), y.std())  # so that settings suit any rating scale
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", "The number of unique classes")
            warnings.filterwarnings("ignore", "'C' was deprecated")  # its successor needs scikit-learn 1.10
            fitted = freeze(self.build(x, **setting).fit(x, y if self.levels else (y - centre) / spread))
        return (
            fitted if self.levels else step("chain", fitted, step("scale", centre=-centre / spread, spread=1 / spread))
        )

    def search(self, x: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Predictor:
        """Fit with the grid's best setting on held-out groups. With one group, there is nothing to hold out."""
        if len(np.unique(groups)) < 2:
            return self(x, y, groups)
        folds = assign_folds(groups, y, SEARCH_FOLDS)

        def loss(setting: dict[str, object]) -> float:
            said = cross_predict(lambda train, test: self(x[train], y[train], groups[train], **setting)(x[test]), folds)
            return float(np.mean(said != y if self.levels else (said - y) ** 2))

        return self(x, y, groups, **min(ParameterGrid(dict(self.grid)), key=loss))


def constant(y: np.ndarray, levels: bool) -> Predictor:
    """Always the mean score, or the commonest level."""
    nothing = step("columns", kept=np.zeros(0, int))
    if levels:
        counts = step("linear", weights=np.zeros((0, y.max() + 1)), bias=np.bincount(y))
        return step("chain", nothing, counts, step("best", levels=np.arange(y.max() + 1)))
    return step("chain", nothing, step("linear", weights=np.zeros(0), bias=y.mean()))


def _gamma(x: np.ndarray, factor: float) -> float:
    return factor * GAMMA * GAMMA_COLUMNS / max(x.shape[1], MIN_COLUMNS)


def _ridge(x: np.ndarray, penalty: float = 1) -> Any:
    """A penalty of 1 for each feature expects them to explain half of the variance together."""
    return linear_model.Ridge(penalty * x.shape[1])


def _svm(x: np.ndarray, cost: float = 3, narrow: float = 1) -> Any:
    return svm.SVC(C=cost, gamma=_gamma(x, narrow))


def _svr(x: np.ndarray, cost: float = 1, narrow: float = 1) -> Any:
    return svm.SVR(C=cost, gamma=_gamma(x, narrow))


def _forest(_: np.ndarray, **setting: object) -> Any:
    return ensemble.RandomForestClassifier(TREES, criterion="entropy", random_state=0, **setting)


def _forest_regression(_: np.ndarray, **setting: object) -> Any:
    return ensemble.RandomForestRegressor(TREES, max_features=1 / 3, random_state=0, **setting)


_KERNEL_GRID = {"cost": (0.3, 1, 3, 30), "narrow": (0.1, 0.3, 1, 3)}
_FOREST_GRID = {"min_samples_leaf": (1, 3, 10), "max_depth": (None, 6)}

REGRESSORS = {
    "ridge": Estimator(_ridge, False, {"penalty": _PENALTIES}),
    "lasso": Estimator(lambda x, alpha=0.01: linear_model.Lasso(alpha), False, {"alpha": (0.001, 0.01, 0.03, 0.1)}),
    "svr": Estimator(_svr, False, _KERNEL_GRID),
    "rfr": Estimator(_forest_regression, False, _FOREST_GRID),
}
CLASSIFIERS = {
    "svm": Estimator(_svm, True, _KERNEL_GRID),
    "forest": Estimator(_forest, True, _FOREST_GRID),
    "knn": Estimator(
        lambda x, k=NEIGHBOURS: neighbors.KNeighborsClassifier(min(k, len(x))), True, {"k": (1, 3, 5, 9, 15, 25)}
    ),
    "bayes": Estimator(lambda x: naive_bayes.GaussianNB(var_smoothing=1e-6), True),
    "mlp": Estimator(
        lambda x, alpha=1e-4: neural_network.MLPClassifier(alpha=alpha, random_state=0), True, {"alpha": (1e-4, 0.1, 3)}
    ),
    "logistic": Estimator(
        lambda x, alpha=1: linear_model.LogisticRegression(C=1 / alpha, max_iter=300), True, {"alpha": _PENALTIES}
    ),
}
