"""The one runner: bring an output folder up to date with its recordings."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from phonoflu.corpus.recordings import RECORDS_FOLDER, Recording, name_key
from phonoflu.corpus.tables import format_table
from phonoflu.pipeline.plan import Plan
from phonoflu.pipeline.provenance import versions
from phonoflu.pipeline.record import Record
from phonoflu.study import workers
from phonoflu.study.editing import back_up, read_if_present
from phonoflu.study.folder import OutputFolder, run_path, stored_path
from phonoflu.study.job import Job, run_job
from phonoflu.study.state import read_record, read_state, textgrid_path, write_state
from phonoflu.study.tables import MAIN, OutputTable, make_tables, table_columns
from phonoflu.support.digests import bytes_digest
from phonoflu.support.errors import UnavailableError, UsageError
from phonoflu.support.files import DRAFT_SUFFIX, file_digest, write_file

REPORT_OUTDATED = "report-outdated"
"""A file that stands from the first change until the report has followed, so that a stopped run leaves no stale one."""


@dataclass(frozen=True)
class Execution:
    """How to run, which never changes a result. With 0 `jobs`, the work is done in this process.

    `progress` is told how many recordings are done, of how many that need work; `say` gets messages for the user.
    """

    jobs: int = 0
    scheduler: str | None = None
    timeout: float | None = None
    progress: Callable[[int, int], None] = lambda done, total: None
    say: Callable[[str], None] = lambda message: None


@dataclass
class Batch:
    """`updated` has the ids that needed work."""

    sheets: dict[str, OutputTable]
    updated: list[str]


@contextmanager
def locked(out: Path, say: Callable[[str], None] = lambda message: None) -> Iterator[None]:
    """Hold the output folder. A second run waits for the first; the lock goes with a process that dies."""
    from filelock import FileLock, Timeout

    (out / RECORDS_FOLDER).mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / RECORDS_FOLDER / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say(f"Waiting for another phonoflu to finish with {out}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def check_output(out: Path, inputs: Sequence[Path], recordings: Sequence[Recording]) -> None:
    """Refuse an output folder that would write to an input, or put a TextGrid where the user's own would be."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file. Name a folder for the results.")
    real: dict[Path, str] = {}

    def place(path: Path, name: str) -> tuple[str, str]:
        if path.parent not in real:
            real[path.parent] = os.path.realpath(path.parent)
        return real[path.parent], name_key(name)

    theirs = {place(recording.audio, f"{recording.audio.stem}.TextGrid") for recording in recordings}
    files = (*inputs, *(recording.textgrid for recording in recordings if recording.textgrid))
    theirs |= {place(path, path.name) for file in files for path in (file.absolute(), file.resolve())}
    ours = [out / MAIN, *(textgrid_path(out, recording.id) for recording in recordings)]
    if out.resolve() in (path.resolve() for path in inputs) or any(place(path, path.name) in theirs for path in ours):
        raise UsageError(f"The results would be written among your own files in {out}. Choose another output folder.")


def run_batch(recordings: Sequence[Recording], plan: Plan, out: Path, execution: Execution) -> Batch:
    """Update `out`, which must be locked."""
    earlier = read_state(run_path(out))
    listed = list(recordings)
    if earlier:
        listed = _with_earlier(recordings, plan, OutputFolder(out, earlier), execution.say)
    records = {recording.id: read_record(out, recording.id) for recording in listed}
    pending = [recording for recording in listed if not Job(recording, plan, out).is_done(records[recording.id])]
    started, outdated = time.time(), out / RECORDS_FOLDER / REPORT_OUTDATED
    if pending:
        write_file(outdated, "")
        ready = plan if execution.scheduler else _prepared(plan)
        jobs = [Job(recording, ready, out) for recording in pending]
        execution.progress(0, len(jobs))
        for done, (job, record) in enumerate(_execute(jobs, execution), 1):
            records[job.recording.id] = record
            execution.progress(done, len(jobs))

    sheets = make_tables(plan, [(recording, records[recording.id]) for recording in listed])
    texts = {name: format_table(sheet.rows, sheet.columns).encode() for name, sheet in sheets.items()}
    written = earlier.get("tables", {})
    run = {
        "key": plan.key,
        "preset": plan.preset,
        "settings": plan.settings,
        "stages": plan.stages,
        "compare": [other.preset for other in plan.compared],
        "models": list(plan.addons),
        "versions": versions() if pending or not earlier else earlier["versions"],
        "headings": table_columns(plan, listed),
        "columns": sheets[MAIN].columns,
        "tables": {name: bytes_digest(text) for name, text in texts.items()},
        "recordings": [_entry(out, recording) for recording in listed],
    }
    if run["tables"] != written:
        write_file(outdated, "")
    _write_tables(out, texts, written, execution.say)
    write_state(run_path(out), run)
    if outdated.exists():
        _clear_drafts(out, started)
    return Batch(sheets, [recording.id for recording in pending])


def _with_earlier(
    recordings: Sequence[Recording], plan: Plan, folder: OutputFolder, say: Callable[[str], None]
) -> list[Recording]:
    """This call's recordings, after those that other inputs brought to the folder under the same settings."""
    listed = {name_key(recording.id): recording for recording in recordings}
    sources = {recording.source for recording in recordings}
    merged, left_out = {}, 0
    same_settings = (folder.preset, folder.settings) == (plan.preset, plan.settings)
    for entry in folder.run["recordings"]:
        key = name_key(entry["id"])
        if key in listed:
            merged[key] = listed[key]
            if entry["audio"].partition("\n")[0] != str(listed[key].audio):
                _refuse_other_audio(folder, listed[key])
        elif entry["input"] not in sources and (earlier := folder.recording(entry["id"])).audio.exists():
            left_out += not same_settings
            if same_settings:
                merged[key] = earlier
    if left_out:
        say(
            f"{left_out} earlier recording(s) had other settings, and are left out of the tables. Their TextGrids stay."
        )
    return list((listed if merged.keys() <= listed.keys() else merged | listed).values())


def _refuse_other_audio(folder: OutputFolder, recording: Recording) -> None:
    """Corrections of one recording must not be applied to another that happens to have its name."""
    earlier = folder.recording(recording.id).audio
    if earlier.is_file() and recording.audio.is_file() and file_digest(earlier) != file_digest(recording.audio):
        raise UsageError(
            f"{recording.audio} would share the id '{recording.id}' with {earlier}, whose results are in "
            f"{folder.path}. Choose another output folder."
        )


def _entry(out: Path, recording: Recording) -> dict[str, Any]:
    textgrid = stored_path(out, recording.textgrid) if recording.textgrid else ""
    audio = stored_path(out, recording.audio)
    return {
        "id": recording.id,
        "input": recording.source,
        "audio": audio,
        "textgrid": textgrid,
        "columns": recording.columns,
    }


def _prepared(plan: Plan) -> Plan:
    """Fetch the encoder once, rather than in each worker; if that fails, no worker need try."""
    unavailable = {}
    for stage in plan.stages:
        if "encoder_folder" in (options := plan.options(stage)):
            from phonoflu.networks.encoder import WHISPER_TINY

            try:
                WHISPER_TINY.prepare(options["encoder_folder"])
            except UnavailableError as error:
                unavailable[stage] = str(error)
    ready = replace(plan, unavailable=unavailable, compared=tuple(map(_prepared, plan.compared)))
    _ = ready.key  # cached on the plan, so that the workers are spared it
    return ready


def _execute(jobs: Sequence[Job], execution: Execution) -> Iterator[tuple[Job, Record]]:
    if execution.scheduler:
        return workers.run_on_cluster(jobs, execution.scheduler)
    if execution.jobs:
        return workers.run_locally(jobs, execution.jobs, execution.timeout)
    return ((job, run_job(job)) for job in jobs)


def _clear_drafts(out: Path, before: float) -> None:
    """Remove what a killed run left half-written. A newer draft may belong to a command that is still at work."""
    for folder, _, names in os.walk(out):
        for draft in (Path(folder, name) for name in names if name.endswith(DRAFT_SUFFIX)):
            with suppress(OSError):
                if draft.stat().st_mtime < before:
                    draft.unlink()


def _write_tables(
    out: Path, texts: Mapping[str, bytes], written: Mapping[str, str], say: Callable[[str], None]
) -> None:
    """Write the tables and remove outdated ones. One that someone has changed is copied to the backups first."""
    for name in {**texts, **written}:
        path, text = out / name, texts.get(name)
        present = read_if_present(path)
        if present not in (None, text) and bytes_digest(present or b"") != written.get(name):
            say(f"{name} had been changed; that version is now {back_up(out, path, present or b'')}.")
        if text is None:
            path.unlink(missing_ok=True)
        else:
            write_file(path, text)
