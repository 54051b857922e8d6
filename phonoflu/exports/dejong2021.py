"""The files of the 2021 scripts: a TextGrid and a table of syllables for each recording, and one summary."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace

from phonoflu.agreement.syllables import marked
from phonoflu.annotation.spans import within
from phonoflu.annotation.textgrid import format_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier, Tier
from phonoflu.measures.counting import Events
from phonoflu.measures.spread import ratio
from phonoflu.stages.fillers_glm import formula_for
from phonoflu.stages.syllable_features import COLUMNS
from phonoflu.study.analysed import Analysed
from phonoflu.support.errors import InputError

SUMMARY_NAME = "SyllableNuclei.txt"
_LANGUAGES = {"en": "English", "nl": "Dutch"}


def scripts_files(analysed: Analysed) -> tuple[dict[str, str], str]:
    """The content of a recording's files by suffix, and its line of the summary."""
    nuclei, phrases = analysed.points("nuclei"), analysed.intervals("phrases")
    if not nuclei or not phrases:
        raise InputError("It lacks the tier nuclei or phrases. Run analyze again.")
    tiers: list[Tier] = [replace(nuclei, name="Nuclei"), replace(phrases, name="Phrases")]
    files, cells = {}, _summary_cells(analysed, nuclei, phrases)
    if filled := analysed.intervals("filled_pauses"):
        syllables, files[".auto.Table"] = _syllable_table(analysed, filled)
        name = f"DFauto ({_LANGUAGES.get(analysed.result.settings['language'], 'English')})"
        tiers.append(IntervalTier(name, _marks(syllables, filled)))
        cells += [str(len(filled.labelled)), fixed(sum(pause.duration for pause in filled.labelled), 3)]
    elif analysed.result.status == "partial":
        raise InputError(analysed.result.message)
    files[".auto.TextGrid"] = format_textgrid(replace(analysed.grid, tiers=tiers))
    return files, _line(cells, ", ")


def summary_header(with_filled_pauses: bool) -> str:
    names = ["name", "nsyll", "npause", "dur(s)", "phonationtime(s)", "speechrate(nsyll/dur)"]
    names += ["articulation_rate(nsyll/phonationtime)", "ASD(speakingtime/nsyll)"]
    return _line(names + ["nrFP", "tFP(s)"] * with_filled_pauses, ", ")


def _summary_cells(analysed: Analysed, nuclei: PointTier, phrases: IntervalTier) -> list[str]:
    """With the scripts' own denominators, whatever the preset's are."""
    events, min_pause = Events.of(analysed.tiers), analysed.result.settings["phrases.min_pause"]
    turns = within(analysed.turns, Interval(analysed.grid.start, analysed.grid.end))
    speech = [within(phrases.labelled, turn) for turn in turns]
    count, phonation = len(nuclei.items), sum(run.duration for part in speech for run in events.runs(part, min_pause))
    duration = sum(map(events.length, turns))
    return [
        re.sub(r"[^\w+\-\x80-\U0010ffff]", "_", analysed.result.id),  # as Praat names an object
        str(count),
        str(sum(len(events.pauses(part, min_pause)) for part in speech)),
        *(fixed(value, 2) for value in (duration, phonation, ratio(count, duration), ratio(count, phonation))),
        fixed(ratio(phonation, count), 3),
    ]


def _syllable_table(analysed: Analysed, filled: IntervalTier) -> tuple[IntervalTier, str]:
    syllables, features = analysed.syllable_features()
    settings = analysed.result.settings
    model = settings["filled_pauses.model"] if settings["filled_pauses.method"] == "glm" else ""
    formula = formula_for(settings["language"], model)
    kinds = ["fp" if found else "?" for found in marked(syllables.labelled, filled.labelled, margin=0)]
    numbers = [*(features[name] for name in COLUMNS), formula.score(features)]
    rows = zip(kinds, *([fixed(value, 3) for value in column.tolist()] for column in numbers), strict=True)
    return syllables, "".join(_line(row, "\t") for row in [("type", *COLUMNS, "score"), *rows])


def _marks(syllables: IntervalTier, filled: IntervalTier) -> list[Interval]:
    """Each syllable as an interval without a label, and each filled pause, as `fp`, in place of those it overlaps."""
    pauses = [pause._replace(label="fp") for pause in filled.labelled]
    return sorted(pauses + [one._replace(label="") for one in syllables.labelled if not within(pauses, one)])


def _line(cells: Iterable[str], separator: str) -> str:
    return separator.join(cells) + "\n"


def fixed(value: float, decimals: int) -> str:
    """Praat's `fixed$`, which gives a small number as many decimals as its first digit needs."""
    if not math.isfinite(value):
        return "--undefined--"
    return f"{value:.{min(60, max(decimals, -math.floor(math.log10(abs(value)))))}f}" if value else "0"
