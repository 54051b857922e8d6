"""Acoustic measurements on a finished analysis, which only exports and training need, and so pay for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, PointTier, Tier
from phonoflu.pipeline.analysis import audio_options
from phonoflu.stages.syllable_features import syllable_features
from phonoflu.study.result import Result
from phonoflu.study.state import cached_in, state_path
from phonoflu.support.errors import InputError
from phonoflu.version import __version__


@dataclass(frozen=True)
class Analysed:
    """A recording with its TextGrid as it is now. `tiers` and `turns` are the measured voice's."""

    result: Result
    grid: Grid
    tiers: Mapping[str, Tier]
    turns: list[Interval]

    @classmethod
    def read(cls, result: Result) -> "Analysed":
        if not result.roles:
            raise InputError(result.message or "It has no result.")
        grid = result.grid()
        tiers, turns = result.measured(result.tiers(grid))
        return cls(result, grid, tiers, [Interval(grid.start, grid.end)] if turns is None else turns)

    def intervals(self, stage: str) -> IntervalTier | None:
        return tier if isinstance(tier := self.tiers.get(stage), IntervalTier) else None

    def points(self, stage: str) -> PointTier | None:
        return tier if isinstance(tier := self.tiers.get(stage), PointTier) else None

    def measure(self, function: Callable[..., dict[str, np.ndarray]], *tiers: Tier) -> dict[str, np.ndarray]:
        """`function(audio, *tiers)`, from the cache while the audio, the tiers and the release stay the same."""
        result, name = self.result, function.__name__

        def compute() -> dict[str, list[float]]:
            import parselmouth

            try:
                return {
                    column: values.tolist()
                    for column, values in function(result.open_audio(result.heard), *tiers).items()
                }
            except parselmouth.PraatError as error:
                raise InputError(f"Praat cannot measure it: {' '.join(str(error).split())}") from error

        audio = result.audio_digest, audio_options(result.settings, result.heard or result.turns)
        with cached_in(state_path(result.out, name, result.id)) as cache:
            columns = cache.get(name, (__version__, audio, [tier.digest for tier in tiers]), compute)
        return {column: np.array(values, float) for column, values in columns.items()}

    def syllable_features(self) -> tuple[IntervalTier, dict[str, np.ndarray]]:
        """The syllables, and their features as the 2021 scripts measure them."""
        phrases, nuclei, syllables = self.intervals("phrases"), self.points("nuclei"), self.intervals("syllables")
        if not (phrases and nuclei and syllables):
            raise InputError("It lacks one of the tiers phrases, nuclei and syllables. Run analyze again.")
        return syllables, self.measure(syllable_features, phrases, nuclei, syllables)
