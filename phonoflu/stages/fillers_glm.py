"""Filled pauses as de Jong, Pacilly & Heeren (2021) find them: syllables that are long, low, steady and central."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Candidate, Interval, IntervalTier, PointTier
from phonoflu.networks.model_file import load_model
from phonoflu.stages.ranges import Range
from phonoflu.stages.syllable_features import syllable_features


class Formula(NamedTuple):
    """A weight for each term (see `term_values`), without intercept. A "glm" model's `about` has these two keys."""

    weights: Mapping[str, float]
    cut_point: float

    def score(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        terms = (weight * term_values(term, features) for term, weight in self.weights.items())
        return sum(terms, np.zeros(len(features["dur"])))


_WEIGHTS = {  # term: English, Dutch
    "sqrt(dur)": (4.73, 8.62),
    "F0z": (-0.29, -0.36),
    "F2-F1": (-0.20, -0.11),
    "F3": (0.31, 0.21),
    "sqrt(sdF1)": (-0.32, None),
    "sqrt(sdF2)": (-1.38, -1.36),
    "sqrt(sdF3)": (None, -1.02),
    "sqrt(dF1)": (-0.10, -0.72),
    "sqrt(dF2)": (-0.80, -1.62),
}
PUBLISHED = {
    "en": Formula({term: weight for term, (weight, _) in _WEIGHTS.items() if weight}, 3.4942),
    "nl": Formula({term: weight for term, (_, weight) in _WEIGHTS.items() if weight}, 2.7094),
}


def formula_for(language: str, model: str = "") -> Formula:
    """That of a `model` from `phonoflu train glm`, or else the published one: English for a language that has none."""
    if not model:
        return PUBLISHED.get(language, PUBLISHED["en"])
    about = load_model(model, "glm").about
    return Formula(about["weights"], about["cut_point"])


def term_values(term: str, features: Mapping[str, np.ndarray]) -> np.ndarray:
    """A term is a feature's name, `sqrt(NAME)` or `NAME-NAME`."""
    if term.startswith("sqrt("):
        return np.sqrt(features[term[len("sqrt(") : -1]])
    left, _, right = term.partition("-")
    return features[left] - features[right] if right else features[left]


def find_filled_pauses(
    audio: Audio,
    phrases: IntervalTier,
    nuclei: PointTier,
    syllables: IntervalTier,
    *,
    language: Literal["en", "nl"] = "en",
    cut_multiplier: Annotated[float, Range(0, 100)] = 1.0,
    model: str = "",
) -> IntervalTier:
    """Label each syllable `fp` whose score is above `cut_multiplier` times the cut-point. Neighbours are not joined.

    The formula is the published one for `language`, or that of a `model` from `phonoflu train glm`.
    """
    formula = formula_for(language, model)
    with_df0 = any("dF0" in term.replace("sdF0", "") for term in formula.weights)
    scores = formula.score(syllable_features(audio, phrases, nuclei, syllables, with_df0=with_df0)).tolist()
    candidates = [
        Candidate(start, end, score) for (start, end, _), score in zip(syllables.labelled, scores, strict=True)
    ]
    found = [
        Interval(start, end, "fp") for start, end, score in candidates if score > cut_multiplier * formula.cut_point
    ]
    return IntervalTier("filled_pauses", found, candidates=candidates)
