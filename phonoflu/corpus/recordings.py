"""From what the user names (files, folders, tables, manifests) to a list of recordings."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NoReturn

from phonoflu.corpus import tables, transcripts
from phonoflu.corpus.manifests import read_manifest
from phonoflu.support.errors import MissingError, UsageError

RECORDS_FOLDER = ".phonoflu"
AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".au", ".snd", ".sph", ".nist", ".caf"),
    *(".flac", ".wv", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".wma", ".amr", ".3gp", ".dss"),
    *(".webm", ".mka", ".mkv", ".mp4", ".m4v", ".mov", ".avi", ".wmv", ".mpg", ".mpeg", ".mts"),
)
_AUDIO_COLUMNS = ("audio", "file", "filename", "path", "audio_file", "audio_path", "recording", "wav", "sound")


@dataclass(frozen=True)
class Recording:
    """`textgrid` holds the user's tiers; `columns` are those of its table; `input` is what led to it.

    With `has_id`, the table gave its id. `transcript` is the file that the table names, or else one beside the audio.
    """

    id: str
    audio: Path
    textgrid: Path | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    input: str = field(default="", compare=False)
    has_id: bool = field(default=False, compare=False)
    transcript: Path | None = None


def find_recordings(inputs: Iterable[str | Path], out: Path | None = None) -> list[Recording]:
    """List the recordings of each input. Raises `UsageError` if there are none, or if two would share an id.

    Output folders within an input folder, `out` among them, are passed over.
    """
    beside = Neighbours()
    found: dict[str, Recording] = {}
    for path in map(Path, inputs):
        for recording in recordings_of(path, beside, out) or refuse_empty(path):
            if (other := found.setdefault(name_key(recording.id), recording)) != recording:
                raise shared_id(other, recording)
    return list(found.values())


def recordings_of(path: Path, beside: "Neighbours", out: Path | None) -> list[Recording]:
    return [replace(recording, input=str(path)) for recording in _recordings_of(path, beside, out)]


def refuse_empty(path: Path) -> NoReturn:
    raise UsageError(f"There are no recordings in {path}. Name audio files, a folder of them, or a table.")


def shared_id(first: Recording, second: Recording) -> UsageError:
    return UsageError(
        f"{first.audio} and {second.audio} would share the id '{second.id}'. "
        "Rename one, or list them in a table with an 'id' column."
    )


def _recordings_of(path: Path, beside: "Neighbours", out: Path | None) -> Iterator[Recording]:
    if not path.exists():
        raise MissingError(f"{path} does not exist. Check the path, and put it in quotes if it has spaces.")
    path = Path(os.path.abspath(path))  # noqa: PTH100 (resolving a link would change the recording's name)
    if path.is_dir():
        for audio in walk_files(path, AUDIO_SUFFIXES, skip_outputs=True, skip=out):
            yield Recording(id_below(path, audio), audio, beside.textgrid(audio), transcript=beside.transcript(audio))
    elif path.suffix.lower() == ".toml":
        manifest = read_manifest(path)
        listed = _listed_in(manifest.table, beside)
        yield from (recording for recording in listed if manifest.selects(recording.columns))
    elif path.suffix.lower() in tables.SUFFIXES:
        yield from _listed_in(path, beside)
    elif path.suffix.lower() in (".textgrid", ".xls", ".ods"):
        raise UsageError(f"{path.name} is not a recording. Name the audio file, or a table saved as CSV or xlsx.")
    else:
        yield Recording(id_below(path.parent, path), path, beside.textgrid(path), transcript=beside.transcript(path))


def walk_files(
    root: Path, suffixes: Iterable[str], *, skip_outputs: bool = False, skip: Path | None = None
) -> list[Path]:
    """The files below `root` with one of the (lower-case) suffixes, sorted. Hidden ones are left out."""
    found, seen, wanted = [], set(), tuple(suffixes)
    for folder, folders, names in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        is_output = (skip_outputs and RECORDS_FOLDER in folders) or (skip and real == os.path.realpath(skip))
        if real in seen or (is_output and folder != str(root)):  # a link may lead back up
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__MACOSX")
        found += [Path(folder, name) for name in names if not name.startswith(".") and name.lower().endswith(wanted)]
    return sorted(found, key=str)


def id_below(root: Path, path: Path) -> str:
    """A file's path below `root`, without its extension."""
    below = str(path)[len(str(root)) :].lstrip(os.sep) if root != Path() else str(path)
    text = os.fsencode(below.removesuffix(path.suffix)).decode(errors="replace")  # a name need not be valid UTF-8
    return unicodedata.normalize("NFC", text.replace(os.sep, "/"))


def _listed_in(path: Path, beside: "Neighbours") -> Iterator[Recording]:
    table = _read_list(path)
    audio_column, id_column, grid_column = table.find(*_AUDIO_COLUMNS), table.find("id"), table.find("textgrid")
    if not audio_column:
        raise UsageError(f"{path} needs a column 'audio' with each file's path. It has: {', '.join(table.columns)}.")
    text_column, lines = table.find("transcript"), dict[str, int]()
    for line, row in zip(table.lines, table.rows, strict=True):
        cells = dict(row)
        audio_cell, name, grid_cell = (cells.pop(column or "", "") for column in (audio_column, id_column, grid_column))
        if not audio_cell and not name:
            raise UsageError(f"{path}, line {line}: the column '{audio_column}' is empty. Fill it or delete the row.")
        audio = _listed_path(path, audio_cell or f"(the empty cell on line {line})")  # fails as a missing file would
        name = unicodedata.normalize("NFC", name.replace("\\", "/"))
        name = name or id_below(path.parent if audio.is_relative_to(path.parent) else audio.parent, audio)
        if any(part[:1] in ("", ".") or ":" in part or not part.isprintable() for part in name.split("/")):
            raise UsageError(f"{path}, line {line}: the id '{name}' cannot name a file in the output folder.")
        if (first := lines.setdefault(name_key(name), line)) != line:
            raise UsageError(f"{path}: lines {first} and {line} would share the id '{name}'. Give each its own id.")
        yield Recording(
            name,
            audio,
            _listed_path(path, grid_cell) if grid_cell else beside.textgrid(audio),
            cells,
            has_id=bool(row.get(id_column or "")),
            transcript=_listed_transcript(path, row.get(text_column or "", ""), beside)
            or beside.transcript(audio, path),
        )


def _listed_transcript(table: Path, cell: str, beside: "Neighbours") -> Path | None:
    """The cell may hold the text itself, or a file's name in other letter case than the file has."""
    if not transcripts.is_file_name(cell):
        return None
    path = _listed_path(table, cell)
    return beside.named(path, path.stem, [path.suffix.lower()]) or path


def _read_list(path: Path) -> tables.Table:
    def existing(cells: Iterable[str]) -> int:
        return sum(os.path.exists(_listed_path(path, cell)) for cell in cells)  # noqa: PTH110 (a name may be too long)

    return tables.read_table(path, _AUDIO_COLUMNS, keys=(*_AUDIO_COLUMNS, "id", "textgrid"), confirm=existing)


def _listed_path(table: Path, cell: str) -> Path:
    return Path(os.path.normpath(table.parent / cell.replace("\\", "/")))


def name_key(name: str) -> str:
    """Windows and macOS take names that differ in case or in Unicode composition for one file."""
    return unicodedata.normalize("NFC", name).casefold()


def audio_meant_by(paths: Iterable[Path]) -> list[Path]:
    """The paths, with its recording in place of a transcript: `recordings/*` names both. A table stays a table."""
    files = Neighbours()

    def meant(path: Path) -> Path:
        if path.suffix.lower() not in transcripts.SUFFIXES or not path.is_file():
            return path
        audio = files.named(path, path.stem, AUDIO_SUFFIXES)
        return audio if audio and not _lists_recordings(path) else path

    return list(dict.fromkeys(map(meant, paths)))


def _lists_recordings(path: Path) -> bool:
    with suppress(UsageError):
        return path.suffix.lower() == ".txt" and bool(tables.read_table(path, _AUDIO_COLUMNS).find(*_AUDIO_COLUMNS))
    return False


class Neighbours:
    """Finds the TextGrid and the transcript beside a recording whatever their letter case, listing each folder once."""

    def __init__(self) -> None:
        self._in_folder = cache(self._list)

    def textgrid(self, audio: Path) -> Path | None:
        # The second name is the one that the 2021 scripts give.
        return self.named(audio, audio.stem, [".textgrid"]) or self.named(audio, f"{audio.stem}.auto", [".textgrid"])

    def transcript(self, audio: Path, table: Path | None = None) -> Path | None:
        found = self.named(audio, audio.stem, transcripts.SUFFIXES)
        return None if found == table else found

    def named(self, neighbour: Path, stem: str, suffixes: Iterable[str]) -> Path | None:
        """The file beside `neighbour` with this stem and the first of the (lower-case) suffixes that any has."""
        files = self._in_folder(neighbour.parent).get(name_key(stem), {})
        names = next(filter(None, map(files.get, suffixes)), None)
        return neighbour.with_name(min(names, key=lambda name: not name.startswith(stem))) if names else None

    @staticmethod
    def _list(folder: Path) -> dict[str, dict[str, list[str]]]:
        files: dict[str, dict[str, list[str]]] = {}
        for name in sorted(next(os.walk(folder), ("", [], []))[2]):
            stem, dot, suffix = name.rpartition(".")
            files.setdefault(name_key(stem), {}).setdefault(dot + suffix.lower(), []).append(name)
        return files
