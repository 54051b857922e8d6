"""The analysis of one recording, from audio and people's tiers to a TextGrid and a record. It writes nothing."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, PointTier, Tier
from phonoflu.corrections.history import AUTO, History
from phonoflu.corrections.inconsistencies import find_inconsistencies
from phonoflu.corrections.merge import Merge
from phonoflu.measures.catalog import compute_measures
from phonoflu.measures.counting import events_of
from phonoflu.measures.labels import tally_labels
from phonoflu.measures.spread import Spread, pool
from phonoflu.pipeline import roles
from phonoflu.pipeline.cache import Cache
from phonoflu.pipeline.graph import Graph
from phonoflu.pipeline.plan import Plan, stage_of
from phonoflu.pipeline.record import Outcome, Record
from phonoflu.stages.registry import STAGES
from phonoflu.support.digests import digest
from phonoflu.support.errors import InputError, UnavailableError

MIN_DURATION = 0.128
"""The window of Praat's intensity analysis at 50 Hz; also about the shortest syllable."""

OpenAudio = Callable[..., Audio]
"""Takes the keyword arguments of `Audio`."""


def analyze_recording(
    plan: Plan,
    open_audio: OpenAudio,
    record: Record,
    cache: Cache,
    *,
    own: Grid | None = None,
    output: Grid | None = None,
    columns: Mapping[str, str] | None = None,
) -> Grid:
    """Fill in `record` and return the new TextGrid. `own` is the user's; `output` is the last run's, as edited."""
    merge = start_merge(plan, record, own, output)
    record.turns = roles.select_turns(merge.people, plan.settings)
    graph = Graph(plan, *audio_source(plan, open_audio, record.audio_digest, record.turns), cache)
    info = graph.info
    measure_recording(graph, merge, record, columns or {})
    del graph  # frees the audio before another preset decodes it again

    for other in plan.compared:
        source = audio_source(other, open_audio, record.audio_digest, None)
        _compare(Graph(other, *source, cache), merge, record, columns or {})
    record.computed = cache.computed
    return finish_merge(merge, record, plan.settings, [Grid(info.start, info.end), own, output])


def start_merge(plan: Plan, record: Record, own: Grid | None, output: Grid | None) -> Merge:
    earlier, given = (grid.tiers if grid else () for grid in (output, own))
    return Merge(earlier, given, plan.tier_names, record.history, record.audio_digest)


def measure_recording(graph: Graph, merge: Merge, record: Record, columns: Mapping[str, str]) -> None:
    analysis = _Analysis(graph, merge)
    record.outcome = analysis.run(columns)
    record.overview, record.candidates = graph.info.overview, analysis.candidates


def finish_merge(merge: Merge, record: Record, settings: Mapping[str, Any], grids: Sequence[Grid | None]) -> Grid:
    tiers, edges = merge.assemble(), [edge for grid in grids if grid for edge in (grid.start, grid.end)]
    record.outcome.notes += merge.notes
    record.measured = roles.measured_digest(tiers, record.outcome.roles, settings)
    return Grid(min(edges), max(edges), tiers)


def _compare(graph: Graph, merge: Merge, record: Record, columns: Mapping[str, str]) -> None:
    """Put another preset's tiers beside the main ones. It sees nobody's tiers or corrections."""
    preset, alone = graph.plan.preset, Merge((), (), graph.plan.tier_names, History(), "")
    record.compared[preset] = _Analysis(graph, alone).run(columns)
    add_compared(preset, [replace(tier, name=f"{tier.name} ({preset})") for tier in alone.assemble()], merge, record)


def add_compared(preset: str, tiers: Sequence[Tier], merge: Merge, record: Record) -> None:
    for added in map(merge.add, tiers):
        if isinstance(added, IntervalTier) and added.candidates:
            record.candidates[added.name] = list(added.candidates)
    if record.compared[preset].status == "partial":
        record.outcome.status = "partial"
        record.outcome.notes += [f"{preset}: {note}" for note in record.compared[preset].notes]


def audio_options(settings: Mapping[str, Any], turns: Sequence[Interval] | None) -> dict[str, Any]:
    options = {"channel": settings["audio.channel"], "as_recorded": settings["audio.as_recorded"], "turns": turns}
    return options | ({"track": track} if (track := settings.get("audio.track")) else {})


def audio_source(
    plan: Plan, open_audio: OpenAudio, audio: str, turns: Sequence[Interval] | None
) -> tuple[Callable[[], Audio], str]:
    """A way to open the audio as the stages see it, and a key for what that gives."""
    options = audio_options(plan.settings, turns)
    return partial(open_audio, **options), digest(audio, plan.method_keys["decoding"], options)


class _Analysis:
    """One plan on one recording. `tiers` holds what is in effect for each stage and role."""

    def __init__(self, graph: Graph, merge: Merge) -> None:
        self.graph, self.merge, self.plan = graph, merge, graph.plan
        self.outcome = Outcome("ok", list(graph.info.notes))
        self.tiers: dict[str, Tier] = {}
        self.candidates: dict[str, list[Any]] = {}
        self._automatic: dict[str, Tier] = {}
        self._untouched: dict[str, Tier] = {}

    def run(self, columns: Mapping[str, str]) -> Outcome:
        outcome, turns = self.outcome, self.graph.info.turns
        selected = sum(turn.duration for turn in turns)
        outcome.measures = {"duration_s": selected}
        self.merge.start(turns)
        added = {addon.tier_name for addon in self.plan.addons.values()}
        for stage in dict.fromkeys([*self.plan.inputs, *self.plan.tier_names]):
            if stage not in added:
                self._run_stage(stage, can_run=selected >= MIN_DURATION)
        if not turns:
            return self._without_measures("no_speech", "The selected turns or times hold none of the recording.")
        if selected < MIN_DURATION:
            return self._without_measures("too_short", f"Too short to analyse: {selected:.3f} s.")
        if not self._has_speech():
            return self._without_measures("no_speech", "No speech was found.")
        self._measure(columns)
        by_hand = {stage for stage, state in outcome.checked.items() if state != "accepted"}
        before = self._as_untouched("nuclei") if outcome.checked.get("phrases") == "corrected" else None
        outcome.notes += find_inconsistencies(self.tiers, by_hand, turns, self.plan.rules.min_pause, before)
        for model in self.plan.addons:
            self._apply(model)
        return outcome

    def _run_stage(self, stage: str, *, can_run: bool) -> None:
        kind = self.plan.kind(stage)
        manual = self._used(stage) if stage in STAGES else None
        fresh: Tier | None = None
        problem = ""
        try:
            fresh = self.graph.run(stage, self.tiers | self._automatic) if can_run else kind(stage)
            self._automatic[stage + AUTO] = fresh
        except UnavailableError as error:
            problem = str(error)
        if (tier := self._settle(stage, fresh)) and not isinstance(tier, kind) and not manual:
            raise InputError(f"The tier '{tier.name}' is of the wrong kind for its stage. Rename it in Praat.")
        if manual:
            if stage in self.outcome.checked:
                self.outcome.notes.append(f"'{manual.name}' is used, not the {self.outcome.checked[stage]} {stage}.")
            self.tiers[stage], self.outcome.roles[stage], self.outcome.checked[stage] = manual, manual.name, "manual"
            self.outcome.unchecked.pop(stage, None)
        elif not tier or (stage in self.merge.unchecked and not fresh):
            self.tiers.pop(stage, None)
            self._lack(problem)
        elif stage in self.merge.history.borrowed:
            self.outcome.notes.append(f"Your tier '{stage}' is not measured. To measure it, add --use {stage}={stage}.")

    def _settle(self, stage: str, fresh: Tier | None) -> Tier | None:
        tier, automatic = self.merge.settle(stage, fresh, partial(self._as_untouched, stage))
        if isinstance(automatic, IntervalTier) and automatic.candidates:
            self.candidates[automatic.name] = list(automatic.candidates)
        if tier:
            self.tiers[stage], self.outcome.roles[stage] = tier, tier.name
        if check := self.merge.history.checks.get(stage):
            self.outcome.checked[stage] = check.state
        if parts := self.merge.unchecked.get(stage):
            self.outcome.unchecked[stage] = parts
        return tier

    def _as_untouched(self, stage: str) -> Tier | None:
        """A stage's result as it would be if nobody had corrected anything."""
        if stage in self.plan.stages and stage not in self._untouched:
            for needed in self.plan.inputs[stage]:
                self._as_untouched(stage_of(needed))
            with suppress(UnavailableError):
                self._untouched[stage] = self._untouched[stage + AUTO] = self.graph.run(stage, self._untouched)
        return self._untouched.get(stage)

    def _used(self, role: str, name: str = "") -> Tier | None:
        if not (name := name or self.plan.settings[f"use.{role}"]):
            return None
        # Labels typed into a stage's tier, such as "uh" and "um", can be counted too.
        tiers = [*self.merge.people, *(t for stage, t in self.tiers.items() if role == "events" and t.name == stage)]
        tier = roles.tier_for(role, name, list(dict.fromkeys(tiers)), self.plan.settings)
        if tier is None:
            otherwise = STAGES[role].otherwise if role in STAGES else "Its labels are not counted."
            self._lack(f"{roles.missing_tier(name, self.merge.people)} {otherwise}")
        return tier

    def _has_speech(self) -> bool:
        """Judged by the most telling tier that there is. A person who marked phrases has the last word."""
        phrases, nuclei, segments, units = map(self.tiers.get, ("phrases", "nuclei", "segments", "pseudo_syllables"))
        if isinstance(phrases, IntervalTier):
            voiceless = isinstance(nuclei, PointTier) and not nuclei.items
            return bool(phrases.labelled) and (not voiceless or "phrases" in self.outcome.checked)
        if isinstance(units, IntervalTier) and not events_of("pseudo_syllables", units):
            return False
        return not isinstance(segments, IntervalTier) or len(segments.labelled) > len(self.graph.info.turns)

    def _measure(self, columns: Mapping[str, str]) -> None:
        outcome, settings, turns = self.outcome, self.plan.settings, self.graph.info.turns
        stated = roles.stated_word_count(columns, settings)
        supplied = {name: self._used(name) for name, stage in STAGES.items() if not (stage.methods or stage.selects)}
        if not settings["use.words"] and stated is None:
            with suppress(InputError):
                supplied["words"] = roles.tier_for("words", "words", self.merge.people, settings)
        tallies = self.graph.tallies({**self.tiers, **{role: tier for role, tier in supplied.items() if tier}})
        whole = dict(pool(tallies))
        if stated is not None and not supplied["words"]:
            whole["words"] = Spread(stated)
        outcome.tallies = [[*turn, tally] for turn, tally in zip(turns, tallies, strict=True) if settings["use.turns"]]
        outcome.tally = whole
        outcome.measures = compute_measures(whole, self.plan.rules.thresholds)
        for name in settings["use.events"]:
            if tier := self._used("events", name):
                outcome.labels[name] = tally_labels(tier, turns)

    def _apply(self, model: str) -> None:
        addon = self.plan.addons[model]
        tiers = {tier.name: tier for tier in self.merge.people} | self.tiers
        try:
            result = self.graph.apply(model, tiers, self.outcome.measures)
        except UnavailableError as error:
            return self._lack(str(error))
        self.outcome.measures = {**self.outcome.measures, **result.values}
        self.outcome.notes += filter(None, [result.note])
        if addon.tier_name:
            tier, count = self._settle(addon.tier_name, result.tier), f"n_{addon.tier_name}"
            if isinstance(tier, IntervalTier) and count in addon.columns:
                self.outcome.measures[count] = len(tier.labelled)

    def _lack(self, note: str) -> None:
        self.outcome.status = "partial"
        if note not in self.outcome.notes:
            self.outcome.notes.append(note)

    def _without_measures(self, status: str, note: str) -> Outcome:
        self.outcome.status = status
        self.outcome.notes.insert(0, note)
        return self.outcome
