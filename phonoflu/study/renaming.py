"""A recording that was renamed or moved takes its TextGrid and its record along."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from phonoflu.corpus.recordings import RECORDS_FOLDER, Recording
from phonoflu.pipeline.record import Record
from phonoflu.study import acceptances
from phonoflu.study.job import audio_digest, has_stamp
from phonoflu.study.state import as_record, read_record, read_state, state_path, textgrid_path, write_record
from phonoflu.support.files import move


def find_renamed(
    out: Path, recordings: Sequence[Recording], earlier: Sequence[Recording], record_of: Callable[[str], Record]
) -> dict[str, str]:
    """By id, the id under which the same audio was analysed, if that id has lost its file or has another now."""
    names = set(next(os.walk(out / RECORDS_FOLDER / "records"), ("", [], []))[2])
    if not names:
        return {}
    records: dict[str, Record] = {}  # those whose audio may be elsewhere
    unsure = []
    for recording in recordings:
        record = Record()
        if (name := state_path(out, "records", recording.id).name) in names:
            names.remove(name)
            record = record_of(recording.id)
        with suppress(OSError):
            if not has_stamp(recording.audio, record):
                unsure.append((recording, recording.audio.stat().st_size))
                records[recording.id] = record
    for name in names if unsure else ():
        state = read_state(out / RECORDS_FOLDER / "records" / name)
        records[state.get("id", "")] = as_record(state)
    by_size: dict[int | None, set[str]] = defaultdict(set)
    for name, record in records.items():
        if record.audio_digest:  # a failed record of format 1 has no size
            by_size[next(iter(record.audio_stamp), None)].add(name)

    digests = {}
    for recording, size in unsure:
        if any(len(by_size[each]) > (recording.id in by_size[each]) for each in (size, None)):
            with suppress(OSError):
                digests[recording.id] = audio_digest(recording.audio, records[recording.id])
    arrivals = [each for each, _ in unsure if digests.get(each.id, "") not in ("", records[each.id].audio_digest)]
    now = {recording.id: recording for recording in recordings}
    lost: dict[str, list[str]] = defaultdict(list)
    for name in sorted(records, key=lambda name: (not records[name].history.kept, name)) if arrivals else ():
        with suppress(OSError):
            old = records[name].audio_digest
            if old and (name not in now or (digests.get(name) or audio_digest(now[name].audio, records[name])) != old):
                lost[old].append(name)
    return _paired(arrivals, digests, lost, {recording.id: recording for recording in earlier}, now)


def _paired(
    arrivals: Sequence[Recording],
    digests: Mapping[str, str],
    lost: Mapping[str, list[str]],
    earlier: Mapping[str, Recording],
    now: Mapping[str, Recording],
) -> dict[str, str]:
    def may_follow(name: str, new: Recording) -> bool:
        """Equal audio in two files is two recordings, and so are two rows of a table that share a file."""
        old = earlier.get(name)
        if not old or name in now or not old.audio.exists():
            return True
        return old.audio.samefile(new.audio) and (not old.columns or old.columns == new.columns)

    renamed = {}
    for same_name in (True, False):  # among equal audio, the file's name decides first
        for new in (new for new in arrivals if new.id not in renamed):
            names = lost.get(digests[new.id], [])
            fitting = (name for name in names if not same_name or Path(name).name == Path(new.id).name)
            if name := next((name for name in fitting if may_follow(name, new)), None):
                names.remove(name)
                renamed[new.id] = name
    return renamed


def rename_all(out: Path, renamed: Mapping[str, str]) -> list[str]:
    """Carry out the renamings, in chains and circles too. Returns notes on the work that had to make way."""
    waiting, notes = {old: new for new, old in renamed.items()}, []
    while waiting:
        ready = [old for old, new in waiting.items() if new not in waiting] or [next(iter(waiting))]
        for old in ready:
            new = waiting.pop(old)
            if state_path(out, "records", new).exists():
                aside = _rename(out, new, _free_id(out, new))
                if new in waiting:
                    waiting[aside] = waiting.pop(new)
                else:
                    notes.append(f"The TextGrid of the recording that was '{new}' is now {aside}.TextGrid.")
            _rename(out, old, new)
    return notes


def _rename(out: Path, old: str, new: str) -> str:
    """The record goes last, so that the next run finishes a renaming that was stopped."""
    record = read_record(out, old)
    files = [(textgrid_path(out, old), textgrid_path(out, new))]
    files += [(state_path(out, kind, old), state_path(out, kind, new)) for kind in ("cache", acceptances.KIND)]
    if record.playable_copy:
        files.append((out / record.playable_copy, out / f"{new}.wav"))
        record.playable_copy = f"{new}.wav"
    for source, target in files:
        if source.exists() and (not target.exists() or source.samefile(target)):  # the user may have been first
            target.parent.mkdir(parents=True, exist_ok=True)
            move(source, target)
    write_record(out, new, record)
    state_path(out, "records", old).unlink()
    return new


def _free_id(out: Path, name: str) -> str:
    names = (f"{name} (earlier {number})" for number in count(1))
    return next(name for name in names if not textgrid_path(out, name).exists())
