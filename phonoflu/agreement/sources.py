"""The TextGrids of an output folder, or of any folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from phonoflu.annotation.tiers import Candidate, Interval
from phonoflu.corpus.recordings import id_below, walk_files
from phonoflu.corpus.speakers import speaker_column
from phonoflu.corpus.tables import find_column
from phonoflu.study.folder import OutputFolder, Result
from phonoflu.support.errors import UsageError, unknown


@dataclass(frozen=True)
class Source:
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


def list_sources(folder: Path) -> list[Source]:
    if not folder.exists():
        raise UsageError(f"{folder} does not exist. Check the path, and put it in quotes if it has spaces.")
    if folder.is_file():
        return [Source(folder.stem, folder)]
    if OutputFolder.exists(folder):
        return sources_of(OutputFolder(folder).results())
    paths = walk_files(folder, [".textgrid"], skip_outputs=True)
    if not paths:
        raise UsageError(f"There are no TextGrids in {folder}. Name an output folder, or a folder of TextGrids.")
    return [Source(id_below(folder, path), path) for path in paths]


def sources_of(results: Sequence[Result]) -> list[Source]:
    return [
        Source(one.id, one.textgrid, one.columns, one.roles, one.checked, one.candidates, one.turns) for one in results
    ]


def column_of(sources: Sequence[Source], name: str) -> str:
    """The column, of the table that listed the recordings, that a user means by `name`."""
    columns = _columns(sources)
    if not columns:
        raise UsageError(f"There is no column '{name}': only recordings analysed from a table have columns.")
    if found := find_column(columns, name):
        return found
    raise unknown("column", name, columns)


def group_column(sources: Sequence[Source], name: str | None) -> str | None:
    """The column whose groups are resampled: `name`, or else the speaker's. None (or 'id') stands for recordings."""
    if name is None:
        return speaker_column(source.columns for source in sources)
    return None if name == "id" else column_of(sources, name)


def selected(sources: Sequence[Source], where: Sequence[str]) -> Sequence[Source]:
    """The sources that meet each condition COLUMN=VALUE."""
    for condition in where:
        name, _, value = map(str.strip, condition.partition("="))
        column = column_of(sources, name)
        if not (kept := [source for source in sources if source.columns.get(column) == value]):
            raise unknown(f"recording whose {column} is", value, {one.columns.get(column, "") for one in sources})
        sources = kept
    return sources


def _columns(sources: Sequence[Source]) -> list[str]:
    return list(dict.fromkeys(column for source in sources for column in source.columns))
