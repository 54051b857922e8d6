"""The default method of the `encoder` features."""

import numpy as np
import pytest

from phonoflu.evaluation.methods.fitting import Recipe, fit_predictor
from phonoflu.evaluation.methods.two_step import MEANS
from phonoflu.evaluation.metrics import pearson


def made_up(speakers, rng):
    """The means tell the speakers apart and carry one weak trait; one further column carries another."""
    groups = np.repeat(np.arange(speakers), 10)
    traits = rng.normal(size=(len(groups), 2))
    means = rng.normal(size=(speakers, MEANS))[groups] + 0.3 * traits[:, :1]
    return np.column_stack([means, traits[:, 1]]), traits, groups


@pytest.mark.parametrize("shares", [(1, 0), (0, 1), (1, 1)], ids=["the means", "the measure", "both"])
def test_a_rating_is_predicted_for_new_speakers_wherever_its_cause_lies(shares):
    rng = np.random.default_rng(0)
    (x, traits, groups), (new, new_traits, _) = made_up(20, rng), made_up(20, rng)
    said, truth = fit_predictor(x, 5 + traits @ shares, groups, Recipe("two-step"))(new), 5 + new_traits @ shares
    assert pearson(said, truth) > 0.9
    assert np.abs(said - truth).mean() < 0.4
