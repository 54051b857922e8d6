"""The feature set `encoder`, with which users fit a scorer to their own ratings, and its default methods."""

from collections.abc import Iterator, Mapping

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Tier
from phonoflu.ratings.evaluation.predictor import Predictor, step
from phonoflu.ratings.features.base import FeatureSet
from phonoflu.ratings.methods.base import Fit
from phonoflu.ratings.methods.ordinal import ordinal
from phonoflu.ratings.scorer.addon import SCORES, scorer_weights
from phonoflu.ratings.scorer.network import score_steps
from phonoflu.ratings.scorer.steps import CHANNELS, phrases_of, speech_steps

MEANS = CHANNELS
MEASURES = (
    "speech_rate",
    "articulation_rate",
    "mean_length_of_run",
    "phonation_time_ratio",
    "silent_pauses_per_min",
    "mean_silent_pause_s",
    "filled_pause_share_of_phonation",
)


def encoder_features(audio: Audio, tiers: Mapping[str, Tier], settings: Mapping[str, object]) -> np.ndarray:
    """The mean of the encoder's last layer over the speech, and english-l2's scores; NaN without speech."""
    total, count = np.zeros(MEANS), 0

    def tallied() -> Iterator[np.ndarray]:
        nonlocal total, count
        for _, steps in speech_steps(audio, phrases_of(audio, tiers), str(settings.get("encoder.folder", ""))):
            total, count = total + steps[:, -MEANS:].sum(axis=0), count + len(steps)
            yield steps

    scores = score_steps(tallied(), scorer_weights("english-l2"))
    return np.full(MEANS + len(SCORES), np.nan) if scores is None else np.append(total / count, scores)


def fit_two_step(x: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Predictor:
    """A ridge on the few columns after the encoder's means, and then one on those means for what it leaves.

    The means also tell voices and rooms apart, which in a small study fits the ratings better than anything true does.
    In second place, and with a penalty chosen on held-out groups, they add only what holds for new speakers.
    """
    from phonoflu.ratings.methods.estimators import REGRESSORS

    parts, left = [], y.astype(float)
    for kept in filter(len, np.split(np.arange(x.shape[1]), [MEANS])[::-1]):
        parts.append(step("chain", step("columns", kept=kept), REGRESSORS["ridge"].search(x[:, kept], left, groups)))
        left = left - parts[-1](x)
    return step("chain", step("mean", *parts), step("scale", centre=0, spread=1 / len(parts)))


ENCODER = FeatureSet(
    "encoder",
    "two-step",
    "two-step-ordinal",
    MEASURES,
    encoder_features,
    names=(*(f"encoder_{number}" for number in range(1, MEANS + 1)), *SCORES),
    settings=("phrases.",),
    version=2,  # raise it also when english-l2 is retrained
)
SCORE_METHODS: dict[str, Fit] = {"two-step": fit_two_step}
LEVEL_METHODS: dict[str, Fit] = {"two-step-ordinal": ordinal(fit_two_step)}
