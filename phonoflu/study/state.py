"""What an output folder remembers about each recording, in `.phonoflu/records/`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from phonoflu.annotation.spans import union
from phonoflu.corpus.recordings import RECORDS_FOLDER
from phonoflu.corrections.history import History, as_spans
from phonoflu.pipeline.cache import Cache
from phonoflu.pipeline.record import Outcome, Record
from phonoflu.support.digests import bytes_digest
from phonoflu.support.errors import UsageError
from phonoflu.support.files import write_file

FORMAT = 2


def textgrid_path(out: Path, recording_id: str) -> Path:
    return out / f"{recording_id}.TextGrid"


def state_path(out: Path, kind: str, recording_id: str) -> Path:
    """Ids may hold slashes and be long, so the name is a digest."""
    return out.joinpath(RECORDS_FOLDER, kind, f"{bytes_digest(recording_id.encode())}.json")


def read_state(path: Path) -> dict[str, Any]:
    """A stored object, or an empty one if it is missing or damaged: that costs time, and loses nothing."""
    try:
        state = json.loads(path.read_bytes())
        newer = state["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}
    if newer:
        raise UsageError(f"{path} was written by a newer phonoflu. Upgrade phonoflu, or choose another output folder.")
    return state


def write_state(path: Path, state: dict[str, Any]) -> None:
    write_file(path, json.dumps({**state, "format": FORMAT}, default=vars, separators=(",", ":")))


def read_cache(path: Path) -> Cache:
    return Cache(read_state(path))


@contextmanager
def cached_in(path: Path) -> Iterator[Cache]:
    """A cache that is stored on leaving, if it has anything new."""
    cache = read_cache(path)
    yield cache
    if cache.computed:
        write_state(path, cache.used)


def read_record(out: Path, recording_id: str) -> Record:
    return as_record(read_state(state_path(out, "records", recording_id)))


def as_record(state: dict[str, Any]) -> Record:
    try:
        fields = {key: value for key, value in state.items() if key not in ("id", "format")}
        fields["outcome"], fields["history"] = Outcome(**state["outcome"]), History(**state["history"])
        fields["compared"] = {preset: Outcome(**outcome) for preset, outcome in state["compared"].items()}
        record = Record(**fields)
    except (KeyError, TypeError):
        return Record()
    if state["format"] == 1 and record.outcome.status != "failed":  # its checks hold for the stretch of its last run
        record.history.analysed = union(as_spans([(-1e9, 1e9)] if record.turns is None else record.turns) or ())
    return record


def write_record(out: Path, recording_id: str, record: Record) -> None:
    write_state(state_path(out, "records", recording_id), {"id": recording_id, **vars(record)})
