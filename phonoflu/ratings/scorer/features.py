"""The feature set `encoder`, with which users fit a scorer to their own ratings."""

from collections.abc import Mapping

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Tier
from phonoflu.ratings.features.base import FeatureSet
from phonoflu.ratings.methods.base import Fit
from phonoflu.ratings.scorer.steps import CHANNELS, LAYERS, phrases_of, speech_steps


def encoder_features(audio: Audio, tiers: Mapping[str, Tier], settings: Mapping[str, object]) -> np.ndarray:
    """The mean of the encoder's last two layers over the speech; NaN if there is none."""
    total, count = np.zeros(LAYERS * CHANNELS), 0
    for _, steps in speech_steps(audio, phrases_of(audio, tiers), str(settings.get("encoder.folder", ""))):
        total, count = total + steps.sum(axis=0), count + len(steps)
    return total[-2 * CHANNELS :] / (count or np.nan)


ENCODER = FeatureSet("encoder", "ridge", "ordinal", extract=encoder_features, settings=("phrases.",))
SCORE_METHODS: dict[str, Fit] = {}
LEVEL_METHODS: dict[str, Fit] = {}
