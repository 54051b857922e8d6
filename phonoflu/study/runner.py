"""The one runner: bring an output folder up to date with its recordings."""

import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from phonoflu.corpus.recordings import RECORDS_FOLDER, Recording, name_key
from phonoflu.corpus.tables import format_table
from phonoflu.pipeline.plan import Plan
from phonoflu.pipeline.provenance import changed_methods, described, merged_versions, versions
from phonoflu.pipeline.record import DEFERRED, Record
from phonoflu.study import fetching, workers
from phonoflu.study.acceptances import waiting_acceptances
from phonoflu.study.editing import back_up, read_if_present
from phonoflu.study.folder import OutputFolder, run_path, stored_recording
from phonoflu.study.job import Job
from phonoflu.study.options import NAME, Options
from phonoflu.study.places import Places
from phonoflu.study.remarks import find_remarks, with_remarks
from phonoflu.study.renaming import rename_all
from phonoflu.study.roster import Roster
from phonoflu.study.state import read_record, textgrid_path, write_state
from phonoflu.study.strays import describe_stray, find_strays
from phonoflu.study.tables import MAIN, OutputTable, left_out, make_tables, table_columns
from phonoflu.study.upgrades import keep_earlier_tables
from phonoflu.support.digests import bytes_digest
from phonoflu.support.errors import UsageError
from phonoflu.support.files import DRAFT_SUFFIX, write_file

MAX_STRAYS = 20
REPORT_OUTDATED = "report-outdated"
"""A file that stands from the first change until the report has followed, so that a stopped run leaves no stale one."""


@dataclass(frozen=True)
class Execution:
    """How to run, which never changes a result. With 0 `jobs`, the work is done in this process, on `cores`.

    `progress` is told how many recordings are done, of how many that need work, and starts again for those that
    need the recogniser; `say` gets messages for the user.
    """

    jobs: int = 0
    scheduler: str | None = None
    timeout: float | None = None
    progress: Callable[[int, int], None] = lambda done, total: None
    say: Callable[[str], None] = lambda message: None
    cores: int = 1


@dataclass
class Batch:
    """`updated` has the ids that needed work."""

    tables: dict[str, OutputTable]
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


def is_locked(out: Path) -> bool:
    from filelock import FileLock, Timeout

    with suppress(Timeout), FileLock(out / RECORDS_FOLDER / "lock", timeout=0):
        return False
    return True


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
    ours = [out / MAIN, out / NAME, *(textgrid_path(out, recording.id) for recording in recordings)]
    if out.resolve() in (path.resolve() for path in inputs) or any(place(path, path.name) in theirs for path in ours):
        raise UsageError(f"The results would be written among your own files in {out}. Choose another output folder.")


def run_study(
    roster: Roster, options: Options, plan: Plan, out: Path, earlier: OutputFolder | None, execution: Execution
) -> Batch:
    """Bring every recording of `out`, which must be locked, up to date under one plan."""
    for note in [
        *roster.notes,
        *rename_all(out, roster.renamed),
        *(keep_earlier_tables(earlier, plan) if earlier else ()),
    ]:
        execution.say(note)
    record_of = partial(read_record, out) if roster.renamed else roster.record_of
    records = {recording.id: record_of(recording.id) for recording in roster.recordings}
    jobs = (_job_for(recording, plan, out, records[recording.id]) for recording in roster.recordings)
    updated = _work(list(filter(None, jobs)), records, execution)
    places = earlier.places if earlier else Places(out, out)
    strays = find_strays(out, roster.recordings)
    for name, owner in list(strays.items())[:MAX_STRAYS]:
        execution.say(describe_stray(name, owner))
    for note in left_out(((each, records[each.id].under(plan.key)) for each in roster.recordings), options.by):
        execution.say(note)
    run = {
        "place": str(places.here),
        "key": plan.key,
        "options": options.keys(places.store),
        "preset": plan.preset,
        "settings": plan.settings,
        "stages": plan.stages,
        "compare": [other.preset for other in plan.compared],
        "models": list(plan.addons),
        "methods": plan.methods,
        "headings": table_columns(plan, roster.recordings),
        "recordings": [stored_recording(recording, places) for recording in roster.recordings],
        "left": [stored_recording(recording, places) for recording in roster.left],
        "strays": strays,
    }
    return Batch(_publish(out, run, plan, roster.recordings, records, earlier, execution), updated)


def update_some(folder: OutputFolder, ids: Collection[str], plan: Plan, execution: Execution) -> Batch:
    """Take in the acceptances of `ids` and the edits to any TextGrid, and leave all else as the last run left it.

    If `plan` is no longer that run's, as after an upgrade, their stored tiers are only recounted.
    """
    out, recordings, is_outdated = folder.path, folder.recordings(), plan.key != folder.run["key"]
    changed = changed_methods(folder.methods, plan.methods)
    if is_outdated:
        stale = {step: f"{described([step])} has changed since the last analysis. Run analyze." for step in changed}
        plan = replace(plan, unavailable=stale)
    if changed:
        execution.say(f"Since the last analysis, {described(changed)} changed. The stored tiers are only recounted.")
    records = {recording.id: read_record(out, recording.id) for recording in recordings}
    chosen = (each for each in recordings if each.id in ids or has_news(out, each.id, records[each.id]))
    jobs = [Job(each, plan, out, recount=is_outdated or not each.audio.exists()) for each in chosen]
    updated = _work(
        [job for job in jobs if not job.recount or records[job.recording.id].outcome.roles], records, execution
    )
    return Batch(_publish(out, dict(folder.run), plan, recordings, records, folder, execution), updated)


def _job_for(recording: Recording, plan: Plan, out: Path, record: Record) -> Job | None:
    """None if there is nothing to do. A result stays while the whole folder of its audio is out of reach."""
    job = Job(recording, plan, out)
    if job.is_done(record):
        return None
    is_away = not recording.audio.parent.is_dir() or not (recording.audio.exists() or Path(recording.input).exists())
    if not is_away or not record.outcome.roles:
        return job
    return replace(job, recount=True) if has_news(out, recording.id, record) and record.plan == plan.key else None


def has_news(out: Path, recording_id: str, record: Record) -> bool:
    """Whether a person has edited or accepted something since `record` was made."""
    present = read_if_present(textgrid_path(out, recording_id)) if record.output_digest else None
    return present is not None and (
        bytes_digest(present) != record.output_digest or bool(waiting_acceptances(out, recording_id))
    )


def _work(jobs: Sequence[Job], records: dict[str, Record], execution: Execution) -> list[str]:
    if not jobs:
        return []
    out, plan, started = jobs[0].out, jobs[0].plan, time.time()
    write_file(out / RECORDS_FOLDER / REPORT_OUTDATED, "")
    if execution.scheduler or all(job.recount for job in jobs):
        _round(jobs, records, execution, plan)
    elif "words" not in plan.stages:
        _round(jobs, records, execution, fetching.with_encoder(plan))
    else:
        _with_words(jobs, records, execution, fetching.with_encoder(plan))
    _clear_drafts(out, started)
    return [job.recording.id for job in jobs]


def _with_words(jobs: Sequence[Job], records: dict[str, Record], execution: Execution, plan: Plan) -> None:
    """The recogniser is large, so it is fetched only if needed, and has a round of its own with fewer workers."""
    waiting = {job.recording.id: job for job in jobs if job.needs_recogniser}
    fetched = fetching.with_recogniser(plan) if waiting else None
    if first := [job for job in jobs if job.recording.id not in waiting]:
        plan = fetching.with_aligner(plan)
        waiting |= {job.recording.id: job for job in _round(first, records, execution, plan)}
    if waiting:
        ready, memory = fetched or fetching.with_recogniser(plan)
        ready = replace(ready, unavailable={**plan.unavailable, **ready.unavailable})
        _round([replace(job, recogniser_bytes=memory) for job in waiting.values()], records, execution, ready)


def _round(jobs: Sequence[Job], records: dict[str, Record], execution: Execution, plan: Plan) -> list[Job]:
    """Run the jobs under `plan`, and return those that were deferred."""
    deferred = []
    execution.progress(0, len(jobs))
    for done, (job, record) in enumerate(_execute([replace(job, plan=plan) for job in jobs], execution), 1):
        if record.outcome.status == DEFERRED:
            deferred.append(job)
        else:
            records[job.recording.id] = record
        execution.progress(done, len(jobs))
    return deferred


def _publish(
    out: Path,
    run: dict[str, Any],
    plan: Plan,
    recordings: Sequence[Recording],
    records: Mapping[str, Record],
    earlier: OutputFolder | None,
    execution: Execution,
) -> dict[str, OutputTable]:
    """Write the tables, and then run.json."""
    before = earlier.run if earlier else {}
    current = {name: record.under(run["key"]) for name, record in records.items()}
    run["remarks"] = find_remarks(current, plan.settings)
    entries = [(each, with_remarks(each.id, current[each.id], run["remarks"])) for each in recordings]
    tables = make_tables(plan, entries, run.get("columns"), run["options"].get("by", ()))
    texts = {name: format_table(table.rows, table.columns).encode(errors="replace") for name, table in tables.items()}
    results = [record for _, record in entries if record.outcome.measures]
    made_by = [made for record in results for made, _ in record.made_by]
    if "format1_versions" in before and not all(record.made_by for record in results):
        made_by.append(run.setdefault("format1_versions", before["format1_versions"]))
    run["versions"] = merged_versions(made_by) or versions()
    run["columns"] = tables[MAIN].columns
    run["tables"] = {name: bytes_digest(text) for name, text in texts.items()}
    if any(run[key] != before.get(key) for key in ("tables", "strays", "versions", "recordings")):
        write_file(out / RECORDS_FOLDER / REPORT_OUTDATED, "")
    _write_tables(out, texts, before.get("tables", {}), execution.say)
    write_state(run_path(out), run)
    return tables


def _execute(jobs: Sequence[Job], execution: Execution) -> Iterator[tuple[Job, Record]]:
    if execution.scheduler:
        return workers.run_on_cluster(jobs, execution.scheduler, execution.timeout)
    jobs = workers.with_spare_cores(jobs, execution.jobs or execution.cores)
    if execution.jobs:
        return workers.run_locally(jobs, execution.jobs, execution.timeout)
    return workers.run_here(jobs)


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
