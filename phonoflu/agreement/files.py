"""The TextGrids of an output folder, or of any folder."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from phonoflu.annotation.spans import union, without
from phonoflu.annotation.tiers import Candidate, Interval, fold
from phonoflu.corpus.recordings import id_below, walk_files
from phonoflu.corpus.speakers import speaker_column
from phonoflu.corpus.tables import find_column
from phonoflu.study.result import Result
from phonoflu.support.errors import UsageError, unknown
from phonoflu.text.labels import first_spellings


@dataclass(frozen=True)
class AnnotatedFile:
    """A TextGrid and, in an output folder, what the analysis knows about it (see `Result`).

    `turns` are the stretches that were analysed, if that was not the whole recording.
    """

    id: str
    textgrid: Path
    columns: Mapping[str, str] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    checked: Mapping[str, str] = field(default_factory=dict)
    candidates: Mapping[str, Sequence[Candidate]] = field(default_factory=dict)
    turns: Sequence[Interval] | None = None
    partly_checked: Mapping[str, Sequence[Interval]] = field(default_factory=dict)
    language: str = "en"

    def checked_part(self, tiers: Iterable[str]) -> "AnnotatedFile":
        """The file with only those `turns` in which each of these tiers is a person's, if it is anywhere."""
        names = {*tiers}
        holes = union(*(parts for stage, parts in self.partly_checked.items() if self.roles.get(stage) in names))
        return replace(self, turns=without(self.turns or [Interval(-1e9, 1e9)], holes)) if holes else self


def list_files(folder: Path) -> list[AnnotatedFile]:
    """The TextGrids of a folder that is no output folder."""
    if not folder.exists():
        raise UsageError(f"{folder} does not exist. Check the path, and put it in quotes if it has spaces.")
    if folder.is_file():
        return [AnnotatedFile(folder.stem, folder)]
    paths = walk_files(folder, [".textgrid"], skip_outputs=True)
    if not paths:
        raise UsageError(f"There are no TextGrids in {folder}. Name an output folder, or a folder of TextGrids.")
    return [AnnotatedFile(id_below(folder, path), path) for path in paths]


def files_of(results: Sequence[Result]) -> list[AnnotatedFile]:
    return [
        AnnotatedFile(
            one.id,
            one.textgrid,
            one.columns,
            one.roles,
            one.checked,
            one.candidates,
            one.turns,
            one.partly_checked,
            one.settings["language"],
        )
        for one in results
    ]


def column_of(files: Sequence[AnnotatedFile], name: str) -> str:
    """The column, of the table that listed the recordings, that a user means by `name`."""
    columns = _columns(files)
    if not columns:
        raise UsageError(f"There is no column '{name}': only recordings analysed from a table have columns.")
    if found := find_column(columns, name):
        return found
    raise unknown("column", name, columns)


def group_column(files: Sequence[AnnotatedFile], name: str | None) -> str | None:
    """The column whose groups are resampled: `name`, or else the speaker's. None (or 'id') stands for recordings."""
    if name is None:
        return speaker_column(file.columns for file in files)
    return None if name == "id" else column_of(files, name)


def groups_of(files: Sequence[AnnotatedFile], column: str | None) -> list[str]:
    """Each file's group, whatever the letter case. One without a cell in the column is a group of its own."""
    spelled = first_spellings()
    return [spelled(file.columns.get(column or "", "")) or str(file.textgrid) for file in files]


def selected(files: Sequence[AnnotatedFile], where: Sequence[str]) -> Sequence[AnnotatedFile]:
    """The files that meet each condition COLUMN=VALUE, whatever the letter case."""
    for condition in where:
        name, _, value = map(str.strip, condition.partition("="))
        column = column_of(files, name)
        if not (kept := [file for file in files if fold(file.columns.get(column, "")) == fold(value)]):
            raise unknown(f"recording whose {column} is", value, {one.columns.get(column, "") for one in files})
        files = kept
    return files


def _columns(files: Sequence[AnnotatedFile]) -> list[str]:
    return list(dict.fromkeys(column for file in files for column in file.columns))
