"""Acoustic measurements on a finished analysis, which only exports and training need, and so pay for."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from phonoflu.annotation.spans import within
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, PointTier, Tier
from phonoflu.measures.counting import Events
from phonoflu.measures.locating import Surroundings, centred_in
from phonoflu.pipeline.analysis import audio_options
from phonoflu.pipeline.counted import counted_tiers
from phonoflu.pipeline.plan import counting_rules
from phonoflu.pipeline.roles import tier_for, words_tier_name
from phonoflu.stages.syllable_features import syllable_features
from phonoflu.study.result import Result
from phonoflu.study.state import cached_in, state_path
from phonoflu.support.errors import InputError
from phonoflu.version import __version__


class Pause(NamedTuple):
    """`length` is without any laugh. `location` is "mid_clause", "end_clause" or "", as the measures count it."""

    span: Interval
    length: float
    is_filled: bool
    location: str
    word_before: str
    word_after: str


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

    def located_pauses(self, *, with_filled: bool = True) -> Iterator[Pause]:
        """The silent and the filled pauses that the measures count, turn by turn."""
        result, rules, phrases = self.result, counting_rules(self.result.settings), self.intervals("phrases")
        speech, supplied = phrases.labelled if phrases else [], self._supplied()
        checked = {**result.checked, **dict.fromkeys(supplied, "manual")}
        tiers = counted_tiers({**self.tiers, **supplied}, speech, checked, result.settings["language"])
        if "words" in supplied:  # without --words, they only name the neighbours
            del tiers["clauses.wordless"]
        if "n_mid_clause_pauses" not in result.measures:
            tiers.pop("clauses", None)
        events = Events.of(tiers)
        fillers = events.intervals.get("filled_pauses", ()) if with_filled else ()
        for turn in self.turns:
            around = Surroundings(events.intervals, turn)
            silent = events.pauses(within(speech, turn), rules.min_pause, rules.max_pause)
            filled = {span: span.duration for span in centred_in(fillers, turn)}
            for is_filled, pauses in ((False, silent), (True, filled)):
                for span, length in pauses.items():
                    words = around.neighbours(span, is_filled=is_filled)
                    yield Pause(span, length, is_filled, around.location(span), *words)

    def _supplied(self) -> dict[str, Tier]:
        """The user's words and clauses, where no stage has them."""
        result, found = self.result, {}
        people = [tier for tier in self.grid.tiers if result.origin(tier.name) == "manual"]
        names = {"words": words_tier_name(people, result.settings), "clauses": result.settings["use.clauses"]}
        for role, name in names.items():
            with suppress(InputError):  # the row's message has that
                if name and role not in self.tiers and (tier := tier_for(role, name, people, result.settings)):
                    found[role] = tier
        own = result.measured(result.tiers(self.grid) | found)[0] if found else {}
        return {role: own[role] for role in found}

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
