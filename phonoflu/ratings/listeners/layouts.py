"""Ratings files, long or wide, as one list of (item, rater, dimension, text)."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from phonoflu.corpus.speakers import SPEAKER_NAMES, speaker_column
from phonoflu.corpus.tables import Table, find_column, read_table
from phonoflu.ratings.listeners.matching import match_names, one_spelling
from phonoflu.ratings.listeners.scales import is_numeric
from phonoflu.support.errors import UsageError, unknown

_ID_NAMES = ("id", "recording", "recording_id", "file", "filename", "audio", "stimulus", "clip", "utterance", "item")
_RATER_NAMES = ("rater", "rater_id", "judge", "judge_id", "listener", "listener_id", "assessor", "annotator")
_DIMENSION_NAMES = ("dimension", "criterion", "scale", "aspect", "measure", "variable", "question")
_VALUE_NAMES = ("rating", "score", "value", "grade", "response")
SUMMARIES = re.compile(r"total|mean|average|avg|median|sd|std|stdev|sum|min|max|n|comments?|notes?", re.IGNORECASE)
_RATER = r"(?:(?:rater|judge|listener|assessor|annotator|expert)[\W_]*[^\W_]+|[rj][\W_]*\d+)"
_WIDE_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<rater>{_RATER})(?:[\W_]+(?P<dimension>.*?))?\W*",
        rf"(?P<dimension>.+?)[\W_]+(?P<rater>{_RATER})\W*",
        r"(?P<dimension>\D+?)[\W_]*(?P<rater>\d+)",
        r"(?P<dimension>.+)[_.:](?P<rater>[^_.:]+)",
    )
]
_SPACED_NAME = re.compile(r"(?P<dimension>.*\w)\W+(?P<rater>\w+)\W*")
_ROW_NUMBERS = re.compile(r"column_1|unnamed: 0|x|n[or]\.?|#|row|index", re.IGNORECASE)  # R's and pandas' have no name
UNNAMED = "rating"


@dataclass(frozen=True)
class Ratings:
    """`cells` has a row for each rating: `item`, `rater`, `dimension`, `text`, and its `row` in the `table`.

    `item` is what the file calls the recording or, if `by_speaker`, the speaker.
    """

    table: Table
    cells: pd.DataFrame
    by_speaker: bool

    def place(self, cell: int) -> str:
        """Where a cell is, for messages."""
        return f"{self.table.path}, line {self.table.lines[self.cells['row'].iloc[cell]]}"

    def column(self, name: str) -> pd.Series:
        """Another column of the file, beside each of `cells`."""
        column = self.table.column(name)
        return pd.Series([self.table.rows[row][column] for row in self.cells["row"]], self.cells.index)


def read_ratings(
    path: str | Path, target: str | None = None, raters: Sequence[str] = (), known: Iterable[str] = ()
) -> Ratings:
    """Read one dimension of a ratings file, or all of them.

    `raters` keeps only those raters of a long file; in a wide file it names the raters' columns. `known` are the
    names that the items will be matched with.
    """
    expected = (*_ID_NAMES, *_RATER_NAMES, *SPEAKER_NAMES, *filter(None, [target]))
    accented = {name for name in known if not name.isascii()}
    keys = (*_ID_NAMES, *SPEAKER_NAMES) if accented else ()
    table = read_table(Path(path), expected, keys=keys, confirm=lambda names: len(match_names(names, accented)))
    if not table.rows:
        raise UsageError(f"{path} has a header but no ratings.")
    frame = pd.DataFrame(table.rows, columns=table.columns)
    rater, speaker = table.find(*_RATER_NAMES), speaker_column(table.rows)
    key = table.find(*_ID_NAMES) or speaker
    if (key or rater) and _ROW_NUMBERS.fullmatch(first := table.columns[0]):
        frame = frame.drop(columns=first)
    if not key and rater and frame[rater].is_unique:
        cells = _rater_rows(frame, rater, target)
    else:
        key = key or next((name for name in table.columns if name != rater), table.columns[0])
        cells = _item_rows(
            table, frame.drop(columns=[speaker] if speaker not in (None, key) else []), key, target, raters
        )
    cells = cells.assign(**{name: one_spelling(cells[name]) for name in ("item", "rater", "dimension")})
    cells = cells[(cells["text"] != "") & ~cells["rater"].isin(_summaries(cells["rater"].unique()) - set(raters))]
    if rater and raters:
        for name in set(raters) - set(cells["rater"]):
            raise unknown(f"rater in {table.path.name} named", name, cells["rater"].unique())
        cells = cells[cells["rater"].isin(raters)]
    if cells.empty:
        raise UsageError(f"{path} holds no ratings{f' of {target}' if target else ''}.")
    ratings = Ratings(table, cells.reset_index(drop=True), by_speaker=bool(key) and key == speaker)
    for name, what in (("item", "recording"), ("rater", "rater"), ("dimension", "dimension")):
        if (blank := ratings.cells[name] == "").any():
            raise UsageError(f"{ratings.place(int(blank.argmax()))}: the rating names no {what}. Fill that cell in.")
    return ratings


def _summaries(names: Iterable[str]) -> set[str]:
    """Those that are no raters. One may be called Max, Min or N, so these count only with their usual company."""
    found = {name: name.lower() for name in names if SUMMARIES.fullmatch(name)}
    company = {"max": {"min"}, "min": {"max"}, "n": {"mean", "average", "avg", "median", "sd", "std", "stdev"}}
    return {name for name, word in found.items() if word not in company or company[word] & set(found.values())}


def _rater_rows(frame: pd.DataFrame, rater: str, target: str | None) -> pd.DataFrame:
    """A row for each rater and a column for each recording, as survey tools save them."""
    items = [name for name in frame.columns if name != rater and is_numeric(frame[name])]
    return _stack([_cells(name, frame[rater], target or UNNAMED, frame[name]) for name in items])


def _item_rows(table: Table, frame: pd.DataFrame, key: str, target: str | None, raters: Sequence[str]) -> pd.DataFrame:
    rater, dimension, value = (table.find(*names) for names in (_RATER_NAMES, _DIMENSION_NAMES, _VALUE_NAMES))
    if dimension and (is_numeric(frame[dimension]) or (target and target != value and table.find(target))):
        dimension = None
    others = [name for name in frame.columns if name not in (key, rater, dimension)]
    summaries = () if rater else _summaries(others)
    numeric = [name for name in others if is_numeric(frame[name]) and name not in summaries]
    repeat = frame.groupby([key, dimension] if dimension else key).cumcount() + 1
    who = frame[rater] if rater else repeat.astype(str)  # raters who are not named count in order of rows
    if dimension:
        wide = [table.column(name) for name in raters if not rater] or ([value] if value else numeric)
        cells = _stack(
            [_cells(frame[key], name if len(wide) > 1 else who, frame[dimension], frame[name]) for name in wide]
        )
        found = list(cells["dimension"].unique())
        if target and target != value and not find_column(found, target):
            raise unknown(f"dimension in {table.path.name} named", target, found)
        if target == value and len(found) > 1:
            raise UsageError(f"{table.path.name} has several dimensions. Choose a target from: {', '.join(found)}.")
        wanted = [name for name in found if target and find_column([name], target)]
        return cells[cells["dimension"].isin(wanted or found)]
    if raters and not rater:
        return _stack([_cells(frame[key], name, target or UNNAMED, frame[name]) for name in map(table.column, raters)])
    if target and (rater or find_column(others, target)):
        return _cells(frame[key], who, table.column(target), frame[table.column(target)])
    if not target and (rater or not frame[key][frame[key] != ""].is_unique):
        rated = [
            name for name in numeric if _differs_within(frame[name], frame[key]) and _differs_within(frame[name], who)
        ]
        return _stack([_cells(frame[key], who, name, frame[name]) for name in rated or numeric or others[-1:]])
    named = _named_for(target, others, table) if target else _split_names(numeric or others)
    return _stack([_cells(frame[key], by, about, frame[name]) for name, (about, by) in named.items()])


def _named_for(target: str, columns: list[str], table: Table) -> dict[str, tuple[str, str]]:
    """The wide columns that hold one dimension, such as `fluency_anna` or `rater 2`: column -> (dimension, rater)."""
    word = r"[\W_]*".join(map(re.escape, re.split(r"[\W_]+", target)))
    patterns = (rf"{word}(?:[\W_]+|(?=\d))(.+?)\W*", rf"(.+?)[\W_]+{word}\W*", rf"({_RATER})")
    for pattern in patterns:
        found = {name: match[1] for name in columns if (match := re.fullmatch(pattern, name, re.IGNORECASE))}
        summaries = _summaries(found.values())
        if found := {name: by for name, by in found.items() if by not in summaries}:
            return {name: (target, by) for name, by in found.items()}
    problem = unknown(f"column in {table.path.name} named", target, columns)
    raise UsageError(f"{problem} If each rater has a column, name them: --rater NAME --rater NAME.")


def _split_names(columns: list[str]) -> dict[str, tuple[str, str]]:
    """Each wide column's (dimension, rater). Where the names show no dimensions, each column is a rater."""
    for pattern in (*_WIDE_NAMES, _SPACED_NAME):
        matches = {name: match for name in columns if (match := pattern.fullmatch(name))}
        found = {name: (match["dimension"] or UNNAMED, match["rater"]) for name, match in matches.items()}
        last = {by for _, by in found.values()}
        if (len(last) == 1 and pattern is _WIDE_NAMES[-1]) or find_column(last, "fluency"):
            found = {name: (by, about) for name, (about, by) in found.items()}
        summaries = _summaries(by for _, by in found.values())
        found = {name: pair for name, pair in found.items() if pair[1] not in summaries}
        sizes, raters = Counter(about for about, _ in found.values()), {by for _, by in found.values()}
        if pattern is _SPACED_NAME and not (len(sizes) > 1 and len(found) == len(sizes) * len(raters)):
            break  # "Ann Lee" is one rater; "Fluency Ann" shows itself by "Accent Ann"
        if found := {name: pair for name, pair in found.items() if sizes[pair[0]] > 1}:
            return found
    return {name: (UNNAMED, name) for name in columns}


def _differs_within(values: pd.Series, groups: pd.Series) -> bool:
    """False for a property of the recording or of the rater, such as an age."""
    return bool(values.groupby(groups).nunique().max() > 1)


def _cells(item: pd.Series | str, rater: pd.Series | str, dimension: pd.Series | str, text: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"item": item, "rater": rater, "dimension": dimension, "text": text, "row": text.index})


def _stack(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts or [_cells("", "", "", pd.Series([], dtype=str))], ignore_index=True)
