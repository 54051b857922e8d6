"""A scorer in `analyze --model`: scores from 0 to 10, each with a 95% prediction interval."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Tier
from phonoflu.networks.encoder import WHISPER_TINY
from phonoflu.networks.model_file import load_model, locate_model, once_per_file
from phonoflu.pipeline.addon import ModelResult, Setup, phrases_of
from phonoflu.ratings.scorer.network import TOP, Weights, score_steps
from phonoflu.ratings.scorer.steps import speech_steps
from phonoflu.support.errors import UsageError

KIND = "scorer"
VERSION = f"1/{WHISPER_TINY.version}"
"""Of the steps and the networks' design. A model of another version is refused."""
SCORES = ("fluency_score", "pronunciation_score")
MIN_SPEECH = 0.5  # seconds: no sentence that the scorer was trained on has less


class ScorerAddon:
    """It hears the audio within the phrases and their pauses. No measure is an input, so any settings will do."""

    columns = tuple(score + end for score in SCORES for end in ("", "_low", "_high"))
    tier_name = None
    version = 1

    def __init__(self, path: str | Path) -> None:
        self.path, self._folder = locate_model(path).absolute(), ""

    def check(self, setup: Setup) -> None:
        scorer_weights(self.path)
        self._folder = setup.settings["encoder.folder"]

    def __call__(self, audio: Audio, tiers: Mapping[str, Tier], measures: Mapping[str, float]) -> ModelResult:
        weights, phrases, scores = scorer_weights(self.path), phrases_of(audio, tiers), None
        if sum(phrase.duration for phrase in phrases) >= MIN_SPEECH:
            scores = score_steps((steps for _, steps in speech_steps(audio, phrases, self._folder)), weights)
        if scores is None:
            return ModelResult(note=f"Under {MIN_SPEECH:g} s of speech is too little for a score.")
        values = [value for pair in zip(scores, weights["margins"], strict=True) for value in with_interval(*pair)]
        return ModelResult({name: round(float(value), 2) for name, value in zip(self.columns, values, strict=True)})


def with_interval(score: float, margins: Sequence[float]) -> tuple[float, float, float]:
    """The score and its interval. `margins` are the half-widths at 0 and at 10: low scores are less sure."""
    margin = float(np.interp(score, [0, TOP], margins))
    return score, max(score - margin, 0), min(score + margin, TOP)


@once_per_file
def scorer_weights(path: str) -> Weights:
    model = load_model(path, KIND)
    if model.about.get("version") != VERSION:
        raise UsageError(f"{path} was trained for another version of phonoflu. Use this one's: --model english-l2")
    return {name: array.astype(np.float32) for name, array in model.arrays.items()}
