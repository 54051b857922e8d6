"""The Python calls behind `phonoflu analyze` and `phonoflu accept`."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.textgrid import read_textgrid, to_tgt
from phonoflu.annotation.tiers import Grid
from phonoflu.api.planning import make_plan
from phonoflu.api.remembering import Changes, recall, revise
from phonoflu.corpus.decoding import stream_array
from phonoflu.corpus.recordings import RECORDS_FOLDER, Recording, audio_meant_by
from phonoflu.corpus.tables import to_frame
from phonoflu.pipeline.analysis import analyze_recording
from phonoflu.pipeline.cache import Cache
from phonoflu.pipeline.plan import Plan
from phonoflu.pipeline.record import RESULT_STATUSES, Record
from phonoflu.pipeline.settings import flatten, preset_values, setting_key
from phonoflu.stages.registry import STAGES
from phonoflu.stages.stage import WITH_WORDS
from phonoflu.study.accepting import mark_accepted, mark_voice
from phonoflu.study.folder import OutputFolder
from phonoflu.study.options import NAME, Options, describe_changes, write_options
from phonoflu.study.places import Places, absolute
from phonoflu.study.roster import Roster, take_roster
from phonoflu.study.runner import (
    REPORT_OUTDATED,
    Batch,
    Execution,
    check_output,
    locked,
    run_study,
    update_some,
)
from phonoflu.study.state import textgrid_path
from phonoflu.study.tables import MAIN, OutputTable, check_by, make_tables
from phonoflu.support.cores import cpu_cores
from phonoflu.support.errors import UsageError, unknown
from phonoflu.support.files import temporary_folder
from phonoflu.support.lists import as_list

if TYPE_CHECKING:
    import pandas as pd
    import parselmouth
    import tgt

_FOR_WORDS = ("use.transcript", "labels.transcript", "words.model")


@dataclass
class Analysis:
    """What `analyze` found. `updated` has the ids that needed work; the others had not changed."""

    out: Path | None
    _tables: Mapping[str, OutputTable]
    ids: Sequence[str]
    updated: Sequence[str]
    _grid: Callable[[str], Grid]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows of measures.csv for the recordings of this call."""
        wanted = set(self.ids)
        return [row for row in self._tables[MAIN].rows if row["id"] in wanted]

    @property
    def columns(self) -> list[str]:
        return self._tables[MAIN].columns

    @property
    def other_rows(self) -> list[dict[str, Any]]:
        """The rows of the study's other recordings."""
        wanted = set(self.ids)
        return [row for row in self._tables[MAIN].rows if row["id"] not in wanted]

    @property
    def complete(self) -> bool:
        """Whether every recording has a result: none failed, and none is partial."""
        return all(row["status"] in RESULT_STATUSES for row in self.rows)

    @cached_property
    def measures(self) -> "pd.DataFrame":
        """A row for each recording, as in measures.csv."""
        return to_frame(self.rows, self._tables[MAIN].columns)

    @cached_property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """Every table of the output folder by its file name, such as "measures.speakers.csv"."""
        return {name: to_frame(table.rows, table.columns) for name, table in self._tables.items()}

    @cached_property
    def textgrids(self) -> dict[str, "tgt.TextGrid"]:
        """By id, for each recording that did not fail."""
        return {row["id"]: to_tgt(self._grid(row["id"])) for row in self.rows if row["status"] != "failed"}

    @property
    def textgrid(self) -> "tgt.TextGrid":
        """The TextGrid of the only recording."""
        if len(self.ids) > 1:
            raise UsageError(f"There are {len(self.ids)} recordings. Pick one from `textgrids`.")
        if not self.textgrids:
            raise UsageError(self.rows[0]["message"])
        return self.textgrids[self.ids[0]]


def analyze(
    inputs: "str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | parselmouth.Sound | np.ndarray | None" = None,
    out: str | os.PathLike[str] | None = None,
    *,
    sample_rate: float | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    config: str | os.PathLike[str] | None = None,
    stages: Sequence[str] = (),
    use: Mapping[str, str | Sequence[str]] | None = None,
    language: str | None = None,
    words: bool | None = None,
    compare: Sequence[str] | None = None,
    models: Sequence[str | Path] | None = None,
    by: str | Sequence[str] | None = None,
    unset: Sequence[str] = (),
    reset: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    progress: Callable[[int, int], None] = Execution.progress,
    say: Callable[[str], None] = Execution.say,
) -> Analysis:
    """Analyse recordings, as `phonoflu analyze` does; the keywords are that command's options.

    `inputs` is a file, folder, table or manifest, or a list of those; or a `parselmouth.Sound`; or an array with its
    `sample_rate`. With `out`, the results are written to that folder, and corrections made there are kept.
    The folder remembers its inputs and options: one that is left out stays, until `unset` or `reset` takes it away.
    `words=True` adds the words, from transcripts or by recognition, and `words=False` takes them away.
    `by` names columns of your table: the recordings that share them are pooled in the table "measures.by.csv".
    `jobs` is the number of worker processes: by default one for each core, and none for a single recording.
    A long recording uses the cores that no other one needs, unless `jobs` is 0 or 1.
    `progress(done, total)` is called as recordings finish, and `say(message)` with remarks about the run.

    >>> result = phonoflu.analyze("interview.wav", settings={"phrases.min_pause": 0.3})
    >>> result.measures["speech_rate"], result.textgrid.get_tier_by_name("nuclei")
    """
    typed = dict(flatten({**(settings or {}), **({"language": language} if language else {})}))
    typed = {setting_key(key): value for key, value in (*typed.items(), *flatten(use or {}, "use."))}
    typed |= {} if words is None else {WITH_WORDS: words}
    changes = Changes(
        preset,
        typed,
        compare and as_list(compare),
        models and as_list(models),
        as_list(unset),
        reset,
        by and as_list(by),
    )
    changes = changes.after(Path(config)) if config else changes
    if jobs is not None and jobs < 0:
        raise UsageError("The number of jobs cannot be negative.")
    if not isinstance(inputs, str | os.PathLike | Sequence | None):
        if out is not None:
            raise UsageError("An output folder needs recordings that are files. Save the sound, and pass its path.")
        if changes.by:
            raise UsageError("Pooling with `by` needs a table of recordings.")
        return _analyze_in_memory(inputs, sample_rate, _plan(revise(Options(), changes), as_list(stages)))

    named = list(map(str, audio_meant_by(map(absolute, as_list(inputs or ())))))
    with ExitStack() as stack:
        folder = absolute(out) if out is not None else stack.enter_context(temporary_folder())
        prepare = partial(_prepare, folder, named, changes, as_list(stages))
        call = None if (folder / RECORDS_FOLDER).exists() else prepare()  # a wrong call leaves no folder behind
        stack.enter_context(locked(folder, say))
        if not call or (folder / NAME).exists():  # another run may have been first
            call = prepare()
        for note in call.notes:
            say(note)
        call.remember()
        workers = cpu_cores() * (len(call.roster.recordings) > 1) if jobs is None else jobs
        execution = Execution(workers, scheduler, timeout, progress, say, cpu_cores() if jobs is None else 1)
        batch, ids = run_study(call.roster, call.options, call.plan, folder, call.earlier, execution), call.roster.named
        if out is not None:
            return _reported(folder, batch, ids, workers)
        grids = {name: read_textgrid(path) for name in ids if (path := textgrid_path(folder, name)).exists()}
        return Analysis(None, batch.tables, ids, batch.updated, grids.__getitem__)


class _Call(NamedTuple):
    """All that a call will do, checked before anything is written."""

    earlier: OutputFolder | None
    options: Options
    plan: Plan
    roster: Roster
    notes: list[str]
    remember: Callable[[], None]


def _prepare(out: Path, named: Sequence[str], changes: Changes, stages: Sequence[str]) -> _Call:
    earlier = OutputFolder.find(out)
    remembered = recall(out, earlier)
    if not (named or remembered.options.inputs):
        raise UsageError("Name the recordings: audio files, a folder of them, or a table.")
    options = revise(remembered.options, changes)
    if stages and earlier and earlier.preset == options.preset:  # the tiers that are there stay, and stay up to date
        is_off = earlier.settings[WITH_WORDS] and not options.settings.get(WITH_WORDS)
        stages = [*stages, *(stage for stage in earlier.run["stages"] if not (is_off and STAGES[stage].option))]
    plan = _plan(options, stages)
    rows, left = (earlier.recordings(), earlier.recordings_that_left()) if earlier else ((), ())
    roster = take_roster(out, options.inputs, named, rows, left)
    options = replace(options, inputs=tuple(roster.inputs))
    check_output(out, list(map(Path, options.inputs)), roster.recordings)
    check_by(options.by, roster.recordings)

    notes = remembered.notes
    if earlier or remembered.keys:
        before = earlier.options if earlier else remembered.options
        notes += describe_changes(before, options, preset_values(plan.preset, plan.settings))
    if (
        plan.settings["language"] != "en"
        and plan.settings["filled_pauses.method"] != "glm"
        and "words" not in plan.stages
    ):
        notes.append(
            "The language only serves --words and the 2021 formula. The default filler detector is the same for all."
        )
    if "words" not in plan.stages and (
        idle := [key for key in _FOR_WORDS if key in changes.settings.keys() & options.settings.keys()]
    ):
        notes.append(f"{idle[0]} has no effect without --words.")
    places = earlier.places if earlier else Places(out, out)
    return _Call(
        earlier,
        options,
        plan,
        roster,
        notes,
        partial(write_options, out, options.keys(places.shown), remembered.keys),
    )


def _plan(options: Options, stages: Sequence[str]) -> Plan:
    return make_plan(options.preset, options.settings, stages, options.compare, options.models)


def accept(
    out: str | os.PathLike[str],
    ids: Sequence[str] = (),
    *,
    tiers: Sequence[str],
    say: Callable[[str], None] = Execution.say,
) -> Analysis:
    """Mark `tiers` of these recordings (of all, without `ids`) as checked, and bring their rows up to date.

    From then on they are kept like corrected tiers, and count as a person's in agreement and training.
    """

    def mark(folder: OutputFolder, plan: Plan) -> list[str]:
        stages = [tier.strip().lower() for tier in as_list(tiers)]
        for stage in set(stages) - set(plan.tier_names):
            raise unknown("automatic tier", stage, plan.tier_names)
        chosen = [folder.recording(name.removesuffix(".TextGrid")) for name in as_list(ids)] or folder.recordings()
        return mark_accepted(folder.path, [recording.id for recording in chosen], stages, strict=bool(ids))

    return _after(mark, Path(out), say)


def choose_voice(
    out: str | os.PathLike[str], id: str, voice: str | float, *, say: Callable[[str], None] = Execution.say
) -> Analysis:
    """Measure this voice of a recording from now on. `voice` is its label, such as "S2", or a time in its turn."""

    def mark(folder: OutputFolder, _: Plan) -> list[str]:
        recording = folder.recording(id.removesuffix(".TextGrid"))
        mark_voice(folder.result(recording.id), recording.columns, voice)
        return [recording.id]

    return _after(mark, Path(out), say)


def _after(mark: Callable[[OutputFolder, Plan], list[str]], out: Path, say: Callable[[str], None]) -> Analysis:
    """Mark some recordings' records, and bring their rows up to date under the options of the last run."""
    with locked(OutputFolder(out).path, say):
        folder = OutputFolder(out)  # as the run that was waited for left it
        made = tuple(folder.run["stages"])
        # Without what an upgrade has brought since.
        plan = replace(_plan(folder.options, made), stages=made, has_voices="measured_voice" in folder.run["columns"])
        marked = mark(folder, plan)
        workers = cpu_cores() * (len(marked) > 20)
        batch = update_some(folder, set(marked), plan, Execution(workers, say=say))
        return _reported(folder.path, batch, marked, workers)


def _reported(folder: Path, batch: Batch, ids: Sequence[str], workers: int) -> Analysis:
    outdated = folder / RECORDS_FOLDER / REPORT_OUTDATED
    if outdated.exists() or not (folder / "report.html").exists():
        from phonoflu.report.page import write_report

        write_report(folder, jobs=workers or 1)
        outdated.unlink(missing_ok=True)
    return Analysis(folder, batch.tables, ids, batch.updated, lambda name: read_textgrid(textgrid_path(folder, name)))


def _analyze_in_memory(sound: "parselmouth.Sound | np.ndarray", sample_rate: float | None, plan: Plan) -> Analysis:
    from threadpoolctl import threadpool_limits

    if not isinstance(sound, np.ndarray):
        samples, sample_rate, start = sound.values, sound.sampling_frequency, sound.xmin
    elif sample_rate:
        samples, start = sound, 0.0
    else:
        raise UsageError("An array needs its sample_rate, in Hz.")
    record = Record()
    with threadpool_limits(1):  # as for files
        grid = analyze_recording(
            plan, lambda track=0, **how: Audio(stream_array(samples, sample_rate, start), **how), record, Cache()
        )
    name = getattr(sound, "name", None) or "sound"
    return Analysis(None, make_tables(plan, [(Recording(name, Path()), record)]), [name], [name], lambda _: grid)
