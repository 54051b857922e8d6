"""Reading an output folder."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from phonoflu.annotation.tiers import Candidate
from phonoflu.corpus.recordings import RECORDS_FOLDER, Recording, name_key
from phonoflu.corrections.history import as_spans
from phonoflu.pipeline.addon import Setup
from phonoflu.pipeline.measured_voice import cell_of
from phonoflu.pipeline.provenance import Origin
from phonoflu.pipeline.settings import preset_values, resolve
from phonoflu.study.migration import migrated
from phonoflu.study.options import NAME, Options
from phonoflu.study.places import Places, absolute
from phonoflu.study.remarks import with_remarks
from phonoflu.study.result import Result
from phonoflu.study.state import read_record, read_state, textgrid_path
from phonoflu.support.collecting import without_collecting
from phonoflu.support.errors import UsageError, unknown


def run_path(out: Path) -> Path:
    return out / RECORDS_FOLDER / "run.json"


class OutputFolder:
    """A study as its last run left it, with the options, settings, methods and versions that made its results."""

    def __init__(self, path: str | Path, run: dict[str, Any] | None = None) -> None:
        self.path = absolute(path)
        if not (run := run or read_state(run_path(self.path))):
            advice = f"phonoflu analyze {'' if (self.path / NAME).exists() else 'INPUT '}-o OUT"
            raise UsageError(f"{path} is not an output folder of phonoflu, or has lost its records. Run: {advice}")
        self.run = migrated(run) if run["format"] == 1 else run
        self.places = Places(self.path, Path(self.run["place"]) if self.run["place"] else None)
        self.preset: str = self.run["preset"]
        self.settings: dict[str, Any] = {**resolve(self.preset), **self.run["settings"]}
        self.versions: dict[str, str] = self.run["versions"]
        self.methods = {step: Origin(*origin) for step, origin in self.run["methods"].items()}
        self.table_columns: list[str] = list(self.run["headings"].values())

    @classmethod
    def find(cls, path: Path) -> "OutputFolder | None":
        return cls(path, run) if (run := read_state(run_path(path))) else None

    @cached_property
    def options(self) -> Options:
        return Options.from_keys(self.run["options"], self._locate)

    @property
    def setup(self) -> Setup:
        """A setting that nobody chose had its preset's value at the time, whatever that is today."""
        usual = preset_values(self.preset, self.settings)
        left = (
            key for key in self.settings if key not in self.run["options"] and not key.endswith((".method", ".model"))
        )
        return Setup(self.preset, self.settings, usual | {key: self.settings[key] for key in left}, self.methods)

    @cached_property
    def _locate(self) -> Callable[[str], Path]:
        return cache(self.places.restore)

    @staticmethod
    def exists(path: str | Path) -> bool:
        return run_path(Path(path)).is_file()

    @cached_property
    def _listed(self) -> dict[str, dict[str, Any]]:
        return {name_key(entry["id"]): entry for entry in self.run["recordings"]}

    def recordings(self) -> list[Recording]:
        return list(self._recordings)

    @cached_property
    def _recordings(self) -> list[Recording]:
        return list(map(self._recording, self.run["recordings"]))

    def recordings_that_left(self) -> list[Recording]:
        return list(map(self._recording, self.run["left"]))

    def recording(self, recording_id: str) -> Recording:
        if not (entry := self._listed.get(name_key(recording_id))):
            raise unknown("recording", recording_id, (entry["id"] for entry in self._listed.values()))
        return self._recording(entry)

    def _recording(self, entry: Mapping[str, Any]) -> Recording:
        audio, source = self.places.restore(entry["audio"]), str(self._locate(entry["input"]))
        textgrid = self.places.restore(entry["textgrid"]) if entry["textgrid"] else None
        if textgrid and not textgrid.exists() and audio.exists():
            textgrid = None
        transcript = self.places.restore(entry["transcript"]) if entry.get("transcript") else None
        return Recording(entry["id"], audio, textgrid, entry["columns"], source, entry["has_id"], transcript)

    @without_collecting()
    def results(self) -> list[Result]:
        return list(map(self._result, self._recordings))

    def result(self, recording_id: str) -> Result:
        return self._result(self.recording(recording_id))

    def _result(self, recording: Recording) -> Result:
        record = read_record(self.path, recording.id).under(self.run["key"])
        outcome = with_remarks(recording.id, record, self.run["remarks"]).outcome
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
            record.audio_stamp,
            as_spans(record.turns),
            {stage: as_spans(parts) or [] for stage, parts in outcome.unchecked.items()},
            as_spans(outcome.heard),
            outcome.is_guess,
            self.path,
            self.settings,
            record.output_digest,
            record.measured,
            is_chosen=bool(record.history.voice or cell_of(recording.columns)) and not outcome.is_guess,
            lacks_words=bool(outcome.wording and outcome.wording.unrecognised),
        )


def stored_recording(recording: Recording, places: Places) -> dict[str, Any]:
    return {
        "id": recording.id,
        "has_id": recording.has_id,
        "input": places.store(Path(recording.input)),
        "audio": places.store(recording.audio),
        "textgrid": places.store(recording.textgrid) if recording.textgrid else "",
        "columns": recording.columns,
        **({"transcript": places.store(recording.transcript)} if recording.transcript else {}),
    }
