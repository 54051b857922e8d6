"""TextGrid files. Whatever Praat opens is read as Praat shows it, except that no label is lost."""

import codecs
import errno
import io
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonoflu.annotation.mending import mend
from phonoflu.annotation.tiers import TOLERANCE, Fault, Grid, Interval, IntervalTier, Point, PointTier, Tier
from phonoflu.support.errors import InputError
from phonoflu.support.files import temporary_folder, write_file

if TYPE_CHECKING:
    import tgt

_TEXT = re.compile(r'"[^"]*(?:""[^"]*)*"')
# As in Praat, only numbers, "texts" and <flags> count. Any other word is a comment, like the rest of a line after "!".
_FIELD = re.compile(rf"""\s*(?:[^\s"<!+\-0-9]\S*\s*|!.*\s*)*({_TEXT.pattern}(?!\S)|\S*)""")
_LINE_END = re.compile("\r\n?|[\x0c\x85\u2028\u2029]")
_LEGACY_ENCODING = {"win32": "cp1252", "darwin": "mac_roman"}.get(sys.platform, "latin-1")  # Praat's own defaults
_WIDTHS = {'"IntervalTier"': 3, '"TextTier"': 2}
_AT_A_TIME = 5000  # items


def read_textgrid(path: Path, content: bytes | None = None) -> Grid:
    """Read a TextGrid in any of Praat's formats and encodings, with the items that Praat would lose (see `mend`).

    `content` has the file's bytes, if they have been read already.
    """
    with suppress(OSError, ValueError):
        return _parse(_decode(content or path.read_bytes()))
    try:
        return _parse(_as_saved_by_praat(path))
    except ValueError as error:
        raise InputError(f"{path} cannot be read as a TextGrid: {error}.") from error


def _decode(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)):
        text = content.decode("utf-16")
    else:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeError:
            text = content.decode(_LEGACY_ENCODING)
    text = text.replace("\0", "")
    return text if text.isascii() and "\r" not in text and "\x0c" not in text else _LINE_END.sub("\n", text)


def _as_saved_by_praat(path: Path) -> str:
    """Praat reads the binary and the chronological format, and names the line at which a file is broken."""
    import parselmouth

    with temporary_folder() as folder:
        copy = folder / "copy.TextGrid"
        try:
            with warnings.catch_warnings(action="ignore", category=parselmouth.PraatWarning):
                found = parselmouth.read(str(path))
        except parselmouth.PraatError as error:
            cause = " ".join(line for line in str(error).splitlines() if path.name not in line) or "not a TextGrid."
            raise InputError(f"Praat cannot read {path}: {cause}") from error
        if not isinstance(found, parselmouth.TextGrid):
            raise InputError(f"{path} holds a {found.class_name}, not a TextGrid.")
        try:
            found.save_as_short_text_file(str(copy))
        except parselmouth.PraatError as error:
            raise OSError(errno.ENOSPC, "Praat cannot write there") from error
        return _decode(copy.read_bytes())


class _Fields:
    """Those of a text, found as they are taken: all at once, they would fill several times the file's size."""

    def __init__(self, text: str) -> None:
        self._coming = map(itemgetter(1), _FIELD.finditer(text))
        self._ahead: list[str] = []

    def peek(self, count: int) -> list[str]:
        self._ahead += islice(self._coming, max(count - len(self._ahead), 0))
        return self._ahead[:count]

    def take(self, count: int) -> list[str]:
        taken = self.peek(count)
        del self._ahead[:count]
        return taken


def _parse(text: str) -> Grid:
    """The long or the short text format. Raises `ValueError` for anything else."""
    if "ooTextFile" not in text[:60]:
        raise ValueError("it is in another format")
    fields = _Fields(text)
    form, kind, start, end, exists = fields.take(5)
    if not form.startswith('"ooTextFile') or kind != '"TextGrid"' or exists not in ("<exists>", "<absent>"):
        raise ValueError("its first lines are not a TextGrid's")
    stated = int(fields.take(1)[0]) if exists == "<exists>" else 0
    tiers: list[Tier] = []
    while len(tiers) < stated:
        tiers.append(_parse_tier(fields, is_last=len(tiers) + 1 == stated))
    with suppress(ValueError):  # tiers that the stated number leaves out
        while True:
            tiers.append(_parse_tier(fields, is_last=True))
    return Grid(*_domain(start, end), tiers)


def _parse_tier(fields: _Fields, *, is_last: bool) -> Tier:
    kind, name, first, last, count = fields.take(5)
    width, size, items = _WIDTHS.get(kind, 0), int(count), list[Any]()
    while len(items) < size and (cells := fields.take(width * min(size - len(items), _AT_A_TIME))):
        items += _parse_items(cells, width)
    if not width or len(items) != size:
        raise ValueError(f"the tier {name} is incomplete")
    name, domain = _unquoted(name), _domain(first, last)
    with suppress(ValueError):  # items that the stated size leaves out, though they lie within the tier
        while is_last and (cells := fields.peek(width)):
            items += [item for item in _parse_items(cells, width) if item[0] < domain[1]]
            fields.take(width)
    if width == 2:
        return mend(PointTier(name, items, domain))
    faults = [Fault(start, "uncounted") for start, _, label in items[size:] if label.strip()]
    return mend(IntervalTier(name, items, domain, faults=faults))


def _parse_items(cells: list[str], width: int) -> list[Any]:
    times = (_times(cells[column::width]) for column in range(width - 1))
    rows = zip(*times, map(_unquoted, cells[width - 1 :: width]), strict=True)
    return list(map((Point if width == 2 else Interval)._make, rows))


def _times(cells: list[str]) -> list[float]:
    times = [float(cell.replace(",", ".")) for cell in cells]  # Praat would read 1,5 as 1
    if not sum(map(abs, times)) < 1e15:
        raise ValueError("it has a time that is undefined or far too large")
    return times


def _domain(first: str, last: str) -> tuple[float, float]:
    start, end = _times([first, last])
    if start > end:
        raise ValueError("it ends before it starts")
    return start, end


def _unquoted(field: str) -> str:
    if not _TEXT.fullmatch(field):
        raise ValueError(f"{field} is not a text in quotes")
    return field[1:-1].replace('""', '"')


def write_textgrid(grid: Grid, path: Path) -> None:
    """Write Praat's long text format, as UTF-8, atomically."""
    write_file(path, encode_textgrid(grid))


def format_textgrid(grid: Grid) -> str:
    """The text that Praat itself would save."""
    return "".join(_format(grid))


def encode_textgrid(grid: Grid) -> bytes:
    """The same as UTF-8, in a third of the memory."""
    content = io.BytesIO()
    content.writelines(part.encode(errors="backslashreplace") for part in _format(grid))
    return content.getvalue()


def _format(grid: Grid) -> Iterator[str]:
    yield (
        f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = {_number(grid.start)} \n'
        f"xmax = {_number(grid.end)} \ntiers? <exists> \nsize = {len(grid.tiers)} \nitem []: \n"
    )
    for number, tier in enumerate(grid.tiers, 1):
        yield from _format_tier(number, as_written(tier, grid.start, grid.end))


def as_written(tier: Tier, start: float, end: float) -> Tier:
    """The tier as it will be read back from a TextGrid that spans `start` to `end`: with a domain, and no gaps."""
    if tier.domain is not None:
        return mend(tier)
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
        placed = Interval(reached, end if end - right <= TOLERANCE else right, interval.label)
        filled.append(interval if interval == placed else placed)  # so that the cache and the tier share it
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
