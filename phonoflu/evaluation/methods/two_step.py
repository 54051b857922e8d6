"""The default methods of the feature set `encoder`, whose first columns are the encoder's mean frame."""

import numpy as np

from phonoflu.evaluation.methods.base import Fit
from phonoflu.evaluation.methods.estimators import REGRESSORS
from phonoflu.evaluation.methods.ordinal import ordinal
from phonoflu.evaluation.predictor import Predictor, step
from phonoflu.networks.encoder import WHISPER_TINY

MEANS = WHISPER_TINY.width


def fit_two_step(x: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Predictor:
    """A ridge on the few columns after the encoder's means, and then one on those means for what it leaves.

    The means also tell voices and rooms apart, which in a small study fits the ratings better than anything true does.
    In second place, and with a penalty chosen on held-out groups, they add only what holds for new speakers.
    """
    parts, left = [], y.astype(float)
    for kept in filter(len, np.split(np.arange(x.shape[1]), [MEANS])[::-1]):
        parts.append(step("chain", step("columns", kept=kept), REGRESSORS["ridge"].search(x[:, kept], left, groups)))
        left = left - parts[-1](x)
    return step("chain", step("mean", *parts), step("scale", centre=0, spread=1 / len(parts)))


SCORE_METHODS: dict[str, Fit] = {"two-step": fit_two_step}
LEVEL_METHODS: dict[str, Fit] = {"two-step-ordinal": ordinal(fit_two_step)}
