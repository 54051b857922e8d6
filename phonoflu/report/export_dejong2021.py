"""The files of the 2021 scripts: a TextGrid and a table of syllables for each recording, and one summary."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from phonoflu.agreement.syllables import marked
from phonoflu.annotation.textgrid import as_written
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, PointTier, Tier
from phonoflu.measures.spread import ratio
from phonoflu.stages.syllable_features import COLUMNS

SUMMARY_NAME = "SyllableNuclei.txt"
SUMMARY_COLUMNS = (
    "name",
    "nsyll",
    "npause",
    "dur(s)",
    "phonationtime(s)",
    "speechrate(nsyll/dur)",
    "articulation_rate(nsyll/phonationtime)",
    "ASD(speakingtime/nsyll)",
    "nrFP",
    "tFP(s)",
)
LANGUAGES = {"en": "English", "nl": "Dutch"}


def scripts_grid(grid: Grid, nuclei: PointTier, phrases: IntervalTier, marks: IntervalTier | None) -> Grid:
    tiers: list[Tier] = [replace(nuclei, name="Nuclei"), replace(phrases, name="Phrases")]
    return replace(grid, tiers=[*tiers, marks] if marks else tiers)


def marks_tier(grid: Grid, syllables: IntervalTier, filled: IntervalTier, language: str) -> IntervalTier:
    """Each syllable as an interval without a label, and each filled pause, as `fp`, in place of those it touches."""
    pauses = [pause._replace(label="fp") for pause in filled.labelled]
    items, k = list(pauses), 0
    for syllable in syllables.labelled:
        while k < len(pauses) and pauses[k].end <= syllable.start:
            k += 1
        if k == len(pauses) or pauses[k].start >= syllable.end:
            items.append(Interval(syllable.start, syllable.end))
    tier = as_written(IntervalTier(f"DFauto ({LANGUAGES[language]})", sorted(items)), grid.start, grid.end)
    assert isinstance(tier, IntervalTier)
    return tier


def syllable_table(
    syllables: IntervalTier, filled: IntervalTier, features: Mapping[str, Sequence[float]], scores: Sequence[float]
) -> str:
    kinds = ["fp" if found else "?" for found in marked(syllables.labelled, filled.labelled, margin=0)]
    columns = [kinds, *([fixed(value, 3) for value in features[name]] for name in COLUMNS)]
    rows = zip(*columns, [fixed(score, 3) for score in scores], strict=True)
    return "".join("\t".join(row) + "\n" for row in [("type", *COLUMNS, "score"), *rows])


def summary_row(name: str, measures: Mapping[str, float], filled: IntervalTier | None) -> list[str]:
    """With the scripts' own denominators, whatever the preset's are."""
    count, duration, phonation = (measures[key] for key in ("n_syllables", "duration_s", "phonation_time_s"))
    row = [
        re.sub(r"[^\w+\-\x80-\U0010ffff]", "_", PurePosixPath(name).name),  # as Praat names an object
        fixed(count, 0),
        fixed(measures["n_silent_pauses"], 0),
        *(fixed(value, 2) for value in (duration, phonation, ratio(count, duration), ratio(count, phonation))),
        fixed(ratio(phonation, count), 3),
    ]
    if filled is None:
        return row
    return [*row, str(len(filled.labelled)), fixed(sum(pause.duration for pause in filled.labelled), 3)]


def summary_text(rows: Sequence[list[str]]) -> str:
    width = max(map(len, rows))
    padded = (row + [fixed(math.nan, 0)] * (width - len(row)) for row in rows)
    return "".join(", ".join(row) + "\n" for row in [list(SUMMARY_COLUMNS[:width]), *padded])


def fixed(value: float | None, decimals: int) -> str:
    """Praat's `fixed$`, which gives a small number as many decimals as its first digit needs."""
    if value is None or not math.isfinite(value):
        return "--undefined--"
    return f"{value:.{min(60, max(decimals, -math.floor(math.log10(abs(value)))))}f}" if value else "0"
