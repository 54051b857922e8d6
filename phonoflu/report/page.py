"""report.html. Python gathers the data; the scripts in assets/ draw it, so no plotting library is loaded."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from phonoflu.corpus.speakers import speaker_column
from phonoflu.measures.catalog import MEASURES
from phonoflu.report import details
from phonoflu.report.comparisons import saved_comparisons
from phonoflu.report.flags import find_flags
from phonoflu.report.listening import audio_sources
from phonoflu.report.methods import describe_methods
from phonoflu.study.doubts import Place, doubtful_places, store_places
from phonoflu.study.folder import OutputFolder
from phonoflu.study.result import Result
from phonoflu.study.strays import describe_stray, find_strays
from phonoflu.support.collecting import without_collecting
from phonoflu.support.files import write_file

NAME = "report.html"
MAIN_MEASURES = (
    "duration_s",
    "n_syllables",
    "speech_rate",
    "articulation_rate",
    "mean_length_of_run",
    "n_silent_pauses",
    "mean_silent_pause_s",
    "n_filled_pauses",
    "words_per_min",
    "n_repairs",
)
"""Shown at first, with the scores of any models. A preset that has none of these shows all its measures."""
LISTED_DOUBTS = 10_000

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = (
    "base route player drawing timeline transcript selection pointer beside viewer "
    "list table checking plots sections views controls main"
)


def write_report(out: str | Path, *, jobs: int | None = 1, results: Sequence[Result] | None = None) -> Path:
    """Write OUT/report.html. Only TextGrids that changed since the last one are read; if many, by `jobs` processes."""
    folder = OutputFolder(Path(out))
    results = folder.results() if results is None else results
    return write_page(folder, results, details.update_details(folder.path, results, jobs))


@without_collecting()
def write_page(folder: OutputFolder, results: Sequence[Result], names: Sequence[str | None]) -> Path:
    """The page alone. `names` are those of the recordings' details."""
    strays = find_strays(folder.path, folder.recordings())
    waiting = {one.id for one, name in zip(results, names, strict=True) if name and name.endswith(details.WAITING)}
    flags, links = find_flags(results, strays, waiting), audio_sources(folder.path, results)
    places = doubtful_places(results)
    store_places(folder.path, places)
    data = {
        "title": folder.path.resolve().name,
        "summary": _summary(folder, results),
        "recordings": [
            {"id": one.id, "detail": name, **audio, "flags": found, "checked": _checked(one)}
            for one, name, audio, found in zip(results, names, links, flags, strict=True)
        ],
        "unread": [describe_stray(name, owner) for name, owner in strays.items() if not owner],
        "doubts": _doubts(places[:LISTED_DOUBTS], results),
        "doubtCount": len(places),
        "columns": _columns(results),
        "detailFolder": details.FOLDER,
        "details": details.inlined(folder.path, names),
        "comparisons": saved_comparisons(folder.path, names),
        "settings": [[key, str(value)] for key, value in {**folder.settings, **folder.versions}.items()],
        **describe_methods(folder, results),
    }
    write_file(folder.path / NAME, _page(data))
    return folder.path / NAME


def _page(data: Mapping[str, Any]) -> str:
    parts = {
        "style": _asset("style.css"),
        "script": "\n".join(_asset(f"{name}.js") for name in _SCRIPTS.split()),
        # No "<" is left in the data, so no label or id can end the script element.
        "data": json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda found: parts[found[1]], _asset("page.html"))


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _checked(result: Result) -> list[str]:
    return [f"{stage}: {how}" for stage, how in result.checked.items()]


def _summary(folder: OutputFolder, results: Sequence[Result]) -> str:
    seconds = sum(result.measures.get("duration_s", 0) for result in results)
    size, unit = next(pair for pair in ((3600, "h"), (60, "min"), (1, "s")) if seconds >= 2 * pair[0] or pair[0] == 1)
    checked = sum(bool(result.checked) for result in results)
    count = f"{len(results):,} recording{'s' * (len(results) != 1)}"
    return f"{count}, {seconds / size:,.1f} {unit}; {checked:,} checked; preset {folder.preset}"


def _doubts(places: Sequence[Place], results: Sequence[Result]) -> list[list[Any]]:
    tiers = {result.id: result.roles for result in results}
    return [
        [name, tiers[name][stage], round(start, 3), round(end, 3), round(doubt, 2), reason]
        for name, stage, start, end, doubt, reason in places
    ]


def _columns(results: Sequence[Result]) -> list[dict[str, Any]]:
    """The table, column by column: the user's own, then each measure that some recording has."""
    speaker = speaker_column(one.columns for one in results)
    columns: list[dict[str, Any]] = [
        {"name": name, "main": name == speaker, "values": [one.columns.get(name, "") for one in results]}
        for name in dict.fromkeys(name for one in results for name in one.columns)
    ]
    names = dict.fromkeys(name for one in results for name in one.measures)
    has_main = any(name in names for name in MAIN_MEASURES[1:])
    for name in names:
        cells = [one.measures.get(name) for one in results]
        if str in set(map(type, cells)):
            columns.append(
                {
                    "name": name,
                    "main": len(set(cells)) > 1 or name != "measured_voice",
                    "values": [str(cell or "") for cell in cells],
                }
            )
            continue
        values = [value if math.isfinite(value) else None for value in np.array(cells, float).round(4).tolist()]
        if any(value is not None for value in values):
            main = name in MAIN_MEASURES or not has_main or name.endswith("_score") or name.startswith("predicted")
            known = MEASURES.get(name)
            about = {"unit": known.unit, "about": f"{known.formula} ({known.unit})"} if known else {}
            whole = all(value.is_integer() for value in values if value is not None)
            columns.append({"name": name, "measure": True, "main": main, "whole": whole, "values": values, **about})
    return columns
