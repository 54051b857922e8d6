"""What an output folder remembers about each recording, in `.phonoflu/records/`."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from phonoflu.corpus.recordings import RECORDS_FOLDER
from phonoflu.digests import bytes_digest
from phonoflu.errors import UsageError
from phonoflu.files import write_file
from phonoflu.pipeline.history import History

FORMAT = 1
RESULT_STATUSES = ("ok", "no_speech", "too_short")


@dataclass
class Outcome:
    """One preset's result for a recording. `tallies` has [start, end, label, tally] for each labelled turn."""

    status: str = "failed"
    notes: list[str] = field(default_factory=list)
    measures: dict[str, Any] = field(default_factory=dict)
    tally: dict[str, Any] = field(default_factory=dict)
    tallies: list[Any] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    checked: dict[str, str] = field(default_factory=dict)
    labels: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass
class Record:
    """The results are up to date while the plan, the inputs and the output TextGrid still give the same `key`.

    `audio_stamp` is the file's size and dates, which spare reading it while they stay the same. `turns` is None for
    the whole recording, and `computed` lists what the last run had to compute.
    """

    key: str = ""
    audio_digest: str = ""
    audio_stamp: list[int] = field(default_factory=list)
    own_textgrid_digest: str = ""
    playable_copy: str = ""
    output_digest: str = ""
    turns: list[Any] | None = None
    outcome: Outcome = field(default_factory=Outcome)
    compared: dict[str, Outcome] = field(default_factory=dict)
    candidates: dict[str, list[Any]] = field(default_factory=dict)
    overview: dict[str, Any] = field(default_factory=dict)
    computed: list[str] = field(default_factory=list)
    history: History = field(default_factory=History)


def textgrid_path(out: Path, recording_id: str) -> Path:
    return out / f"{recording_id}.TextGrid"


def state_path(out: Path, kind: str, recording_id: str) -> Path:
    """Ids may hold slashes and be long, so the name is a digest."""
    return out.joinpath(RECORDS_FOLDER, kind, f"{bytes_digest(recording_id.encode())}.json")


def read_state(path: Path) -> dict[str, Any]:
    """A stored object, or an empty one if it is missing or damaged: that costs time, and loses nothing."""
    try:
        state = json.loads(path.read_bytes())
        newer = state.pop("format") > FORMAT
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}
    if newer:
        raise UsageError(f"{path} was written by a newer phonoflu. Upgrade phonoflu, or choose another output folder.")
    return state


def write_state(path: Path, state: dict[str, Any]) -> None:
    write_file(path, json.dumps({"format": FORMAT, **state}, default=vars, separators=(",", ":")))


def read_record(out: Path, recording_id: str) -> Record:
    state = read_state(state_path(out, "records", recording_id))
    try:
        del state["id"]
        state["outcome"], state["history"] = Outcome(**state["outcome"]), History(**state["history"])
        state["compared"] = {preset: Outcome(**outcome) for preset, outcome in state["compared"].items()}
        return Record(**state)
    except (KeyError, TypeError):
        return Record()


def write_record(out: Path, recording_id: str, record: Record) -> None:
    write_state(state_path(out, "records", recording_id), {"id": recording_id, **vars(record)})
