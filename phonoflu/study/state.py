"""What an output folder remembers about each recording, in `.phonoflu/records/`."""

import json
from pathlib import Path
from typing import Any

from phonoflu.corpus.recordings import RECORDS_FOLDER
from phonoflu.corrections.history import History
from phonoflu.pipeline.record import Outcome, Record
from phonoflu.support.digests import bytes_digest
from phonoflu.support.errors import UsageError
from phonoflu.support.files import write_file

FORMAT = 1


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
