"""The Python calls behind `phonoflu analyze` and `phonoflu accept`."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.textgrid import read_textgrid, to_tgt
from phonoflu.annotation.tiers import Grid
from phonoflu.api.planning import make_plan
from phonoflu.corpus.decoding import stream_array
from phonoflu.corpus.recordings import RECORDS_FOLDER, Recording, find_recordings
from phonoflu.corpus.tables import to_frame
from phonoflu.pipeline.analysis import analyze_recording
from phonoflu.pipeline.cache import Cache
from phonoflu.pipeline.plan import Plan
from phonoflu.pipeline.record import RESULT_STATUSES, Record
from phonoflu.pipeline.settings import flatten, read_config
from phonoflu.study.accepting import mark_accepted
from phonoflu.study.folder import OutputFolder, run_path
from phonoflu.study.runner import REPORT_OUTDATED, Execution, check_output, locked, run_batch
from phonoflu.study.state import read_state, textgrid_path
from phonoflu.study.tables import MAIN, OutputTable, make_tables
from phonoflu.study.workers import cpu_cores
from phonoflu.support.errors import UsageError, unknown

if TYPE_CHECKING:
    import pandas as pd
    import parselmouth
    import tgt


@dataclass
class Analysis:
    """What `analyze` found. `updated` has the ids that needed work; the others had not changed."""

    out: Path | None
    sheets: Mapping[str, OutputTable]
    ids: Sequence[str]
    updated: Sequence[str]
    _grid: Callable[[str], Grid]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows of measures.csv for the recordings of this call."""
        wanted = set(self.ids)
        return [row for row in self.sheets[MAIN].rows if row["id"] in wanted]

    @property
    def complete(self) -> bool:
        """Whether every recording has a result: none failed, and none is partial."""
        return all(row["status"] in RESULT_STATUSES for row in self.rows)

    @cached_property
    def measures(self) -> "pd.DataFrame":
        """A row for each recording, as in measures.csv."""
        return to_frame(self.rows, self.sheets[MAIN].columns)

    @cached_property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """Every table of the output folder by its file name, such as "measures.speakers.csv"."""
        return {name: to_frame(sheet.rows, sheet.columns) for name, sheet in self.sheets.items()}

    @cached_property
    def textgrids(self) -> dict[str, "tgt.TextGrid"]:
        """By id, for each recording that did not fail."""
        return {row["id"]: to_tgt(self._grid(row["id"])) for row in self.rows if row["status"] != "failed"}

    @property
    def textgrid(self) -> "tgt.TextGrid":
        """The TextGrid of the only recording."""
        if len(self.ids) > 1:
            raise UsageError(f"There are {len(self.ids)} recordings. Pick one from `textgrids`.")
        if not self.textgrids:
            raise UsageError(self.rows[0]["message"])
        return self.textgrids[self.ids[0]]


def analyze(
    inputs: "str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | parselmouth.Sound | np.ndarray",
    out: str | os.PathLike[str] | None = None,
    *,
    sample_rate: float | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    config: str | os.PathLike[str] | None = None,
    stages: Sequence[str] = (),
    use: Mapping[str, str | Sequence[str]] | None = None,
    language: str | None = None,
    compare: Sequence[str] = (),
    models: Sequence[str | Path] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    progress: Callable[[int, int], None] = Execution.progress,
    say: Callable[[str], None] = Execution.say,
) -> Analysis:
    """Analyse recordings, as `phonoflu analyze` does; the keywords are that command's options.

    `inputs` is a file, folder, table or manifest, or a list of those; or a `parselmouth.Sound`; or an array with its
    `sample_rate`. With `out`, the results are written to that folder, and corrections made there are kept.
    `jobs` is the number of worker processes: by default one for each core, and none for a single recording.
    `progress(done, total)` is called as recordings finish, and `say(message)` with remarks about the run.

    >>> result = phonoflu.analyze("interview.wav", settings={"phrases.min_pause": 0.3})
    >>> result.measures["speech_rate"], result.textgrid.get_tier_by_name("nuclei")
    """
    overrides = read_config(Path(config)) if config else {}
    preset = preset or str(overrides.get("preset", "default"))
    overrides.pop("preset", None)
    overrides |= dict(flatten({**(settings or {}), **({"language": language} if language else {})}))
    overrides |= dict(flatten(use or {}, "use."))
    plan_for = partial(make_plan, preset, overrides, compare=_listed(compare), models=_listed(models))
    plan = plan_for(_listed(stages))
    if plan.settings["language"] != "en" and plan.settings["filled_pauses.method"] != "glm":
        say("The language only chooses the 2021 filled-pause formula. The default detector is the same for all.")
    if not isinstance(inputs, str | os.PathLike | Sequence):
        if out is not None:
            raise UsageError("An output folder needs recordings that are files. Save the sound, and pass its path.")
        return _analyze_in_memory(inputs, sample_rate, plan)

    paths = [Path(os.path.abspath(Path(path).expanduser())) for path in _listed(inputs)]  # noqa: PTH100 (links keep their names)
    folder = Path(out).expanduser().absolute() if out is not None else None
    recordings = find_recordings(paths, folder)
    if jobs is not None and jobs < 0:
        raise UsageError("The number of jobs cannot be negative.")
    execution = Execution(
        cpu_cores() * (len(recordings) > 1) if jobs is None else jobs, scheduler, timeout, progress, say
    )
    ids = [recording.id for recording in recordings]
    if folder is None:
        with tempfile.TemporaryDirectory() as scratch:
            batch = run_batch(recordings, plan, Path(scratch), execution)
            grids = {name: read_textgrid(path) for name in ids if (path := textgrid_path(Path(scratch), name)).exists()}
        return Analysis(None, batch.sheets, ids, batch.updated, grids.__getitem__)

    check_output(folder, paths, recordings)
    with locked(folder, say):
        if stages and (earlier := read_state(run_path(folder))).get("preset") == plan.preset:
            plan = plan_for([*plan.stages, *earlier["stages"]])  # the tiers that are there stay, and stay up to date
        return _run_and_report(recordings, plan, folder, execution, ids)


def accept(out: str | os.PathLike[str], ids: Sequence[str] = (), *, tiers: Sequence[str]) -> Analysis:
    """Mark `tiers` of these recordings (of all, without `ids`) as checked, and bring the folder up to date.

    From then on they are kept like corrected tiers, and count as a person's in agreement and training.
    """
    folder = OutputFolder(Path(out))
    with locked(folder.path):
        folder = OutputFolder(folder.path)  # as the run that was waited for left it
        run = folder.run
        plan = make_plan(folder.preset, folder.settings, run["stages"], run["compare"], run["models"])
        stages = [tier.strip().lower() for tier in _listed(tiers)]
        for stage in set(stages) - set(plan.tier_names):
            raise unknown("automatic tier", stage, plan.tier_names)
        recordings = folder.recordings()
        for lost in (each for each in recordings if not each.audio.exists()):
            if folder.result(lost.id).status != "failed":
                raise UsageError(f"{lost.audio} is no longer there. Run phonoflu analyze on the recordings' new place.")
        chosen = [folder.recording(name.removesuffix(".TextGrid")) for name in _listed(ids)] or recordings
        marked = mark_accepted(folder.path, [recording.id for recording in chosen], stages, strict=bool(ids))
        execution = Execution(cpu_cores() * (len(marked) > 20))
        return _run_and_report(recordings, plan, folder.path, execution, marked)


def _run_and_report(
    recordings: Sequence[Recording], plan: Plan, folder: Path, execution: Execution, ids: Sequence[str]
) -> Analysis:
    batch = run_batch(recordings, plan, folder, execution)
    outdated = folder / RECORDS_FOLDER / REPORT_OUTDATED
    if outdated.exists() or not (folder / "report.html").exists():
        from phonoflu.report.page import write_report

        write_report(folder, jobs=execution.jobs or 1)
        outdated.unlink(missing_ok=True)
    return Analysis(folder, batch.sheets, ids, batch.updated, lambda name: read_textgrid(textgrid_path(folder, name)))


def _analyze_in_memory(sound: "parselmouth.Sound | np.ndarray", sample_rate: float | None, plan: Plan) -> Analysis:
    if not isinstance(sound, np.ndarray):
        samples, sample_rate, start = sound.values, sound.sampling_frequency, sound.xmin
    elif sample_rate:
        samples, start = sound, 0.0
    else:
        raise UsageError("An array needs its sample_rate, in Hz.")
    record = Record()
    grid = analyze_recording(
        plan, lambda **how: Audio(stream_array(samples, sample_rate, start), **how), record, Cache()
    )
    name = getattr(sound, "name", None) or "sound"
    return Analysis(None, make_tables(plan, [(Recording(name, Path()), record)]), [name], [name], lambda _: grid)


def _listed(values: Any) -> list[Any]:
    return [values] if isinstance(values, str | os.PathLike) else list(values)
