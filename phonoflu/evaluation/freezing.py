"""From fitted scikit-learn estimators to `Predictor`s that predict the same. Classes must be whole numbers."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from phonoflu.evaluation.predictor import Predictor, step


def freeze(estimator: Any) -> Predictor:
    """Freeze an estimator, or a pipeline of them. Kernels must be RBF, and activations ReLU."""
    return _FREEZERS[type(estimator).__name__](estimator)


def _classifier(model: Any, *scores: Predictor) -> Predictor:
    return step("chain", *scores, step("best", levels=model.classes_.astype(int)))


def _linear(model: Any) -> Predictor:
    return step("linear", weights=model.coef_.T, bias=model.intercept_)


def _two_sided(weights: np.ndarray, bias: np.ndarray) -> Predictor:
    """A column of scores for each class, where a binary classifier has only the second class's."""
    if weights.shape[1] == 1:
        weights, bias = np.hstack([-weights, weights]), np.hstack([-bias, bias])
    return step("linear", weights=weights, bias=bias)


def _kernel(model: Any) -> Predictor:
    return step("rbf", points=model.support_vectors_, gamma=model._gamma)  # `gamma` itself may be "scale"


def _svc(model: Any) -> Predictor:
    """One machine for each pair of classes; a positive value is a vote for the pair's first class."""
    count = len(model.classes_)
    owner, pairs = np.repeat(np.arange(count), model.n_support_), list(combinations(range(count), 2))
    weights = np.column_stack(
        [model.dual_coef_[second - 1] * (owner == first) + model.dual_coef_[first] * (owner == second)
         for first, second in pairs]
    )  # fmt: skip
    sign = -1 if count == 2 else 1  # scikit-learn turns a binary machine over
    firsts, seconds = np.eye(count)[np.array(pairs).T]
    machines = step("linear", weights=sign * weights, bias=sign * model.intercept_)
    votes = step("linear", weights=firsts - seconds, bias=seconds.sum(axis=0))
    return _classifier(model, _kernel(model), machines, step("positive"), votes)


def _forest(model: Any, values: Callable[[np.ndarray], np.ndarray]) -> Predictor:
    trees = [member.tree_ for member in model.estimators_]
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    children = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
    return step(
        "forest",
        roots=roots,
        children=np.vstack([pairs + root for pairs, root in zip(children, roots, strict=True)]).astype(np.int32),
        feature=np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32),
        cut=np.concatenate([tree.threshold for tree in trees]),
        values=np.concatenate([values(tree.value) for tree in trees]),
    )


def _neighbours(model: Any) -> Predictor:
    votes = np.eye(len(model.classes_), dtype=np.uint8)[model._y]
    return _classifier(model, step("neighbours", points=model._fit_X, values=votes, k=model.n_neighbors))


def _bayes(model: Any) -> Predictor:
    bias = np.log(model.class_prior_) - 0.5 * np.log(model.var_).sum(axis=1)
    return _classifier(model, step("gaussians", means=model.theta_, variances=model.var_, bias=bias))


def _perceptron(model: Any) -> Predictor:
    *hidden, last = zip(model.coefs_, model.intercepts_, strict=True)
    layers = [part for w, b in hidden for part in (step("linear", weights=w, bias=b), step("relu"))]
    return _classifier(model, *layers, _two_sided(*last))


_FREEZERS: dict[str, Callable[[Any], Predictor]] = {
    "Pipeline": lambda model: step("chain", *(freeze(part) for _, part in model.steps)),
    "StandardScaler": lambda model: step("scale", centre=model.mean_, spread=model.scale_),
    **dict.fromkeys(("LinearRegression", "Ridge", "RidgeCV", "Lasso", "LassoCV"), _linear),
    "LogisticRegression": lambda model: _classifier(model, _two_sided(model.coef_.T, model.intercept_)),
    "SVR": lambda model: step(
        "chain", _kernel(model), step("linear", weights=model.dual_coef_[0], bias=model.intercept_[0])
    ),
    "SVC": _svc,
    "RandomForestRegressor": lambda model: _forest(model, lambda value: value[:, 0, 0]),
    "RandomForestClassifier": lambda model: _classifier(model, _forest(model, lambda value: value[:, 0])),
    "KNeighborsClassifier": _neighbours,
    "GaussianNB": _bayes,
    "MLPClassifier": _perceptron,
}
