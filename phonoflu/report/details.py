"""Each recording's waveform and tiers, in a script file that the page loads when the recording is opened.

A file is named for the state of what it was made from, so one that exists is up to date.
"""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from phonoflu.annotation.spans import without
from phonoflu.annotation.tiers import Grid, Interval, PointTier, Tier
from phonoflu.corpus.recordings import RECORDS_FOLDER
from phonoflu.report.transcript import running_text
from phonoflu.report.voices import Voices
from phonoflu.study.analysed import Analysed, Pause
from phonoflu.study.parallel import parallel_map
from phonoflu.study.result import Result
from phonoflu.support.collecting import without_collecting
from phonoflu.support.digests import digest
from phonoflu.support.errors import InputError
from phonoflu.support.files import write_file

FORMAT = 3
FOLDER = f"{RECORDS_FOLDER}/report"
WAITING = "-waiting"
"""Ends the name if the measures have yet to follow an edit, so that no TextGrid is read twice to find that out."""
INLINE_RECORDINGS, INLINE_BYTES = 200, 3_000_000
"""A small study's details also go into the page, which can then be sent on its own."""


@without_collecting()
def update_details(out: Path, results: Sequence[Result], jobs: int | None) -> list[str | None]:
    """Write the files that are missing and delete those that are stale. Returns each recording's name, if any."""
    keys, present = list(map(_key, results)), {path.stem for path in (out / FOLDER).glob("*.js")}
    known = {name.removesuffix(WAITING): name for name in present}
    missing = {key: result for result, key in zip(results, keys, strict=True) if key and key not in known}
    written = parallel_map(partial(_write, out / FOLDER), [*missing.items()], jobs, min_per_worker=500)
    known.update(zip(missing, written, strict=True))
    names = [key and known[key] for key in keys]
    for name in present.difference(names):
        (out / FOLDER / f"{name}.js").unlink(missing_ok=True)
    return names


def _key(result: Result) -> str | None:
    try:
        file = result.textgrid.stat()
    except OSError:
        return None
    scores = [[candidate.score for candidate in found] for found in result.candidates.values()]
    outcome = result.roles, result.checked, result.measures, result.heard, result.turns, result.is_guess
    return digest(
        FORMAT, result.id, file.st_mtime_ns, file.st_size, result.overview, outcome, scores, result.tiers_digest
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


def _write(folder: Path, keyed: tuple[str, Result]) -> str:
    key, result = keyed
    name = key + WAITING * result.is_waiting()
    content = json.dumps(_detail(result), separators=(",", ":"), check_circular=False)
    write_file(folder / f"{name}.js", f'phonofluDetail("{name}",\n{content}\n);\n')
    return name


def _detail(result: Result) -> dict[str, Any]:
    try:
        grid = result.grid()
    except InputError as error:
        return {"error": str(error)}
    tiers, pauses = _counted(result, grid)
    roles = {tier.name: role for role, tier in tiers.items()}
    voices = Voices.of(result, tiers.get("turns"))
    rows = []
    for tier in grid.tiers:
        rows.append(_row(tier, roles.get(tier.name, ""), result, grid))
        if rows[-1]["role"] == "phrases":
            events = [[*_times(each.span), f"{each.length:.2f}"] for each in pauses]
            rows.append({"name": "(silent pauses)", "role": "silent_pauses", "style": "quiet", "events": events})
    whole = [Interval(grid.start, grid.end)]
    return {
        "start": grid.start,
        "end": grid.end,
        "step": result.overview.get("step", 1),
        "envelope": result.overview.get("envelope", ""),
        "tiers": rows,
        "voices": [{"label": label, "measured": label in voices.measured} for label in voices.labels],
        "turns": [[*_times(turn), voices.labels.index(turn.label)] for turn in voices.turns],
        "isGuess": result.is_guess,
        "unmeasured": list(map(_times, without(whole, result.heard or result.turns or whole))),
        "transcript": running_text(tiers, pauses, voices, result.settings["language"]),
    }


def _counted(result: Result, grid: Grid) -> tuple[dict[str, Tier], list[Pause]]:
    """The tiers in effect and the silent pauses. After an edit that cannot be counted, the page has the tiers alone."""
    try:
        tiers = result.tiers(grid)
        own, turns = result.measured(tiers)
        analysed = Analysed(result, grid, own, turns or [Interval(grid.start, grid.end)])
        if (name := result.settings["use.turns"]) and (selecting := grid.find(name)):
            tiers = {**tiers, "turns": selecting}
        return tiers, list(analysed.located_pauses(with_filled=False))
    except InputError:
        return {}, []


def _row(tier: Tier, role: str, result: Result, grid: Grid) -> dict[str, Any]:
    if isinstance(tier, PointTier):
        events = [[*_times((time, time)), label] for time, label in tier.items]
    else:
        scores = {} if role == "turns" else result.confidences(tier.name, grid)  # a voice's score is no probability
        events = [
            [*_times(event), event.label, *([round(scores[event[:2]], 3)] if scores and event[:2] in scores else [])]
            for event in tier.labelled
        ]
    if tier.name.startswith("agreement: "):
        style = "filled"
    elif result.origin(tier.name) != "automatic":
        style = "person"
    else:
        style = "filled" if tier.name.startswith("filled_pauses") else "automatic"
    return {"name": tier.name, "role": role, "points": isinstance(tier, PointTier), "style": style, "events": events}


def _times(span: Sequence[Any]) -> list[float]:
    return [round(span[0] * 1000) / 1000, round(span[1] * 1000) / 1000]  # several times as fast as round(time, 3)
