"""Running a plan's stages on one recording. A result is computed only if nothing with the same inputs is stored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.overview import overview
from phonoflu.annotation.spans import containing, gaps, within
from phonoflu.annotation.textgrid import as_written
from phonoflu.annotation.tiers import Candidate, Interval, IntervalTier, Point, PointTier, Tier
from phonoflu.measures.catalog import compute_measures
from phonoflu.measures.counting import Events, events_of, tally_turn
from phonoflu.measures.formant_slopes import tally_slopes
from phonoflu.measures.spread import Spread, pool
from phonoflu.pipeline.addon import ModelResult
from phonoflu.pipeline.plan import SHORT_PAUSES, Plan, choose_stages
from phonoflu.pipeline.provenance import code_digest
from phonoflu.pipeline.settings import Settings, resolve
from phonoflu.support.digests import digest
from phonoflu.support.errors import UnavailableError


class AudioInfo(NamedTuple):
    """What is known of a recording without decoding it again."""

    start: float
    end: float
    turns: list[Interval]
    notes: list[str]
    overview: dict[str, Any]


class Cache:
    """Results as JSON, by a digest of their inputs. Only those in `used` are worth storing again."""

    def __init__(self, stored: Mapping[str, Any] | None = None) -> None:
        self._stored = stored or {}
        self.used: dict[str, Any] = {}
        self.computed: list[str] = []

    def get(self, name: str, inputs: Sequence[object], compute: Callable[[], Any]) -> Any:
        key = f"{name}:{digest(*inputs)}"
        if key in self._stored:
            self.used[key] = self._stored[key]
        elif key not in self.used:
            self.used[key] = compute()
            self.computed.append(name)
        return self.used[key]


class Graph:
    """`audio_key` identifies what `open_audio` gives: the file, its channel and its turns."""

    def __init__(self, plan: Plan, open_audio: Callable[[], Audio], audio_key: str, cache: Cache) -> None:
        self.plan, self._open_audio, self._audio_key, self._cache = plan, open_audio, audio_key, cache

    @cached_property
    def audio(self) -> Audio:
        return self._open_audio()

    @cached_property
    def facts(self) -> AudioInfo:
        def look() -> AudioInfo:
            audio = self.audio
            return AudioInfo(audio.start, audio.end, list(audio.turns), list(audio.notes), overview(audio))

        facts = AudioInfo(*self._cache.get("audio", (self._audio_key, code_digest("corpus", "acoustics")), look))
        return facts._replace(turns=[Interval(*turn) for turn in facts.turns])

    def run(self, stage: str, tiers: Mapping[str, Tier]) -> Tier:
        """The automatic result of a stage, given the results in effect for the stages before it."""
        if stage == SHORT_PAUSES:
            return self._short_pauses(tiers)
        return self._run_method(stage, tiers)

    def _run_method(self, stage: str, tiers: Mapping[str, Tier], **changes: object) -> Tier:
        method = self.plan.method(stage)
        if missing := [name for name in method.inputs if name not in tiers]:
            raise UnavailableError(f"{stage} needs {missing[0]}.")
        inputs = [tiers[name] for name in method.inputs]

        def compute() -> list[Any]:
            if stage in self.plan.unavailable:
                raise UnavailableError(self.plan.unavailable[stage])
            return _to_json(self._in_turns(method.function(self.audio, *inputs, **self.plan.options(stage) | changes)))

        key = (self._audio_key, self.plan.method_keys[stage], changes, [tier.digest for tier in inputs])
        return self._from_json(stage, self._cache.get(stage, key, compute))

    def _short_pauses(self, tiers: Mapping[str, Tier]) -> Tier:
        rules = self.plan.rules
        finer = self._run_method("phrases", tiers, min_pause=min(rules.thresholds))
        assert isinstance(finer, IntervalTier)
        short = [gap._replace(label="pause") for gap in gaps(finer.labelled) if not gap.lasts(rules.min_pause)]
        return as_written(IntervalTier(SHORT_PAUSES, short), self.facts.start, self.facts.end)

    def tallies(self, tiers: Mapping[str, Tier]) -> list[dict[str, Spread]]:
        """What was counted in each turn."""
        events = Events.of(tiers)
        tallies = [tally_turn(events, turn, self.plan.rules) for turn in self.facts.turns]
        if isinstance(units := tiers.get("pseudo_syllables"), IntervalTier):
            ceiling = self.plan.settings["measures.formant_ceiling"]
            slopes = self._cache.get(
                "formants",
                (self._audio_key, code_digest("corpus", "acoustics", "measures"), ceiling, units.digest),
                lambda: tally_slopes(self.audio, events_of("pseudo_syllables", units), ceiling),
            )
            for tally, more in zip(tallies, slopes, strict=True):
                tally |= {name: Spread(*spread) for name, spread in more.items()}
        return tallies

    def judge(self, model: str, tiers: Mapping[str, Tier], measures: Mapping[str, float]) -> ModelResult:
        """Apply one of the plan's addons."""
        addon = self.plan.addons[model]

        def compute() -> list[Any]:
            verdict = addon(self.audio, tiers, measures)
            return [dict(verdict.values), verdict.tier and _to_json(self._in_turns(verdict.tier)), verdict.note]

        digests = {name: tier.digest for name, tier in tiers.items()}
        key = (self._audio_key, self.plan.method_keys[model], digests, measures)
        values, stored, note = self._cache.get("model", key, compute)
        tier = self._from_json(addon.tier_name or "", stored) if stored else None
        assert not isinstance(tier, PointTier)
        return ModelResult(values, tier, note)

    def _in_turns(self, tier: Tier) -> Tier:
        turns = self.facts.turns
        if isinstance(tier, PointTier):
            return replace(tier, items=[point for point in tier.items if containing(turns, point.time)])
        return replace(tier, items=[part for turn in turns for part in within(tier.items, turn)])

    def _from_json(self, name: str, stored: list[Any]) -> Tier:
        items, candidates = stored
        if candidates is None:
            tier: Tier = PointTier(name, [Point(*item) for item in items])
        else:
            tier = IntervalTier(name, [Interval(*i) for i in items], candidates=[Candidate(*c) for c in candidates])
        return as_written(tier, self.facts.start, self.facts.end)


def _to_json(tier: Tier) -> list[Any]:
    return [tier.items, tier.candidates if isinstance(tier, IntervalTier) else None]


def analyze_audio(
    audio: Audio, settings: Settings | None = None, stages: Sequence[str] = ()
) -> tuple[dict[str, Tier], dict[str, float]]:
    """The automatic tiers, by stage, and the measures of audio in memory. Without `stages`, all of them run."""
    settings = settings or resolve()
    plan = Plan("default", settings, choose_stages("default", settings, stages))
    graph = Graph(plan, lambda: audio, "", Cache())
    tiers: dict[str, Tier] = {}
    for stage in plan.tier_names:
        tiers[stage] = graph.run(stage, tiers)
    return tiers, compute_measures(pool(graph.tallies(tiers)), plan.rules.thresholds)
