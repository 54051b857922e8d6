"""TextGrid files. Praat parses them, so whatever Praat opens is read as Praat shows it."""

import re
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from phonoflu.annotation.tiers import TOLERANCE, Grid, Interval, IntervalTier, Point, PointTier, Tier
from phonoflu.support.errors import InputError
from phonoflu.support.files import write_file

if TYPE_CHECKING:
    import tgt

_FIELD = re.compile(r'"[^"]*(?:""[^"]*)*"|\S+')


def read_textgrid(path: Path) -> Grid:
    """Read a TextGrid in any of Praat's formats and encodings."""
    import parselmouth

    try:
        with warnings.catch_warnings(action="ignore", category=parselmouth.PraatWarning):
            found = parselmouth.read(str(path))
    except parselmouth.PraatError as error:
        cause = " ".join(line for line in str(error).splitlines() if path.name not in line) or "not a TextGrid."
        raise InputError(f"Praat cannot read {path}: {cause}") from error
    if not isinstance(found, parselmouth.TextGrid):
        raise InputError(f"{path} holds a {found.class_name}, not a TextGrid.")
    # Saving once and splitting the result is some 50 times faster than asking Praat for each field.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.TextGrid")
        parselmouth.praat.call("Text writing preferences", "UTF-8")
        found.save_as_short_text_file(str(copy))
        return _parse_short_format(copy.read_text(encoding="utf-8"))


def _parse_short_format(text: str) -> Grid:
    _, _, body = text.partition('"TextGrid"')
    start, end, _, *fields = _FIELD.findall(body)
    tiers: list[Tier] = []
    at = 1  # after the number of tiers
    while at < len(fields):
        kind, name, first, last, count = fields[at : at + 5]
        width = 3 if kind == '"IntervalTier"' else 2
        cells = fields[at + 5 : at + 5 + width * int(count)]
        times = [map(float, cells[column::width]) for column in range(width - 1)]
        rows = zip(*times, map(_unquoted, cells[width - 1 :: width]), strict=True)
        if width == 3:
            tiers.append(IntervalTier(_unquoted(name), list(map(Interval._make, rows)), (float(first), float(last))))
        else:
            tiers.append(PointTier(_unquoted(name), list(map(Point._make, rows)), (float(first), float(last))))
        at += 5 + len(cells)
    return Grid(float(start), float(end), tiers)


def _unquoted(field: str) -> str:
    return field[1:-1].replace('""', '"')


def write_textgrid(grid: Grid, path: Path) -> None:
    """Write Praat's long text format, as UTF-8, atomically."""
    write_file(path, format_textgrid(grid))


def format_textgrid(grid: Grid) -> str:
    """The text that Praat itself would save."""
    header = (
        f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = {_number(grid.start)} \n'
        f"xmax = {_number(grid.end)} \ntiers? <exists> \nsize = {len(grid.tiers)} \nitem []: \n"
    )
    tiers = (as_written(tier, grid.start, grid.end) for tier in grid.tiers)
    return header + "".join(part for number, tier in enumerate(tiers, 1) for part in _format_tier(number, tier))


def as_written(tier: Tier, start: float, end: float) -> Tier:
    """The tier as it will be read back from a TextGrid that spans `start` to `end`: with a domain, and no gaps."""
    if tier.domain is not None:
        return tier
    if isinstance(tier, PointTier):
        return replace(tier, items=list({point.time: point for point in tier.items}.values()), domain=(start, end))
    filled, reached = [], start
    for interval in tier.items:
        left, right = max(interval.start, reached), min(interval.end, end)
        if right - left <= TOLERANCE:  # Praat would drop the interval that follows one without length
            continue
        if left - reached > TOLERANCE:
            filled.append(Interval(reached, left))
            reached = left
        filled.append(Interval(reached, end if end - right <= TOLERANCE else right, interval.label))
        reached = filled[-1].end
    if reached < end:
        filled.append(Interval(reached, end))
    return replace(tier, items=filled, domain=(start, end))


def _format_tier(number: int, tier: Tier) -> Iterator[str]:
    assert tier.domain is not None
    kind, items = ("IntervalTier", "intervals") if isinstance(tier, IntervalTier) else ("TextTier", "points")
    yield (
        f'    item [{number}]:\n        class = "{kind}" \n        name = {_quoted(tier.name)} \n'
        f"        xmin = {_number(tier.domain[0])} \n        xmax = {_number(tier.domain[1])} \n"
        f"        {items}: size = {len(tier.items)} \n"
    )
    if isinstance(tier, IntervalTier):
        for index, (start, end, label) in enumerate(tier.items, 1):
            yield (
                f"        intervals [{index}]:\n            xmin = {_number(start)} \n"
                f"            xmax = {_number(end)} \n            text = {_quoted(label)} \n"
            )
    else:
        for index, (time, label) in enumerate(tier.items, 1):
            yield (
                f"        points [{index}]:\n            number = {_number(time)} \n"
                f"            mark = {_quoted(label)} \n"
            )


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def to_tgt(grid: Grid) -> "tgt.TextGrid":
    """The grid as a `tgt.TextGrid`. As in `tgt.read_textgrid`, blank intervals are left out."""
    import tgt

    result = tgt.TextGrid()
    for tier in grid.tiers:
        start, end = tier.domain or (grid.start, grid.end)
        if isinstance(tier, PointTier):
            converted = tgt.PointTier(start, end, tier.name)
            items = [tgt.Point(*point) for point in tier.items]
        else:
            converted = tgt.IntervalTier(start, end, tier.name)
            items = [tgt.Interval(*interval) for interval in tier.labelled]
        # tgt's own insertion refuses items within 0.1 ms of each other, and overlaps, both of which Praat accepts.
        converted._objects = items
        result.add_tier(converted)
    return result
