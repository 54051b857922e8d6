"""Measuring a recording's stored tiers again, without analysing its audio.

That takes in corrections while the audio is out of reach, or after an upgrade that the study has not yet followed.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Candidate, Grid, Interval, IntervalTier, Tier
from phonoflu.corrections.history import AUTO, as_spans
from phonoflu.pipeline import analysis
from phonoflu.pipeline.addon import ModelResult
from phonoflu.pipeline.cache import Cache
from phonoflu.pipeline.graph import AudioInfo, Graph
from phonoflu.pipeline.plan import Plan
from phonoflu.pipeline.record import Record, Wording
from phonoflu.stages.turns_roles import Voice
from phonoflu.support.errors import UnavailableError

_BEHIND = "The stored tiers were recounted. Run analyze for the others to follow your change."


def recount_recording(
    plan: Plan,
    open_audio: analysis.OpenAudio,
    record: Record,
    cache: Cache,
    *,
    earlier: Record,
    own: Grid | None,
    output: Grid | None,
    columns: Mapping[str, str],
) -> Grid:
    """As `analyze_recording`, with the automatic tiers of the `earlier` record's run."""
    merge = analysis.start_merge(plan, record, own, output)
    record.turns, record.compared = as_spans(earlier.turns), earlier.compared
    source = analysis.audio_source(plan, open_audio, record.audio_digest, record.turns)
    graph = _StoredGraph(plan, *source, cache, (earlier, record), output or Grid(0, 0))
    analysis.measure_recording(graph, merge, record, columns)
    for preset, outcome in earlier.compared.items():
        tiers = (graph.stored(stage, f"{stage} ({preset})") for stage in outcome.roles)
        analysis.add_compared(preset, list(filter(None, tiers)), merge, record)
    inputs = {name for stage, names in plan.inputs.items() if not graph.follows(stage) for name in names}
    is_moved = _time(analysis.selected_turns(merge, plan)) != _time(record.turns)
    if graph.changed & inputs or is_moved or _BEHIND in earlier.outcome.notes:
        record.outcome.notes.append(_BEHIND)
    cache.keep_all_but("formants", "voices", "model")
    record.computed = cache.computed
    return analysis.finish_merge(merge, record, plan.settings, [Grid(graph.info.start, graph.info.end), own, output])


def _time(turns: list[Any] | None) -> list[tuple[float, float]] | None:
    return turns and [turn[:2] for turn in turns]


class _StoredGraph(Graph):
    """It prefers what the last run left, in the TextGrid or in the cache, whatever the methods would give now."""

    def __init__(
        self,
        plan: Plan,
        open_audio: Callable[..., Audio],
        key: str,
        cache: Cache,
        records: tuple[Record, Record],
        grid: Grid,
    ) -> None:
        super().__init__(plan, open_audio, key, cache)
        (self._earlier, self._record), self._grid = records, grid
        self.stored_wording = deepcopy(self._earlier.outcome.wording) or Wording()

    @cached_property
    def info(self) -> AudioInfo:
        return AudioInfo.from_json(stored[0]) if (stored := self._cache.earlier("audio")) else super().info

    def follows(self, stage: str) -> bool:
        """Repairs and clauses need no audio, so they are found anew, unless the methods are others by now."""
        return stage in self.plan.stages and self.plan.method(stage).from_words and self.plan.key == self._earlier.plan

    def run(self, stage: str, tiers: Mapping[str, Tier]) -> Tier:
        if self.follows(stage):
            return super().run(stage, tiers)
        if not (tier := self.stored(stage, stage)):
            raise UnavailableError(f"The automatic {stage} are not stored. Run analyze.")
        return tier

    def stored(self, stage: str, name: str) -> Tier | None:
        """The automatic tier that was last written as `name`. A correction may have replaced it in the TextGrid."""
        wanted = self._earlier.history.written.get(name, [""])[-1]
        cached = (self._from_json(name, entry) for entry in self._cache.earlier(stage))
        tier = next((tier for tiers in (self._grid.tiers, cached) for tier in tiers if tier.digest == wanted), None)
        if isinstance(tier, IntervalTier):
            scores = self._earlier.candidates.get(name) or self._earlier.candidates.get(name + AUTO, [])
            tier = replace(tier, candidates=[Candidate(*each) for each in scores])
        return tier and replace(tier, name=name)

    def _slopes(self, units: IntervalTier, groups: Sequence[Sequence[Interval]]) -> list[dict[str, Any]]:
        stored = self._cache.earlier("formants")
        is_same = self.changed.isdisjoint(["pseudo_syllables", "turns"])
        if stored and is_same and len(stored[0]) == len(groups):
            return self._cache.reuse("formants", 0)
        return super()._slopes(units, groups)

    def voices(self, speech: Sequence[Interval]) -> dict[str, Voice]:
        if self._cache.earlier("voices") and "turns" not in self.changed:
            return {label: Voice(*voice) for label, voice in self._cache.reuse("voices", 0).items()}
        return super().voices(speech)

    def apply(
        self, model: str, tiers: Mapping[str, Tier], measures: Mapping[str, float], heard: Sequence[Interval] | None
    ) -> ModelResult:
        is_same = not self.changed and measures.get("measured_voice") == self._earlier.outcome.measures.get(
            "measured_voice"
        )
        if is_same and len(self._cache.earlier("model")) == len(self.plan.addons):
            return self._model_result(model, self._cache.reuse("model", list(self.plan.addons).index(model)))
        return super().apply(model, tiers, measures, heard)

    @property
    def changed(self) -> set[str]:
        """The stages whose tier in effect is another than at the earlier run."""
        return {
            stage for stage in self.plan.stages if _in_effect(stage, self._record) != _in_effect(stage, self._earlier)
        }


def _in_effect(stage: str, record: Record) -> str:
    check = record.history.checks.get(stage)
    return [check.digest, *check.filled][-1] if check else record.history.written.get(stage, [""])[-1]
