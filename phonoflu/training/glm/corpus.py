"""A labelled corpus as the paper prepares it: a row for each automatic syllable, with its features and its label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.agreement.events import in_turns
from phonoflu.agreement.files import group_column, groups_of, selected
from phonoflu.agreement.syllables import claims, marked
from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier
from phonoflu.pipeline.graph import analyze_audio
from phonoflu.pipeline.settings import resolve
from phonoflu.stages.syllable_features import COLUMNS, syllable_features
from phonoflu.study.analysed import Analysed
from phonoflu.study.folder import OutputFolder
from phonoflu.study.parallel import parallel_map
from phonoflu.study.result import Result
from phonoflu.support.errors import InputError, UsageError
from phonoflu.training.labelled import find_labelled

Measured = tuple[IntervalTier, dict[str, np.ndarray]]


@dataclass(frozen=True)
class Corpus:
    """Arrays have a value for each syllable. `unmatched` counts the filled pauses that no syllable lies near."""

    features: dict[str, np.ndarray]
    truth: np.ndarray
    groups: np.ndarray
    group: str
    recordings: int
    unmatched: int
    skipped: dict[str, str]
    failed: dict[str, str]


def measure_corpus(
    inputs: Sequence[str | Path],
    *,
    tiers: Sequence[str],
    labels: Sequence[str],
    where: Sequence[str],
    group: str | None,
    margin: float,
    jobs: int | None,
    progress: Callable[[int, int], None],
) -> Corpus:
    """An output folder's own syllables are used, corrections included; other recordings get the 2021 preset's."""
    fillers: dict[Path, list[Interval]] = {}
    listed, skipped = {}, dict[str, str]()
    for tier in tiers or (None,):
        found, others = find_labelled(inputs, tier, labels)
        skipped |= others
        for one in found:
            listed[one.file.textgrid] = one
            fillers.setdefault(one.file.textgrid, []).extend(one.fillers)  # the union of the annotators
    for one in listed.values():
        skipped.pop(one.file.id, None)
    files = selected([one.file for one in listed.values()], where)
    column, analysed = group_column(files, group), _analysed(inputs)
    tasks = [analysed.get(one.textgrid) or partial(_from_audio, listed[one.textgrid].open_audio) for one in files]

    tables, truths, groups, failed, unmatched = [], [], [], {}, 0
    outcomes = zip(files, groups_of(files, column), parallel_map(_attempt, tasks, jobs), strict=True)
    for done, (file, own, measured) in enumerate(outcomes, 1):
        progress(done, len(files))
        if isinstance(measured, str):
            failed[file.id] = measured
            continue
        syllables, events = in_turns(measured[0].labelled, file.turns), fillers[file.textgrid]
        is_checked = np.isin([each.start for each in measured[0].labelled], [each.start for each in syllables])
        tables.append({name: values[is_checked] for name, values in measured[1].items()})
        truths.append(marked(syllables, events, margin))
        groups += [own] * len(syllables)
        unmatched += sum(not claimed for claimed in claims(syllables, events, margin))
    if not groups:
        raise UsageError(f"No syllables were found. {next(iter(failed.values()), '')}".strip())
    features = {name: np.concatenate([table[name] for table in tables]) for name in COLUMNS}
    truth = np.concatenate(truths)
    return Corpus(features, truth, np.array(groups), column or "recording", len(tables), unmatched, skipped, failed)


def _analysed(inputs: Sequence[str | Path]) -> dict[Path, Callable[[], Measured]]:
    tasks: dict[Path, Callable[[], Measured]] = {}
    for folder in map(OutputFolder, filter(OutputFolder.exists, inputs)):
        if "syllables" not in folder.run["stages"]:
            raise UsageError(f"{folder.path} has no syllables. Analyse it with --preset dejong2021.")
        tasks |= {one.textgrid: partial(_from_folder, one) for one in folder.results()}
    return tasks


def _attempt(task: Callable[[], Measured]) -> Measured | str:
    import parselmouth

    try:
        return task()
    except (InputError, OSError, parselmouth.PraatError) as error:
        return " ".join(str(error).split())


def _from_folder(result: Result) -> Measured:
    return Analysed.read(result).syllable_features()


def _from_audio(open_audio: Callable[..., Audio]) -> Measured:
    audio = open_audio(as_recorded=True)
    tiers, _ = analyze_audio(audio, resolve("dejong2021"), stages=("syllables",))
    phrases, nuclei, syllables = (tiers[stage] for stage in ("phrases", "nuclei", "syllables"))
    assert isinstance(phrases, IntervalTier)
    assert isinstance(nuclei, PointTier)
    assert isinstance(syllables, IntervalTier)
    return syllables, syllable_features(audio, phrases, nuclei, syllables, with_df0=False)
