"""Running a plan's stages on one recording. A result is computed only if nothing with the same inputs is stored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.encoder import expect_head
from phonoflu.acoustics.overview import overview
from phonoflu.annotation.spans import common, containing, gaps
from phonoflu.annotation.textgrid import as_written
from phonoflu.annotation.tiers import Candidate, Interval, IntervalTier, Point, PointTier, Tier
from phonoflu.corrections.history import AUTO
from phonoflu.measures.catalog import compute_measures
from phonoflu.measures.counting import Events, events_of, tally_turn
from phonoflu.measures.formant_slopes import tally_slopes
from phonoflu.measures.spread import Spread, pool
from phonoflu.networks.heads import CLASSES
from phonoflu.pipeline.addon import ModelResult
from phonoflu.pipeline.cache import Cache
from phonoflu.pipeline.from_words import words_by_turn
from phonoflu.pipeline.plan import SHORT_PAUSES, Plan, choose_stages, stage_of
from phonoflu.pipeline.record import Wording
from phonoflu.pipeline.settings import Settings, resolve
from phonoflu.stages.turns_roles import Voice, describe_voices
from phonoflu.support.errors import UnavailableError


class DeferredError(Exception):
    """A step needs weights that the runner has yet to fetch."""


class AudioInfo(NamedTuple):
    """What is known of a recording without decoding it again."""

    start: float
    end: float
    turns: list[Interval]
    notes: list[str]
    overview: dict[str, Any]

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "AudioInfo":
        info = cls(*stored)
        return info._replace(turns=[Interval(*turn) for turn in info.turns])


class Graph:
    """`audio_key` identifies what `open_audio` gives: the file, its channel and its turns."""

    stored_wording: Wording | None = None
    """The last run's, if the stored tiers are only recounted."""

    def __init__(self, plan: Plan, open_audio: Callable[..., Audio], audio_key: str, cache: Cache) -> None:
        self.plan, self._open_audio, self._audio_key, self._cache = plan, open_audio, audio_key, cache

    @cached_property
    def audio(self) -> Audio:
        audio = self._open_audio()
        for stage in self.plan.stages:  # so that the encoder's one pass serves them all
            if (kind := self.plan.method(stage).model_kind) in CLASSES:
                expect_head(audio, self.plan.options(stage)["model"], kind)
        return audio

    @cached_property
    def info(self) -> AudioInfo:
        def look() -> AudioInfo:
            audio = self.audio
            return AudioInfo(audio.start, audio.end, list(audio.turns), list(audio.notes), overview(audio))

        return AudioInfo.from_json(self._cache.get("audio", (self._audio_key,), look))

    def run(self, stage: str, tiers: Mapping[str, Tier]) -> Tier:
        """A stage's automatic result, given the tiers in effect, and the automatic ones as `STAGE (auto)`."""
        if stage == SHORT_PAUSES:
            return self._short_pauses(tiers)
        return self._run_method(stage, tiers)

    def _run_method(self, stage: str, tiers: Mapping[str, Tier], **changes: object) -> Tier:
        method = self.plan.method(stage)
        if missing := [name for name in method.needs if name not in tiers]:
            raise UnavailableError(f"{stage} needs {missing[0]}.")
        inputs = {stage_of(name): tiers[name] for name in self.plan.inputs[stage] if name in tiers}
        spoken = []
        if method.from_words:
            del inputs["words"]
            spoken = [words_by_turn(tiers, self.info.turns, self.plan.settings["measures.backchannel"])]

        def compute() -> list[Any]:
            self._require(stage)
            source = spoken[0] if spoken else self.audio
            return _to_json(self._in_turns(method.function(source, **inputs, **self.plan.options(stage) | changes)))

        key = (self._audio_key, self.plan.method_keys[stage], changes, _digests(inputs), *spoken)
        return self._from_json(stage, self._cache.get(stage, key, compute))

    def step(self, stage: str, name: str, inputs: Sequence[object], compute: Callable[[Audio], Any]) -> Any:
        """A result on the way to the stage's tier."""

        def checked() -> Any:
            self._require(name)
            return compute(self.audio)

        return self._cache.get(name, (self._audio_key, self.plan.method_keys[stage], *inputs), checked)

    def keep(self, tier: Tier) -> Tier:
        """Take a tier that was put together from several steps as its stage's result."""
        stored = _to_json(self._in_turns(tier))
        return self._from_json(tier.name, self._cache.get(tier.name, stored, lambda: stored))

    @property
    def is_whole(self) -> bool:
        return [turn[:2] for turn in self.info.turns] == [(self.info.start, self.info.end)]

    def _short_pauses(self, tiers: Mapping[str, Tier]) -> Tier:
        rules = self.plan.rules
        finer = self._run_method("phrases", tiers, min_pause=min(rules.thresholds))
        assert isinstance(finer, IntervalTier)
        short = [gap._replace(label="pause") for gap in gaps(finer.labelled) if not gap.lasts(rules.min_pause)]
        return as_written(IntervalTier(SHORT_PAUSES, short), self.info.start, self.info.end)

    def slopes(self, tiers: Mapping[str, Tier], groups: Sequence[Sequence[Interval]]) -> list[dict[str, Spread]]:
        """The tallies of the formants' slopes, for each group of spans."""
        if not isinstance(units := tiers.get("pseudo_syllables"), IntervalTier):
            return [{} for _ in groups]
        return [{name: Spread(*spread) for name, spread in tally.items()} for tally in self._slopes(units, groups)]

    def _slopes(self, units: IntervalTier, groups: Sequence[Sequence[Interval]]) -> list[dict[str, Any]]:
        ceiling = self.plan.settings["measures.formant_ceiling"]
        return self._cache.get(
            "formants",
            (self._audio_key, self.plan.method_keys["formant_slopes"], ceiling, units.digest, groups),
            lambda: tally_slopes(self.audio, events_of("pseudo_syllables", units), ceiling, groups),
        )

    def voices(self, speech: Sequence[Interval]) -> dict[str, Voice]:
        """How loud each voice of this labelled speech is, and whether it is an interviewer's."""
        options, tier = self.plan.options("turns"), IntervalTier("turns", speech)
        described = self._cache.get(
            "voices",
            (self._audio_key, self.plan.method_keys["turns"], tier.digest),
            lambda: describe_voices(self.audio, tier, tier, interviewer=options["interviewer"], model=options["model"]),
        )
        return {label: Voice(*voice) for label, voice in described.items()}

    def apply(
        self, model: str, tiers: Mapping[str, Tier], measures: Mapping[str, float], heard: Sequence[Interval] | None
    ) -> ModelResult:
        """Apply one of the plan's addons: to the parts that are `heard`, if that is not all."""
        addon = self.plan.addons[model]

        def compute() -> list[Any]:
            self._require(model)
            result = addon(self.audio if heard is None else self._open_audio(turns=heard), tiers, measures)
            return [dict(result.values), result.tier and _to_json(self._in_turns(result.tier)), result.note]

        key = (self._audio_key, self.plan.method_keys[model], _digests(tiers), measures, heard)
        return self._model_result(model, self._cache.get("model", key, compute))

    def _model_result(self, model: str, cached: list[Any]) -> ModelResult:
        values, stored, note = cached
        tier = self._from_json(self.plan.addons[model].tier_name or "", stored) if stored else None
        assert not isinstance(tier, PointTier)
        return ModelResult(values, tier, note)

    def _require(self, step: str) -> None:
        if step in self.plan.unavailable:
            raise UnavailableError(self.plan.unavailable[step])
        if step in self.plan.deferred:
            raise DeferredError(step)

    def _in_turns(self, tier: Tier) -> Tier:
        turns = self.info.turns
        if isinstance(tier, PointTier):
            return replace(tier, items=[point for point in tier.items if containing(turns, point.time)])
        return replace(tier, items=common(tier.items, turns))

    def _from_json(self, name: str, stored: list[Any]) -> Tier:
        items, candidates, *notes = stored
        kind = Point if candidates is None else Interval
        if items and not isinstance(items[0], kind):  # read from the disk; the cache need not hold them twice
            items = stored[0] = list(map(kind._make, items))
        if candidates is None:
            tier: Tier = PointTier(name, items)
        else:
            tier = IntervalTier(name, items, candidates=[Candidate(*each) for each in candidates])
        return as_written(replace(tier, notes=notes), self.info.start, self.info.end)


def _digests(tiers: Mapping[str, Tier]) -> dict[str, str]:
    return {name: tier.digest for name, tier in tiers.items()}


def _to_json(tier: Tier) -> list[Any]:
    return [tier.items, tier.candidates if isinstance(tier, IntervalTier) else None, *tier.notes]


def analyze_audio(
    audio: Audio, settings: Settings | None = None, stages: Sequence[str] = ()
) -> tuple[dict[str, Tier], dict[str, float]]:
    """The automatic tiers, by stage, and the measures of all voices together. Without `stages`, the default's run."""
    settings = settings or resolve()
    plan = Plan("default", settings, choose_stages("default", settings, stages))
    graph = Graph(plan, lambda: audio, "", Cache())
    tiers: dict[str, Tier] = {}
    for stage in dict.fromkeys([*plan.inputs, *plan.tier_names]):
        tiers[stage] = graph.run(stage, tiers | {name + AUTO: tier for name, tier in tiers.items()})
    events, (slopes,) = Events.of(tiers), graph.slopes(tiers, [audio.turns])
    tally = {**pool([tally_turn(events, turn, plan.rules) for turn in audio.turns]), **slopes}
    return tiers, compute_measures(tally, plan.rules.thresholds)
