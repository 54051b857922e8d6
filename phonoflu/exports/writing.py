"""`export`: an output folder's results in other programs' formats, under OUT/export."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from phonoflu.annotation.elan import format_eaf
from phonoflu.corpus.tables import format_table
from phonoflu.exports import dejong2021, events
from phonoflu.study.analysed import Analysed
from phonoflu.study.folder import OutputFolder
from phonoflu.study.ledger import open_ledger
from phonoflu.study.parallel import parallel_map
from phonoflu.study.result import Result
from phonoflu.study.runner import locked
from phonoflu.support.errors import InputError, UsageError, unknown
from phonoflu.support.links import link

FOLDER = "export"
_SUFFIXES = (".auto.TextGrid", ".auto.Table", ".eaf")


class Exported(NamedTuple):
    """`kept` are files that someone has edited, and that were left alone; `failed` gives the reason for each id."""

    folder: Path
    written: list[Path]
    kept: list[Path]
    failed: dict[str, str]


@dataclass(frozen=True)
class _Part:
    """One recording's files by suffix, its lines of the file that all recordings share, and what went wrong."""

    files: dict[str, str] = field(default_factory=dict)
    lines: str = ""
    problem: str = ""


def export(out: str | Path, format: str, *, jobs: int | None = None) -> Exported:
    """Export the TextGrids as they are now, corrections included. `format` is "dejong2021", "elan" or "events"."""
    folder, name = OutputFolder(out), format.strip().lower()
    if name not in _FORMATS:
        raise unknown("export format", format, _FORMATS)
    if name == "dejong2021" and "nuclei" not in folder.run["stages"]:
        raise UsageError(f"{out} has no nuclei to export. Analyse with --preset dejong2021.")
    (convert, shared_name, seconds_per_worker), target = _FORMATS[name], folder.path / FOLDER / name
    with locked(folder.path), open_ledger(target) as ledger:
        results, lines, failed = folder.results(), [], {}
        seconds = sum(max(result.measures.get("duration_s", 0), 1) for result in results)
        least = math.ceil(seconds_per_worker * len(results) / seconds) if results else 1
        parts = parallel_map(partial(_part_of, convert), results, jobs, min_per_worker=least)
        for result, part in zip(results, parts, strict=True):
            for suffix, content in part.files.items():
                ledger.write(result.id + suffix, content)
            lines.append(part.lines)
            if part.problem:
                failed[result.id] = part.problem
        if shared_name:
            ledger.write(shared_name, _joined(name, folder.run["stages"], "".join(lines)))
        ledger.remove_others(spared=(name + suffix for name in failed for suffix in _SUFFIXES))
    return Exported(target, ledger.written, ledger.kept, failed)


def _part_of(convert: Callable[[Analysed], _Part], result: Result) -> _Part:
    try:
        return convert(Analysed.read(result))
    except InputError as error:
        return _Part(problem=str(error))


def _joined(name: str, stages: Sequence[str], lines: str) -> str:
    if name == "dejong2021":
        return dejong2021.summary_header("filled_pauses" in stages) + lines
    return ("" if lines.isascii() else "\ufeff") + format_table([], events.COLUMNS) + lines


def _dejong2021(analysed: Analysed) -> _Part:
    return _Part(*dejong2021.scripts_files(analysed))


def _elan(analysed: Analysed) -> _Part:
    result = analysed.result
    saved = datetime.fromtimestamp(result.textgrid.stat().st_mtime, UTC)
    beside = (result.out / FOLDER / "elan" / result.id).parent
    return _Part({".eaf": format_eaf(analysed.grid, result.playable, link(beside, result.playable), saved)})


def _events(analysed: Analysed) -> _Part:
    def lines(*, acoustics: bool) -> str:
        return format_table(events.event_rows(analysed, acoustics=acoustics), events.COLUMNS).partition("\n")[2]

    try:
        return _Part(lines=lines(acoustics=True))
    except InputError as error:
        return _Part(lines=lines(acoustics=False), problem=f"No F0 or formants. {error}")


_FORMATS = {
    "dejong2021": (_dejong2021, dejong2021.SUMMARY_NAME, 120),
    "elan": (_elan, "", 10_000),
    "events": (_events, "events.csv", 3_000),
}
"""The converter, the file that all recordings share, and the seconds of audio that are worth starting a worker for."""
