"""The tier of hits, misses and false alarms, with which an annotator steps through the disagreements in Praat."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from phonoflu.agreement.recording import Scored
from phonoflu.agreement.score import Agreement
from phonoflu.agreement.units import CLAUSES
from phonoflu.annotation.textgrid import format_textgrid, read_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier, Point, PointTier, Tier
from phonoflu.corpus.recordings import RECORDS_FOLDER
from phonoflu.study.editing import update_textgrid
from phonoflu.study.folder import OutputFolder
from phonoflu.study.ledger import open_ledger
from phonoflu.study.runner import locked
from phonoflu.support.errors import UsageError


def mark_disagreements(agreement: Agreement, into: str | Path | None = None) -> list[Path]:
    """Add the tier to the TextGrids of an output folder or, with `into`, to copies of any TextGrids in that folder.

    Returns the files that were left alone, because someone has edited the tier (or the copy) since it was written.
    """
    name = marks_name(agreement)
    tiers = [(one.file, marks_tier(name, one)) for one in agreement.scored]
    if into is None:
        check_destination(agreement.folder, into)
        with locked(agreement.folder), open_ledger(agreement.folder / RECORDS_FOLDER / "marks") as ledger:
            for file, tier in tiers:
                change = partial(ledger.put_tier, tier=tier, key=file.id, path=file.textgrid)
                update_textgrid(file.textgrid, change)
    else:
        check_destination(agreement.folder, Path(into))
        with open_ledger(Path(into)) as ledger:
            for file, tier in tiers:
                grid = read_textgrid(file.textgrid)
                ledger.write(f"{file.id}.TextGrid", format_textgrid(replace(grid, tiers=[*grid.tiers, tier])))
    return list(dict.fromkeys(ledger.kept))


def check_destination(folder: Path, into: Path | None) -> None:
    """Refuse to write among TextGrids that are not phonoflu's own."""
    if into is None and not OutputFolder.exists(folder):
        raise UsageError(f"{folder} is no output folder, and inputs are never changed. Use --mark-into FOLDER.")
    if into is None:
        return
    scored, target = folder.resolve(), into.resolve()
    if target.is_relative_to(scored) or target == (scored.parent if scored.is_file() else scored):
        raise UsageError(f"The copies cannot go into {into}, among the TextGrids that are scored. Name another folder.")


def marks_name(agreement: Agreement) -> str:
    return f"agreement: {agreement.comparison.title}"


def marks_tier(name: str, scored: Scored) -> Tier:
    """A hit lies where the reference has it. Marks that overlap share an interval, with both labels."""
    marks = [Interval(*verdict[:3]) for verdict in scored.verdicts]
    starting: dict[float, list[Interval]] = defaultdict(list)
    if scored.unit is CLAUSES or scored.matched.rule.startswith(("points", "boundaries")):
        for mark in marks:
            starting[mark.middle].append(mark)
        return PointTier(name, [Point(time, _label(starting[time])) for time in sorted(starting)])
    for mark in marks:
        starting[mark.start].append(mark)
    pieces: list[Interval] = []
    active: list[Interval] = []
    for start, end in pairwise(sorted({time for mark in marks for time in mark[:2]})):
        if active := [mark for mark in active if mark.end > start] + starting[start]:
            pieces.append(Interval(start, end, _label(active)))
    return IntervalTier(name, pieces)


def _label(marks: list[Interval]) -> str:
    return " + ".join(mark.label for mark in marks)
