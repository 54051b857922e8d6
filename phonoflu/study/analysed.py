"""Acoustic measurements on a finished analysis, which only exports and training need, and so pay for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Grid, IntervalTier, PointTier, Tier
from phonoflu.pipeline.analysis import audio_options
from phonoflu.pipeline.roles import tier_for
from phonoflu.pipeline.settings import Settings
from phonoflu.stages.syllable_features import syllable_features
from phonoflu.study.folder import Result
from phonoflu.study.state import read_state, state_path, write_state
from phonoflu.support.digests import digest
from phonoflu.support.errors import InputError
from phonoflu.support.files import file_digest
from phonoflu.version import __version__


@dataclass(frozen=True)
class Analysed:
    """A recording of an output folder, with its TextGrid as it is now."""

    out: Path
    settings: Settings
    result: Result
    grid: Grid

    @classmethod
    def read(cls, out: Path, settings: Settings, result: Result) -> "Analysed":
        if result.status == "failed":
            raise InputError(result.message or "It has no result.")
        return cls(out, settings, result, result.grid())

    def intervals(self, stage: str) -> IntervalTier | None:
        tier = self._in_effect(stage, IntervalTier)
        return tier if isinstance(tier, IntervalTier) else None

    def points(self, stage: str) -> PointTier | None:
        tier = self._in_effect(stage, PointTier)
        return tier if isinstance(tier, PointTier) else None

    def _in_effect(self, stage: str, kind: type) -> Tier | None:
        if not (name := self.result.roles.get(stage)):
            return None
        if self.result.checked.get(stage) == "manual":
            return tier_for(stage, name, self.grid.tiers, self.settings)
        return self.grid.find(name)

    def measure(self, function: Callable[..., dict[str, np.ndarray]], *tiers: Tier) -> dict[str, np.ndarray]:
        """`function(audio, *tiers)`, from the folder's cache while the audio, the tiers and the code stay the same."""
        import parselmouth

        result, options = self.result, audio_options(self.settings, self.result.turns)
        path = state_path(self.out, function.__name__, result.id)
        key = digest(__version__, result.audio_digest, options, [tier.digest for tier in tiers])
        stored: dict[str, Any] = read_state(path)
        if stored.get("key") != key:
            if not result.audio.is_file() or file_digest(result.audio) != result.audio_digest:
                raise InputError(f"{result.audio} has moved or changed since it was analysed. Run analyze again.")
            try:
                measured = function(Audio.from_file(result.audio, **options), *tiers)
            except parselmouth.PraatError as error:
                raise InputError(f"Praat cannot measure it: {' '.join(str(error).split())}") from error
            stored = {"key": key, "columns": {name: values.tolist() for name, values in measured.items()}}
            write_state(path, stored)
        return {name: np.array(values, float) for name, values in stored["columns"].items()}

    def syllable_features(self) -> tuple[IntervalTier, dict[str, np.ndarray]]:
        """The syllables, and their features as the 2021 scripts measure them."""
        phrases, nuclei, syllables = self.intervals("phrases"), self.points("nuclei"), self.intervals("syllables")
        if not (phrases and nuclei and syllables):
            raise InputError("It lacks one of the tiers phrases, nuclei and syllables. Run analyze again.")
        return syllables, self.measure(syllable_features, phrases, nuclei, syllables)
