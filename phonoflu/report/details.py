"""Each recording's waveform and tiers, in a script file that the page loads when the recording is opened.

A file is named for the state of what it was made from, so one that exists is up to date.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from phonoflu.annotation.tiers import Grid, PointTier, Tier
from phonoflu.corpus.recordings import RECORDS_FOLDER
from phonoflu.study.parallel import parallel_map
from phonoflu.study.result import Result
from phonoflu.support.digests import digest
from phonoflu.support.errors import InputError
from phonoflu.support.files import write_file

FORMAT = 1
FOLDER = f"{RECORDS_FOLDER}/report"
INLINE_RECORDINGS, INLINE_BYTES = 200, 3_000_000
"""A small study's details also go into the page, which can then be sent on its own."""


def update_details(out: Path, results: Sequence[Result], jobs: int | None) -> list[str | None]:
    """Write the files that are missing and delete those that are stale. Returns each recording's name, if any."""
    names = [detail_name(result) for result in results]
    present = {path.stem for path in (out / FOLDER).glob("*.js")}
    missing = {name: result for result, name in zip(results, names, strict=True) if name and name not in present}
    for name, content in zip(
        missing, parallel_map(_encoded, [*missing.values()], jobs, min_per_worker=500), strict=True
    ):
        write_file(out / FOLDER / f"{name}.js", f'phonofluDetail("{name}",\n{content}\n);\n')
    for name in present.difference(names):
        (out / FOLDER / f"{name}.js").unlink(missing_ok=True)
    return names


def detail_name(result: Result) -> str | None:
    try:
        file = result.textgrid.stat()
    except OSError:
        return None
    scores = [[candidate.score for candidate in found] for found in result.candidates.values()]
    return digest(
        FORMAT, result.id, file.st_mtime_ns, file.st_size, result.overview, result.roles, result.checked, scores
    )


def inlined(out: Path, names: Sequence[str | None]) -> dict[str, Any]:
    if len(names) > INLINE_RECORDINGS:
        return {}
    found, room = {}, INLINE_BYTES
    for name in filter(None, names):
        try:
            content = (out / FOLDER / f"{name}.js").read_bytes().split(b"\n")[1]
            if (room := room - len(content)) >= 0:
                found[name] = json.loads(content)
        except (OSError, IndexError, ValueError):  # damaged, or removed by another run: made anew next time
            (out / FOLDER / f"{name}.js").unlink(missing_ok=True)
    return found


def _encoded(result: Result) -> str:
    return json.dumps(_detail(result), separators=(",", ":"))


def _detail(result: Result) -> dict[str, Any]:
    try:
        grid = result.grid()
    except InputError as error:
        return {"error": str(error)}
    return {
        "start": grid.start,
        "end": grid.end,
        "origin": result.overview.get("start", 0),
        "step": result.overview.get("step", 1),
        "envelope": result.overview.get("envelope", ""),
        "tiers": [_tier(tier, result, grid) for tier in grid.tiers],
    }


def _tier(tier: Tier, result: Result, grid: Grid) -> dict[str, Any]:
    if isinstance(tier, PointTier):
        events = [[round(time, 3), round(time, 3), label] for time, label in tier.items]
    else:
        scores = result.confidences(tier.name, grid)
        events = [
            [round(start, 3), round(end, 3), label, *([round(scores[start, end], 3)] if (start, end) in scores else [])]
            for start, end, label in tier.labelled
        ]
    if tier.name.startswith("agreement: "):
        style = "filled"
    elif result.origin(tier.name) != "automatic":
        style = "person"
    else:
        style = "filled" if tier.name.startswith("filled_pauses") else "automatic"
    return {"name": tier.name, "points": isinstance(tier, PointTier), "style": style, "events": events}
