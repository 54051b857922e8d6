"""Which recordings a study has now: those of all its inputs, each once, and those that are only out of reach."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from phonoflu.corpus import tables
from phonoflu.corpus.recordings import Neighbours, Recording, name_key, recordings_of, refuse_empty, shared_id
from phonoflu.pipeline.record import Record
from phonoflu.study.options import NAME
from phonoflu.study.renaming import find_renamed
from phonoflu.study.state import read_record
from phonoflu.support.errors import MissingError, UsageError
from phonoflu.support.files import file_digest
from phonoflu.text.wording import some


@dataclass
class Roster:
    """`named` has the ids that this call's inputs lead to. `renamed` gives the earlier id of a recording by its new
    one, and `left` has the recordings that no longer have a row. `record_of` reads an id's record only once."""

    inputs: list[str]
    recordings: list[Recording]
    named: list[str]
    record_of: Callable[[str], Record]
    renamed: dict[str, str] = field(default_factory=dict)
    left: list[Recording] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def take_roster(
    out: Path, remembered: Sequence[str], named: Sequence[str], earlier: Sequence[Recording], left: Sequence[Recording]
) -> Roster:
    """List the `remembered` inputs and the `named` ones. `earlier` had rows at the last run, and `left` before that."""
    before: dict[str, list[Recording]] = defaultdict(list)
    for recording in earlier:
        before[recording.input].append(recording)
    listed, missing = _read_inputs(out, remembered, set(named), before, list(dict.fromkeys([*remembered, *named])))
    files = _Files(out, earlier)
    recordings = files.with_unique_ids(
        files.each_once([each for found in listed.values() for each in found]), set(named)
    )
    absent = [recording for path in missing for recording in before[path]]
    record_of = cache(partial(read_record, out))
    renamed = find_renamed(out, recordings, [*left, *earlier], record_of)
    waiting, moved = _still_absent(out, absent, recordings, set(renamed.values()))
    everyone = _in_order([*recordings, *waiting], earlier if waiting else ())
    if not everyone:
        raise UsageError(f"There are no recordings in {some([*listed, *missing])}. Name some, or a folder of them.")

    ids, used = {recording.id for recording in everyone}, {recording.input for recording in everyone}
    spare = {
        path
        for path, found in listed.items()
        if found and path not in used and not _is_table(path) and files.is_spare(found)
    }
    inputs = [path for path in dict.fromkeys([*remembered, *named]) if path in listed or path in missing]
    inputs = [path for path in inputs if path not in moved and path not in spare]
    known = ids | set(renamed.values())
    gone = [recording for recording in earlier if recording.id not in known]
    notes = [f"{path} is missing. Its {len(before[path])} row(s) stay as they are. To drop them, take it out of {NAME}."
             for path in missing if path not in moved]  # fmt: skip
    if renamed:
        notes.append(f"Renamed, with their TextGrids: {some(f'{old} -> {new}' for new, old in renamed.items())}.")
    if gone:
        notes.append(f"No longer among the inputs: {some(each.id for each in gone)}. Their TextGrids stay.")
    called = {
        name for path in named for recording in listed.get(path, before[path]) for name in files.ids_of(recording)
    }
    chosen = [recording.id for recording in everyone if not named or recording.id in called]
    away = [*(each for each in left if each.id not in known), *gone]
    return Roster(inputs, everyone, chosen, record_of, renamed, away, notes)


def _read_inputs(
    out: Path, remembered: Sequence[str], named: Collection[str], before: dict[str, list[Recording]], paths: list[str]
) -> tuple[dict[str, list[Recording]], list[str]]:
    """The recordings of each input that is there, and the inputs that are missing. A deleted file is neither."""
    listed, missing, beside = {}, [], Neighbours()
    for path in paths:
        try:
            listed[path] = recordings_of(Path(path), beside, out)
        except MissingError:
            if path in named and not before[path]:
                raise
            if [str(each.audio) for each in before[path]] != [path] or not Path(path).parent.is_dir():
                missing.append(path)
            continue
        if not listed[path] and path in named and path not in remembered:
            refuse_empty(Path(path))
    return listed, missing


def _is_table(path: str) -> bool:
    return Path(path).suffix.lower() in (*tables.SUFFIXES, ".toml")


class _Files:
    """Tells which listings of several inputs are one recording."""

    def __init__(self, out: Path, earlier: Sequence[Recording]) -> None:
        self._out, self._real = out, cache(os.path.realpath)
        self._earlier = {recording.id: recording for recording in earlier}
        self._rows: dict[tuple[str, str], list[Recording]] = defaultdict(list)

    def _file(self, recording: Recording) -> tuple[str, str]:
        return self._real(recording.audio.parent), recording.audio.name

    def _had(self, recording: Recording) -> bool:
        earlier = self._earlier.get(recording.id)
        return earlier is not None and self._file(earlier) == self._file(recording)

    def each_once(self, listings: Sequence[Recording]) -> list[Recording]:
        """A row for each id that a table gives a file, or else one for the file. A table's columns always count."""
        by_file: dict[tuple[str, str], list[Recording]] = defaultdict(list)
        for listing in listings:
            by_file[self._file(listing)].append(listing)
        for file, same in by_file.items():
            if len(same) == 1:
                self._rows[file] = same
                continue
            names = list(dict.fromkeys(each.id for each in same if each.has_id)) or [max(same, key=self._claim).id]
            for name in names:
                parts = [each for each in same if each.id == name or not each.has_id]
                columns = {column: cell for each in parts for column, cell in each.columns.items()}
                in_tables = [each for each in parts if _is_table(each.input)]
                main = in_tables[-1] if in_tables else next(each for each in parts if each.id == name)
                self._rows[file].append(
                    replace(main, id=name, columns=columns, has_id=any(each.has_id for each in parts))
                )
        rows = (row for listing in listings for row in self._rows[self._file(listing)] if row.id == listing.id)
        return list({id(row): row for row in rows}.values())

    def _claim(self, listing: Recording) -> tuple[bool, bool]:
        """A file keeps the id that it had, above all one with corrections."""
        return self._had(listing), self._had(listing) and bool(read_record(self._out, listing.id).history.checks)

    def ids_of(self, listing: Recording) -> list[str]:
        rows = () if listing.has_id else self._rows[self._file(listing)]
        return [row.id for row in rows] or [listing.id]

    def is_spare(self, listings: Sequence[Recording]) -> bool:
        """Whether an input that gives no row can be forgotten: a folder holds it, or a copy has taken its place."""
        path = listings[0].input
        rows = [(listing, row) for listing in listings for row in self._rows[self._file(listing)]]
        return all(row is listing or Path(path).is_relative_to(row.input) for listing, row in rows)

    def with_unique_ids(self, recordings: Sequence[Recording], named: Collection[str]) -> list[Recording]:
        """A copy of a recording under the same id, in a later input, takes its place. Other audio is refused."""
        found: dict[str, Recording] = {}
        for recording in recordings:
            if (other := found.setdefault(name_key(recording.id), recording)) is not recording:
                at_once = other.input == recording.input or (other.input in named and recording.input in named)
                if at_once or not (self._had(recording) or _same_audio(other, recording)):
                    raise shared_id(other, recording)
                found[name_key(recording.id)] = recording
        return list(found.values())


def _same_audio(first: Recording, second: Recording) -> bool:
    return not (first.audio.is_file() and second.audio.is_file()) or file_digest(first.audio) == file_digest(
        second.audio
    )


def _still_absent(
    out: Path, absent: Sequence[Recording], present: Sequence[Recording], followed: Collection[str]
) -> tuple[list[Recording], set[str]]:
    """The recordings of missing inputs that have not turned up elsewhere, and the inputs that mostly have.

    One with the id of a missing recording is that recording if its input has the same audio for any such id. Otherwise
    it may be another session's, to which the corrections must not go.
    """
    by_id = {name_key(recording.id): recording for recording in present}
    twins: dict[tuple[str, str], list[tuple[Recording, Recording]]] = defaultdict(list)
    for old in absent:
        if (new := by_id.get(name_key(old.id))) and old.id not in followed:
            twins[old.input, new.input].append((old, new))
    for pairs in twins.values():
        digests = ((read_record(out, old.id).audio_digest, new.audio) for old, new in pairs)
        if not any(not digest or (audio.is_file() and file_digest(audio) == digest) for digest, audio in digests):
            old, new = pairs[0]
            raise UsageError(
                f"{new.audio} would share the id '{new.id}' with {old.audio}, which is missing. "
                f"If it replaces that recording, take {old.input} out of {out / NAME}."
            )
    waiting = [old for old in absent if name_key(old.id) not in by_id and old.id not in followed]
    total, unseen = (Counter(each.input for each in group) for group in (absent, waiting))
    moved = {path for path in total if unseen[path] <= total[path] / 2}
    return [old for old in waiting if old.input not in moved], moved


def _in_order(recordings: list[Recording], earlier: Sequence[Recording]) -> list[Recording]:
    places = {recording.id: at for at, recording in enumerate(earlier)}
    return sorted(recordings, key=lambda recording: places.get(recording.id, len(places)))
