"""A saved rating model in `analyze --model`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Tier
from phonoflu.networks.model_file import once_per_file
from phonoflu.pipeline.addon import ModelResult, Setup
from phonoflu.ratings.features.matrix import check_measured, extract_rows
from phonoflu.ratings.features.windows import Cutting
from phonoflu.ratings.model import RatingModel
from phonoflu.stages.registry import STAGES
from phonoflu.support.errors import InputError, UnavailableError, UsageError

_load = once_per_file(lambda path: RatingModel.load(Path(path)))


class RatingAddon:
    """Only the path and the settings travel to the workers."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()
        self.columns, self.tier_name = self.model.outputs, self.model.tier_name
        self.version = self.model.version
        self._settings: Mapping[str, object] = {}
        self._advice = ""

    @property
    def model(self) -> RatingModel:
        return _load(self.path)

    def check(self, setup: Setup) -> None:
        if columns := self.model.columns:
            raise UsageError(
                f"{self.path.name} predicts from your own columns ({', '.join(columns)}). Analyse without it, "
                "then use: phonoflu ratings apply OUT --model FILE"
            )
        self._settings, self._advice = setup.settings, self.model.check(setup)

    def __call__(self, audio: Audio, tiers: Mapping[str, Tier], measures: Mapping[str, float]) -> ModelResult:
        model, stages = self.model, {name: tier for name, tier in tiers.items() if name in STAGES}
        try:
            check_measured(model.features, measures)
        except InputError as error:
            raise UnavailableError(f"{self.path.name} cannot be applied: {error}.") from error
        result = model.rate(
            extract_rows(model.features, Cutting(model.window), audio, stages, measures, self._settings)
        )
        return replace(result, note=f"{result.note} {self._advice}".strip())
