"""A finished analysis as the exports, the report and training read it: the measured voice's tiers and pauses."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from phonoflu.annotation.spans import within
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, PointTier, Tier
from phonoflu.measures.counting import Events
from phonoflu.measures.locating import Surroundings, centred_in
from phonoflu.pipeline.counted import counted_tiers
from phonoflu.pipeline.plan import counting_rules
from phonoflu.pipeline.roles import tier_for, words_tier_name
from phonoflu.stages.syllable_features import syllable_features
from phonoflu.study.measurements import Measurement, Measurements
from phonoflu.study.result import Result
from phonoflu.support.errors import InputError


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

    def measure(self, function: Measurement, *tiers: Tier) -> dict[str, np.ndarray]:
        """`function(audio, *tiers)`, for the measured voice's parts of the audio."""
        result = self.result
        kept = Measurements(result.out, result.id, result.audio_digest, result.settings, result.heard or result.turns)
        return kept.get(function, partial(result.open_audio, result.heard), *tiers)

    def syllable_features(self) -> tuple[IntervalTier, dict[str, np.ndarray]]:
        """The syllables, and their features as the 2021 scripts measure them."""
        phrases, nuclei, syllables = self.intervals("phrases"), self.points("nuclei"), self.intervals("syllables")
        if not (phrases and nuclei and syllables):
            raise InputError("It lacks one of the tiers phrases, nuclei and syllables. Run analyze again.")
        return syllables, self.measure(syllable_features, phrases, nuclei, syllables)
