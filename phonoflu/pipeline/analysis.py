"""The analysis of one recording, from audio and people's tiers to a TextGrid and a record. It writes nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, Tier, fold
from phonoflu.corrections.history import History
from phonoflu.corrections.merge import Merge
from phonoflu.pipeline import format1, roles
from phonoflu.pipeline.cache import Cache
from phonoflu.pipeline.graph import Graph
from phonoflu.pipeline.measuring import measure
from phonoflu.pipeline.plan import Plan
from phonoflu.pipeline.record import Record
from phonoflu.pipeline.staging import Staging
from phonoflu.support.digests import digest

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
    transcript: Path | None = None,
    while_open: Callable[[Audio, Mapping[str, Tier]], None] = lambda audio, tiers: None,
) -> Grid:
    """Fill in `record` and return the new TextGrid. `own` is the user's; `output` is the last run's, as edited.

    If the audio had to be decoded, `while_open` gets it, with the measured voice's tiers.
    """
    merge = start_merge(plan, record, own, output)
    output = output and Grid(output.start, output.end)  # frees the last run's automatic tiers
    record.turns = selected_turns(merge, plan)
    graph = Graph(plan, *audio_source(plan, open_audio, record.audio_digest, record.turns), cache)
    info = graph.info
    measured = measure_recording(graph, merge, record, columns or {}, transcript)
    if "audio" in vars(graph):
        while_open(graph.audio, measured)
    del graph  # frees the audio before another preset decodes it again

    for other in plan.compared:
        source = audio_source(other, open_audio, record.audio_digest, None)
        _compare(Graph(other, *source, cache), merge, record, columns or {})
    record.computed = cache.computed
    return finish_merge(merge, record, plan.settings, [Grid(info.start, info.end), own, output])


def start_merge(plan: Plan, record: Record, own: Grid | None, output: Grid | None) -> Merge:
    earlier, given = (grid.tiers if grid else () for grid in (output, own))
    history, names = record.history, {tier.name for tier in earlier}
    if history.written:  # a tier that had a stage's name before there was such a stage stays the user's
        theirs = names.intersection(plan.stages).difference(format1.STAGES, history.written, history.checks)
        history.borrowed = sorted({*history.borrowed, *theirs})
    stages = list(plan.tier_names)
    if fold(plan.settings["use.turns"]) == "turns" and "turns" in history.written and "turns" not in history.borrowed:
        # Our own turns now select the speech, so they must stay as they are.
        stages.append("turns")
        if "turns" not in history.checks:
            history.accepting |= {tier.name: tier.digest for tier in earlier if tier.name == "turns"}
    return Merge(earlier, given, stages, history, record.audio_digest)


def selected_turns(merge: Merge, plan: Plan) -> list[Interval] | None:
    return roles.select_turns(merge.selectable, plan.settings, join=plan.has_voices)


def measure_recording(
    graph: Graph, merge: Merge, record: Record, columns: Mapping[str, str], transcript: Path | None = None
) -> dict[str, Tier]:
    staging = Staging(graph, merge)
    record.outcome = measure(staging, columns, transcript)
    record.overview, record.candidates = graph.info.overview, staging.candidates
    return staging.measured


def finish_merge(merge: Merge, record: Record, settings: Mapping[str, Any], grids: Sequence[Grid | None]) -> Grid:
    tiers, edges = merge.assemble(), [edge for grid in grids if grid for edge in (grid.start, grid.end)]
    record.outcome.notes += merge.notes
    record.measured = roles.measured_digest(tiers, record.outcome.roles, settings)
    return Grid(min(edges), max(edges), tiers)


def _compare(graph: Graph, merge: Merge, record: Record, columns: Mapping[str, str]) -> None:
    """Put another preset's tiers beside the main ones. It sees nobody's tiers or corrections."""
    preset, alone = graph.plan.preset, Merge((), (), graph.plan.tier_names, History(), "")
    record.compared[preset] = measure(Staging(graph, alone), columns)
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
) -> tuple[OpenAudio, str]:
    """A way to open the audio as the stages see it, and a key for what that gives."""
    options = audio_options(plan.settings, turns)
    return partial(open_audio, **options), digest(audio, plan.method_keys["decoding"], options)
