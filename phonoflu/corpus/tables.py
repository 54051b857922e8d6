"""Tables as spreadsheets save them (CSV, TSV, xlsx). Every cell is read as text, so ids keep their leading zeros."""

import csv
import io
import math
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonoflu.support.errors import UsageError, unknown
from phonoflu.support.files import read_text, write_file

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000

_SEPARATORS = ",;\t|"
_HEADER_SEARCH = 50
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", ".", "?", "--undefined--"}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Table:
    """`lines` has each row's number in the file, for messages."""

    path: Path
    columns: list[str]
    rows: list[dict[str, str]]
    lines: list[int]

    def find(self, *names: str) -> str | None:
        """The column that has the first of `names`, whatever its letter case and word separators."""
        return next(filter(None, (find_column(self.columns, name) for name in names)), None)

    def column(self, name: str) -> str:
        """As `find`, for a column that must be there."""
        if found := self.find(name):
            return found
        raise unknown(f"column in {self.path.name} named", name, self.columns)


def find_column(columns: Iterable[str], name: str) -> str | None:
    """The column that a user means by `name`."""
    matches = [column for column in columns if _key(column) == _key(name)]
    return name if name in matches else next(iter(matches), None)


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def read_table(path: Path, expected: Sequence[str] = ()) -> Table:
    """Read a table. Its header is the first row with one of the `expected` names, or else the first full row."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB for a table.")
        sheets = _read_workbook(path) if path.suffix.lower() == ".xlsx" else _read_delimited(path)
        located = [(_find_header(rows, expected), rows) for rows in sheets]
    except (OSError, UnicodeError, csv.Error, zipfile.BadZipFile, KeyError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise UsageError(f"{path} cannot be read as a table ({cause}). Save it as CSV or xlsx.") from error
    (_, at), cells = max(located, key=lambda found: found[0][0])
    if at is None:
        raise UsageError(f"{path} is empty.")
    if len(cells) > MAX_ROWS:
        raise UsageError(f"{path} has more than the limit of {MAX_ROWS:,} rows.")
    header = cells[at]
    body = [(line, row) for line, row in enumerate(cells[at + 1 :], at + 2) if any(row) and row != header]
    for line, row in body:
        if any(row[len(header) :]):
            raise UsageError(
                f"{path}, line {line}: more cells than the header has. Put quotes around text with commas."
            )
    used = [i for i, name in enumerate(header) if name or any(any(row[i : i + 1]) for _, row in body)]
    columns = [header[i] or f"column_{i + 1}" for i in used]
    if repeated := [name for name, count in Counter(map(_key, columns)).items() if count > 1]:
        raise UsageError(f"{path} has more than one column named '{find_column(columns, repeated[0])}'. Rename one.")
    rows = [{name: row[i] if i < len(row) else "" for name, i in zip(columns, used, strict=True)} for _, row in body]
    return Table(path, columns, rows, [line for line, _ in body])


def _read_delimited(path: Path) -> list[list[list[str]]]:
    """The file split in each way that could be meant; the one with the best header wins."""
    text = read_text(path)
    separators = [separator for separator in _SEPARATORS if separator in text[:20_000]] or [","]
    readers = (csv.reader(io.StringIO(text, newline=""), delimiter=s, skipinitialspace=True) for s in separators)
    return [[[_unescape(cell.strip()) for cell in row] for row in reader] for reader in readers]


def _read_workbook(path: Path) -> list[list[list[str]]]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > 5 * MAX_BYTES:
            raise UsageError(f"{path} unpacks to more than the limit of {5 * MAX_BYTES // 10**6} MB.")
    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = []
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
            if sheet.sheet_state == "visible":
                sheets.append([[_cell_text(cell) for cell in row] for row in sheet.iter_rows()])
    return [next((rows for rows in sheets if any(map(any, rows))), [])]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        padded = re.fullmatch("0+", cell.number_format or "")  # how a spreadsheet shows 7 as 007
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return "" if value is None else str(value).strip()


def _find_header(rows: list[list[str]], expected: Sequence[str]) -> tuple[tuple[bool, int], int | None]:
    """How much like a header the best row is (it has an expected name; its width), and its index."""
    top = [(at, row, sum(map(bool, row))) for at, row in enumerate(rows[:_HEADER_SEARCH]) if any(row)]
    if not top:
        return (False, 0), None
    wanted = set(map(_key, expected))
    widths = Counter(width for *_, width in top)
    usual = max(widths, key=lambda width: (widths[width], width))
    full = [(at, row, width) for at, row, width in top if width >= usual - (usual > 2)]
    for at, row, width in full + top:
        if wanted.intersection(map(_key, row)):
            return (True, width), at
    return (False, full[0][2]), full[0][0]


def parse_number(text: str) -> float:
    """A number with a decimal point or comma; NaN for a blank or a mark such as NA. Raises `ValueError` otherwise."""
    text = text.strip().replace("−", "-")
    if text.casefold() in _MISSING:
        return math.nan
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"'{text}' is not a number")
    return float(text.replace(",", "."))


def write_table(path: Path, rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> None:
    write_file(path, format_table(rows, columns))


def format_table(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> str:
    """CSV in which undefined values are empty, and text that a spreadsheet would run has a leading '."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_format_cell, columns))
    writer.writerows([_format_cell(row.get(column)) for column in columns] for row in rows)
    content = text.getvalue()
    return content if content.isascii() else "\ufeff" + content  # without the mark, Excel garbles UTF-8


def to_frame(rows: Sequence[Mapping[str, object]], columns: Sequence[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({column: [row.get(column, math.nan) for row in rows] for column in columns})


def write_frame(path: Path, frame: "pd.DataFrame") -> None:
    """`write_table` for a pandas table."""
    rows = frame.astype(object).where(frame.notna(), None).rename(columns=str).to_dict("records")
    write_table(path, rows, [str(column) for column in frame.columns])


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.12g}" if math.isfinite(value) else ""
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    return "" if value is None else str(value)


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
