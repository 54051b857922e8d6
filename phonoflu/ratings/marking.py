"""Tiers that the ratings commands add to an output folder's TextGrids. One that a person has edited is kept."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from phonoflu.annotation.tiers import IntervalTier, numbered
from phonoflu.corpus.recordings import RECORDS_FOLDER
from phonoflu.ratings.dataset import USABLE
from phonoflu.ratings.features.extraction import stage_tiers
from phonoflu.ratings.features.windows import Cutting, window_spans
from phonoflu.study.editing import update_textgrid
from phonoflu.study.folder import OutputFolder
from phonoflu.study.ledger import open_ledger
from phonoflu.study.result import Result
from phonoflu.support.errors import InputError, UsageError
from phonoflu.text.wording import some


def mark_windows(out: str | Path, *, window: float = 5.0, shift: float = 0.0) -> dict[str, Any]:
    """Add the tier `windows`, and with a shift `windows (shifted)`, to each recording that has speech."""
    if not Cutting(window, shift).window:
        raise UsageError("Give the windows' length in seconds, such as --window 5.")
    folder, tiers, notes = OutputFolder(out), [], []
    for result in (each for each in folder.results() if each.status in USABLE):
        try:
            stages = stage_tiers(result)
            start, end = next(tier.domain for tier in result.tiers().values() if tier.domain)
        except InputError as error:
            notes.append(f"{result.id}: {error}")
            continue
        for offset in dict.fromkeys((0, shift)):
            spans = [span[:2] for span in window_spans(start, end, stages, window, offset)]
            tiers.append((result, IntervalTier("windows (shifted)" if offset else "windows", numbered(spans))))
    return {"windows": sum(len(tier.items) for _, tier in tiers), "notes": notes + put_tiers(folder, tiers)}


def put_tiers(folder: OutputFolder, tiers: Iterable[tuple[Result, IntervalTier]]) -> list[str]:
    """Write each tier into its recording's TextGrid, and return notes on those that were not written."""
    notes = []
    with open_ledger(folder.path / RECORDS_FOLDER / "rating_tiers") as ledger:
        for result, tier in tiers:
            try:
                update_textgrid(
                    result.textgrid, partial(ledger.put_tier, tier=tier, key=result.id, path=result.textgrid)
                )
            except InputError as error:
                notes.append(str(error))
    if kept := [path.name for path in dict.fromkeys(ledger.kept)]:
        notes.append(f"The tier has edits of yours in {some(kept)}, and was left as it is. Delete it to renew it.")
    return notes
