"""The features of an output folder's recordings: extracted in parallel, and cached in the folder."""

import io
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Tier
from phonoflu.corpus.recordings import RECORDS_FOLDER
from phonoflu.measures.catalog import MEASURES
from phonoflu.pipeline.analysis import audio_options
from phonoflu.pipeline.graph import analyze_audio
from phonoflu.pipeline.roles import tier_for
from phonoflu.ratings.features.base import FeatureSet
from phonoflu.ratings.features.matrix import Rows, check_measured, extract_rows, measured_row
from phonoflu.ratings.features.windows import Cutting
from phonoflu.stages.registry import STAGES
from phonoflu.study.folder import Result
from phonoflu.study.parallel import parallel_map
from phonoflu.support.digests import digest
from phonoflu.support.errors import InputError
from phonoflu.support.files import file_digest, write_file

FORMAT = 1

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Source:
    """How rows are made. With `automatic`, tiers that a person made or corrected give way to fresh ones."""

    out: Path
    settings: Mapping[str, Any]
    features: FeatureSet
    cutting: Cutting
    automatic: bool = False

    def needs_audio(self, result: Result) -> bool:
        return bool(self.features.extract or self.cutting.cuts or (self.automatic and result.checked))

    def cache_path(self, result: Result) -> Path:
        """The measures stand for the tiers: whenever those were analysed anew, they differ."""
        features = self.features
        recipe = digest(
            FORMAT, features.name, features.version, features.names, features.measures, astuple(self.cutting)
        )
        measures = {name: value for name, value in result.measures.items() if name in MEASURES}
        used = audio_options(self.settings, result.turns), measures, self.automatic and bool(result.checked)
        return self.out / RECORDS_FOLDER / "features" / recipe / f"{digest(result.audio_digest, used)}.npy"

    def __call__(self, result: Result) -> Rows | str:
        """Extract and cache a recording's rows, or say why that cannot be done."""
        try:
            audio, tiers = open_recording(result, self.settings)
            measures = result.measures
            if self.automatic and result.checked:
                tiers, fresh = analyze_audio(audio, self.settings, list(tiers))
                measures = {**measures, **fresh}
            rows = extract_rows(self.features, self.cutting, audio, tiers, measures, self.settings)
        except InputError as error:
            return str(error)
        np.save(content := io.BytesIO(), np.column_stack([rows.copies, rows.spans, rows.x]))
        write_file(self.cache_path(result), content.getvalue())
        return rows

    def at_hand(self, result: Result) -> Rows | str | None:
        """As a call, but None if that would need the audio."""
        try:
            check_measured(self.features, result.measures)
        except InputError as error:
            return str(error)
        if not self.needs_audio(result):
            return measured_row(self.features, result.measures)
        with suppress(OSError, ValueError, EOFError):
            stored = np.load(self.cache_path(result))
            return Rows(stored[:, 3:], stored[:, 1:3], stored[:, 0] > 0)
        return None


def collect_rows(
    source: Source, results: Sequence[Result], jobs: int | None = None, progress: Progress | None = None
) -> tuple[list[Rows], dict[str, str]]:
    """The rows of the recordings that have any, in order, and the reason for each of the others."""
    found = {result.id: source.at_hand(result) for result in results}
    waiting = [result for result in results if found[result.id] is None]
    found |= zip((result.id for result in waiting), work_through(source, waiting, jobs, progress), strict=True)
    failed = {name: reason for name, reason in found.items() if isinstance(reason, str)}
    return [rows for rows in found.values() if isinstance(rows, Rows)], failed


def work_through(
    work: Callable[[Result], Any], results: Sequence[Result], jobs: int | None, progress: Progress | None
) -> list[Any]:
    """The first recording is done here, so that a download or a missing encoder is met once, not by each worker."""
    done = [work(result) for result in results[:1]]
    for outcome in parallel_map(work, results[1:], jobs):
        done.append(outcome)
        if progress:
            progress(len(done), len(results))
    return done


def open_recording(result: Result, settings: Mapping[str, Any]) -> tuple[Audio, dict[str, Tier]]:
    """The audio as it was analysed, and the tier in effect for each stage."""
    try:
        if file_digest(result.audio) != result.audio_digest:
            raise InputError("its audio changed after the analysis; run analyze again")
    except OSError as error:
        raise InputError(f"its audio cannot be read: {error.strerror}") from error
    return Audio.from_file(result.audio, **audio_options(settings, result.turns)), stage_tiers(result, settings)


def stage_tiers(result: Result, settings: Mapping[str, Any]) -> dict[str, Tier]:
    grid, tiers = result.grid(), {}
    for stage in (stage for stage in STAGES if stage in result.roles):
        name = result.roles[stage]
        manual = result.checked.get(stage) == "manual"
        if not (tier := tier_for(stage, name, grid.tiers, settings) if manual else grid.find(name)):
            raise InputError(f"its tier '{name}' is gone; run analyze again")
        tiers[stage] = tier
    return tiers
