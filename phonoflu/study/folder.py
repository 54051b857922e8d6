"""Reading an output folder."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Candidate, Grid, Interval
from phonoflu.corpus.recordings import RECORDS_FOLDER, Recording, name_key
from phonoflu.corpus.tables import to_frame
from phonoflu.corrections.history import AUTO
from phonoflu.stages.registry import STAGES
from phonoflu.study.state import read_record, read_state, textgrid_path
from phonoflu.support.errors import UsageError, unknown

if TYPE_CHECKING:
    import pandas as pd

    from phonoflu.acoustics.audio import Audio


@dataclass(frozen=True)
class Result:
    """One recording as the last run left it.

    `playable` is the audio, or a copy that Praat can open. `roles` names the tier in effect for each stage, and
    `checked` says which stages are "corrected", "accepted" or "manual". `candidates` is by the name of a tier.
    """

    id: str
    audio: Path
    playable: Path
    textgrid: Path
    status: str
    message: str
    columns: Mapping[str, str]
    measures: Mapping[str, Any]
    roles: Mapping[str, str]
    checked: Mapping[str, str]
    candidates: Mapping[str, list[Candidate]]
    overview: Mapping[str, Any]
    audio_digest: str
    turns: list[Interval] | None

    def grid(self) -> Grid:
        """The TextGrid as it is now."""
        return read_textgrid(self.textgrid)

    def confidences(self, tier: str) -> dict[tuple[float, float], float]:
        """The detector's score for each (start, end). An event that a person placed or moved has none."""
        candidates = self.candidates.get(tier) or self.candidates.get(tier + AUTO, [])
        return {(start, end): score for start, end, score in candidates if math.isfinite(score)}

    def origin(self, tier: str) -> str:
        """Who made a tier: automatic, corrected, accepted or manual."""
        for stage, name in self.roles.items():
            if name == tier:
                return self.checked.get(stage, "automatic")
        stage, bracket, _ = tier.partition(" (")
        return "automatic" if bracket and stage in STAGES else "manual"


def run_path(out: Path) -> Path:
    return out / RECORDS_FOLDER / "run.json"


def stored_path(out: Path, path: Path) -> str:
    """Paths are stored both ways, so that a folder keeps working whether or not its recordings move with it."""
    try:
        return f"{path}\n{Path(os.path.relpath(path, out)).as_posix()}"
    except ValueError:  # on another drive
        return str(path)


def restored_path(out: Path, stored: str) -> Path:
    absolute, _, relative = stored.partition("\n")
    if relative and not Path(absolute).exists() and (moved := Path(os.path.normpath(out / relative))).exists():
        return moved
    return Path(absolute)


class OutputFolder:
    """The results of `analyze`, with the preset, settings and versions that made them."""

    def __init__(self, path: str | Path, run: dict[str, Any] | None = None) -> None:
        """`run` is the folder's run.json, for a caller that has read it already."""
        self.path = Path(path).expanduser().absolute()
        self.run = run or read_state(run_path(self.path))
        if not self.run:
            raise UsageError(
                f"{path} is not an output folder of phonoflu. Make one with: phonoflu analyze INPUT -o OUT"
            )
        self.preset: str = self.run["preset"]
        self.settings: dict[str, Any] = self.run["settings"]
        self.versions: dict[str, str] = self.run["versions"]
        self.table_columns: list[str] = list(self.run["headings"].values())

    @staticmethod
    def exists(path: str | Path) -> bool:
        return run_path(Path(path)).is_file()

    @cached_property
    def _listed(self) -> dict[str, dict[str, Any]]:
        return {name_key(entry["id"]): entry for entry in self.run["recordings"]}

    def recordings(self) -> list[Recording]:
        return [self.recording(entry["id"]) for entry in self.run["recordings"]]

    def recording(self, recording_id: str) -> Recording:
        if not (entry := self._listed.get(name_key(recording_id))):
            raise unknown("recording", recording_id, (entry["id"] for entry in self._listed.values()))
        textgrid = restored_path(self.path, entry["textgrid"]) if entry["textgrid"] else None
        if textgrid and not textgrid.exists():
            textgrid = None
        return Recording(
            entry["id"], restored_path(self.path, entry["audio"]), textgrid, entry["columns"], entry["input"]
        )

    def results(self) -> list[Result]:
        return [self.result(entry["id"]) for entry in self.run["recordings"]]

    def result(self, recording_id: str) -> Result:
        recording = self.recording(recording_id)
        record = read_record(self.path, recording.id)
        outcome = record.outcome
        return Result(
            recording.id,
            recording.audio,
            self.path / record.playable_copy if record.playable_copy else recording.audio,
            textgrid_path(self.path, recording.id),
            outcome.status,
            " ".join(outcome.notes),
            {self.run["headings"][name]: value for name, value in recording.columns.items()},
            outcome.measures,
            outcome.roles,
            outcome.checked,
            {name: [Candidate(*each) for each in found] for name, found in record.candidates.items()},
            record.overview,
            record.audio_digest,
            None if record.turns is None else [Interval(*turn) for turn in record.turns],
        )

    def measures(self) -> "pd.DataFrame":
        """The rows of measures.csv, from the records: a spreadsheet may have re-saved that file."""
        from phonoflu.study.tables import recording_row

        headings = self.run["headings"]
        rows = [
            recording_row(entry["id"], entry["columns"], read_record(self.path, entry["id"]).outcome, headings)
            for entry in self.run["recordings"]
        ]
        return to_frame(rows, self.run["columns"])

    def open_audio(self, result: Result) -> "Audio":
        """The recording as the stages saw it."""
        from phonoflu.acoustics.audio import Audio
        from phonoflu.pipeline.analysis import audio_options

        return Audio.from_file(result.audio, **audio_options(self.settings, result.turns))
