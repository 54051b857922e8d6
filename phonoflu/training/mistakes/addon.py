"""Applying a mistake detector: a tier that marks the words in which it hears the mistake."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Grid, IntervalTier, Tier
from phonoflu.evaluation.predictor import Predictor
from phonoflu.networks.model_file import ModelFile, load_model
from phonoflu.pipeline.addon import ModelResult, Setup, phrases_of
from phonoflu.support.errors import UsageError
from phonoflu.training.mistakes.features import VERSION, cut_word, word_features

KIND = "mistakes"
LABEL = "mistake"


class MistakesAddon:
    """The words are the labelled intervals of the user's tier that the model names, or else the phrases."""

    version = VERSION

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()
        self.tier_name: str = self._model.about["name"]
        self.columns = (f"n_{self.tier_name}", f"n_words_checked_for_{self.tier_name}")

    @property
    def _model(self) -> ModelFile:
        return load_model(self.path, KIND)

    def check(self, setup: Setup) -> None:
        if self._model.about["features"] != VERSION:
            raise UsageError(f"{self.path} was trained by a phonoflu with other features. Train it again.")

    def __call__(self, audio: Audio, tiers: Mapping[str, Tier], measures: Mapping[str, float]) -> ModelResult:
        model, notes = self._model, []
        about = model.about
        tier = Grid(audio.start, audio.end, list(tiers.values())).find(about["words"])
        if isinstance(tier, IntervalTier):
            spans, longest = tier.labelled, np.inf
        else:
            spans, longest = phrases_of(audio, tiers), about["longest_phrase"]
        detect, checked, marked = Predictor.unpack(about["predictor"], model.arrays), 0, []
        for span in spans:
            if span.duration <= longest and (word := cut_word(audio, span)) is not None:
                checked += 1
                if detect(word_features(word, about["window"])[None])[0]:
                    marked.append(span._replace(label=LABEL))
        if skipped := len(spans) - checked:
            notes.append(f"{self.tier_name}: {skipped} of {len(spans)} intervals were not checked, not being one word.")
            if not isinstance(tier, IntervalTier):
                notes.append(f"In running speech, mark the words in a tier named '{about['words']}'.")
        counts = dict(zip(self.columns, (len(marked) if checked else np.nan, checked), strict=True))
        return ModelResult(counts, IntervalTier(self.tier_name, marked), " ".join(notes))
