"""`agree`: score one tier against another, over a folder."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from phonoflu.agreement.comparison import Comparison
from phonoflu.agreement.events import events_of, find_tiers
from phonoflu.agreement.files import AnnotatedFile, files_of, group_column, list_files, selected
from phonoflu.agreement.recording import Scored, score_recording
from phonoflu.agreement.summary import disagreements, recording_rows, summarize
from phonoflu.agreement.units import EVENTS, UNITS
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Grid, fold
from phonoflu.corpus.tables import write_table
from phonoflu.corrections.history import AUTO
from phonoflu.study.folder import OutputFolder
from phonoflu.study.result import Result
from phonoflu.support.collecting import without_collecting
from phonoflu.support.errors import InputError, UsageError, unknown
from phonoflu.support.lists import as_list
from phonoflu.support.plain import plain


@dataclass(frozen=True)
class Agreement:
    """`summary` is what `phonoflu agree --json` prints; `rows` has one row for each recording that was scored.

    `results` has all the recordings of an output folder, as they were read.
    """

    folder: Path
    comparison: Comparison
    summary: dict[str, Any]
    rows: list[dict[str, Any]] = field(repr=False)
    scored: list[Scored] = field(repr=False)
    results: Sequence[Result] = field(default=(), repr=False)

    @property
    def precision(self) -> float:
        return self._figure("precision")

    @property
    def recall(self) -> float:
        return self._figure("recall")

    @property
    def f1(self) -> float:
        return self._figure("f1")

    @property
    def word_error(self) -> float:
        return self._figure("word_error")

    @property
    def right_voice(self) -> float:
        return self._figure("right_voice")

    def write_rows(self, path: str | Path) -> None:
        write_table(Path(path), self.rows, list(self.rows[0]))

    def _figure(self, name: str) -> float:
        return math.nan if self.summary.get(name) is None else self.summary[name]


def agree(folder: str | Path, reference: str | Sequence[str], tier: str, **options: Any) -> Agreement:
    """Score `tier` against `reference` (several names: their union) in an output folder or a folder of TextGrids.

    Nothing is written. A recording that lacks either tier is listed under `skipped`, and never scored as empty.

    Options:
        labels, tier_labels: the labels that count in the reference, and in `tier`; by default any but a blank.
        match: "overlap", "tolerance" (of onset and offset) or "boundaries". Points always match within the tolerance.
            Or the unit of "turns", "words", "repairs" or "clauses", which a `tier` of that name gets by default.
        words: the tier in whose words repairs and clause ends are counted ("words").
        tolerance: seconds (0.05); giving one implies "tolerance".
        min_overlap: the share of two intervals' union that they must have in common (any).
        syllables: the tier for the per-syllable protocol; for phonoflu's filled pauses, its own syllables.
        margin: seconds by which a filled pause may miss its syllable (0.12).
        group: the column whose groups the bootstrap draws; by default `speaker`, or else recordings ("id").
        where: conditions "COLUMN=VALUE" that a recording must meet.
    """
    comparison = Comparison(tuple(as_list(reference)), tier, **options)
    if not OutputFolder.exists(folder):
        return compare(Path(folder), list_files(Path(folder)), comparison)
    results = OutputFolder(folder).results()
    return replace(compare(Path(folder), files_of(results), comparison), results=results)


@without_collecting()
def compare(folder: Path, files: Sequence[AnnotatedFile], comparison: Comparison) -> Agreement:
    """`agree`, for files that are listed already."""
    files = selected(files, comparison.where)
    group = group_column(files, comparison.group)
    scored, skipped, seen = [], [], _Seen(comparison)
    for file in files:
        try:
            if not file.textgrid.is_file():
                raise InputError("no TextGrid")
            grid = read_textgrid(file.textgrid)
            seen.add(grid)
            scored.append(score_recording(file, grid, comparison))
        except InputError as error:
            skipped.append({"id": file.id, "reason": str(error)})
    if not scored and comparison.unit is not EVENTS and not (comparison.match or comparison.words):
        # A user's tier may have a stage's name and not its form, such as points named "repairs".
        agreement = compare(folder, files, replace(comparison, match="overlap"))
        why = skipped[0]["reason"]
        agreement.summary["notes"].append(f"Scored as events, and not as {comparison.unit.name}: {why}.")
        return replace(agreement, comparison=comparison)
    seen.check(scored, skipped)
    rows = recording_rows(scored)
    summary = {
        "reference": comparison.reference,
        "tier": comparison.tier,
        **summarize(scored, rows, group),
        "skipped": skipped,
        "notes": [*_notes(scored), *_other_unit(comparison)],
        "disagreements": disagreements(scored),
    }
    return Agreement(folder, comparison, plain(summary), rows, scored)


class _Seen:
    """Tells a misspelt tier or label, which would otherwise pass for a missing annotation, from a rare one."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.tiers: dict[str, None] = {}
        self.missing = list(comparison.reference)
        sides = (comparison.reference, comparison.labels), ((comparison.tier,), comparison.tier_labels)
        self.other_labels = {side: Counter[str]() for side in sides if side[1]}  # until a wanted label turns up

    def add(self, grid: Grid) -> None:
        self.tiers.update(dict.fromkeys(tier.name for tier in grid.tiers))
        self.missing = [name for name in self.missing if not find_tiers(grid, [name])]
        for (names, labels), others in list(self.other_labels.items()):
            for tier in find_tiers(grid, names):
                others.update(fold(event.label) for event in events_of(tier))
                if events_of(tier, labels):
                    self.other_labels.pop((names, labels), None)

    def check(self, scored: Sequence[Scored], skipped: Sequence[dict[str, str]]) -> None:
        tier = self.comparison.tier
        if self.tiers and self.missing:
            raise unknown("tier", self.missing[0], self.tiers)
        if self.tiers and not scored and fold(tier) not in map(fold, self.tiers):
            if tier.endswith(AUTO) and tier.removesuffix(AUTO) in self.tiers:
                raise UsageError(
                    f"No recording has a tier '{tier}' yet. Correct or accept '{tier.removesuffix(AUTO)}' in some "
                    "recordings, run 'phonoflu analyze' again, and it appears."
                )
            raise unknown("tier", tier, self.tiers)
        if not scored:
            first = f" {skipped[0]['id']}: {skipped[0]['reason']}" if skipped else ""
            raise UsageError(f"No recording has both tiers, so there is nothing to score.{first}")
        for (names, labels), others in self.other_labels.items():
            if others:
                raise unknown(f"label on '{names[0]}' like", ",".join(labels), dict(others.most_common(20)))


def _notes(scored: Sequence[Scored]) -> list[str]:
    checked = Counter(one.tier for one in scored if one.file.checked.get(one.tier) == "corrected")
    return [
        f"'{tier}' was corrected by hand in {count} of these recordings. To score the detector, name '{tier}{AUTO}'."
        for tier, count in checked.items()
    ]


def _other_unit(comparison: Comparison) -> list[str]:
    """Tiers such as 'words_ann' and 'words_ben' are scored as events, which may not be what was meant."""
    names = [fold(name) for name in (comparison.tier, *comparison.reference)]
    if comparison.match or comparison.matching != "overlap" or comparison.labels or comparison.tier_labels:
        return []
    return [
        f"To score these tiers as {stage}, and not as events, add: --match {stage}"
        for stage in UNITS
        if all(stage in name for name in names)
    ]
