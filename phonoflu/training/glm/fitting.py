"""The paper's statistics (its Figure 2): outliers, repeated cross-validation, backward elimination, the cut-point."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from phonoflu.agreement.syllables import roc_curve
from phonoflu.evaluation.splits import FOLDS, assign_folds, splits
from phonoflu.support.errors import UsageError

EXPECTED_SIGNS = {  # a filled pause is long, low, steady, back and unrounded, and close to the speaker's usual vowel
    "sqrt(dur)": 1,
    "durz": 1,
    "F0z": -1,
    "sqrt(sdF0)": -1,
    "F2-F1": -1,
    "F3": 1,
    **{f"sqrt({kind}F{number})": -1 for kind in ("sd", "d") for number in (1, 2, 3)},
}
TERMS = tuple(EXPECTED_SIGNS)
OUTLIER_SD = 5.0
"""The paper gives no rule; it lost 0.1% to 0.5% of its syllables."""
TEST_SHARE = 0.3
REPEATS = 10
ALPHA = 0.01


class Fit(NamedTuple):
    """A logistic model, whose `coefficients` and `z` begin with the intercept's. `deltas` are its held-out errors."""

    terms: tuple[str, ...]
    coefficients: np.ndarray
    z: np.ndarray
    deltas: np.ndarray


def usable(values: np.ndarray) -> np.ndarray:
    """Which syllables (rows, with a column for each of `TERMS`) have all their values, and none that is extreme."""
    complete = np.isfinite(values).all(axis=1)
    if not complete.any():
        return complete
    distance = np.abs(values - values[complete].mean(axis=0))
    return (distance <= OUTLIER_SD * values[complete].std(axis=0)).all(axis=1)


def held_out(groups: np.ndarray, truth: np.ndarray, seed: int) -> np.ndarray:
    """Which syllables form the test set: those of 30% of the groups."""
    folds = assign_folds(groups, truth, FOLDS, seed)
    return folds < round(TEST_SHARE * (folds.max() + 1))


def eliminate(values: np.ndarray, truth: np.ndarray, groups: np.ndarray, seed: int) -> tuple[Fit, list[dict[str, Any]]]:
    """The most parsimonious model, and a record of each step towards it.

    A term goes if its sign contradicts theory, or if the model with it is not significantly better in cross-validation.
    """
    repeats = [assign_folds(groups, truth, FOLDS, seed + repeat) for repeat in range(1, REPEATS + 1)]

    def without(term: str) -> Fit:
        return _cross_validate(values, truth, repeats, [other for other in model.terms if other != term])

    model = _cross_validate(values, truth, repeats, TERMS)
    steps: list[dict[str, Any]] = [{"removed": None, "reason": "full model", "p": None, "delta": model.deltas.mean()}]
    while True:
        support = {term: z * EXPECTED_SIGNS[term] for term, z in zip(model.terms, model.z[1:], strict=True)}
        if len(support) == 1:
            if min(support.values()) <= 0:
                raise UsageError("No feature tells these filled pauses from other syllables. Check the reference tier.")
            return model, steps
        for term in sorted(support, key=support.__getitem__):
            simpler = without(term)
            p = _p_better(model.deltas, simpler.deltas)
            if support[term] < 0 or p >= ALPHA:
                reason = "unexpected sign" if support[term] < 0 else "no significant gain"
                steps.append({"removed": term, "reason": reason, "p": p, "delta": simpler.deltas.mean()})
                model = simpler
                break
        else:
            return model, steps


def _cross_validate(values: np.ndarray, truth: np.ndarray, repeats: Sequence[np.ndarray], terms: Sequence[str]) -> Fit:
    design = np.column_stack([np.ones(len(values)), values[:, [TERMS.index(term) for term in terms]]])
    whole = _logistic(design, truth, None)
    deltas = []
    for folds in repeats:
        predicted = np.empty(len(truth))
        for train, test in splits(folds):
            predicted[test] = _logistic(design[train], truth[train], whole.params).predict(design[test])
        deltas.append(np.mean((predicted - truth) ** 2))
    return Fit(tuple(terms), whole.params, whole.tvalues, np.array(deltas))


def _logistic(design: np.ndarray, truth: np.ndarray, start: np.ndarray | None) -> Any:
    """The binomial GLM. `Logit` gives the same fit as `GLM`, several times faster, and there are some 2,000 to do."""
    from statsmodels.discrete.discrete_model import Logit

    try:
        with warnings.catch_warnings(action="ignore"):  # a fold may separate perfectly; the whole set may not
            fit = Logit(truth, design, check_rank=False).fit(start, disp=False, skip_hessian=True)
        if start is not None or fit.mle_retvals["converged"]:
            return fit
    except np.linalg.LinAlgError:
        pass
    raise UsageError(
        "The model cannot be fitted: the features separate these filled pauses perfectly, or do not vary. "
        "Add recordings, from more speakers."
    )


def _p_better(deltas: np.ndarray, simpler: np.ndarray) -> float:
    """The independent t-test's p for a lower error than the simpler model's; 1 if the error is not lower."""
    from statsmodels.stats.weightstats import ttest_ind

    if deltas.mean() >= simpler.mean():
        return 1.0
    with np.errstate(divide="ignore"):  # with ten groups or fewer, every repeat has the same folds
        return float(ttest_ind(deltas, simpler)[1])


def cut_point(truth: np.ndarray, scores: np.ndarray) -> float:
    """The cut with the highest sum of sensitivity and specificity, midway between two syllables' scores."""
    roc = roc_curve(truth, scores)
    best = int(np.argmax(roc.true_positive_rate - roc.false_positive_rate))
    return float(roc.thresholds[best : best + 2].mean())
