"""Marking tiers that a person has checked and found right."""

from collections.abc import Sequence
from pathlib import Path

from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.corrections.history import stage_tier
from phonoflu.pipeline.record import Record
from phonoflu.study.state import read_record, textgrid_path, write_record
from phonoflu.support.errors import UsageError


def mark_accepted(out: Path, ids: Sequence[str], stages: Sequence[str], *, strict: bool) -> list[str]:
    """Note in the records that these stages' tiers, as they are now, are a person's; the next run then keeps them.

    Returns the ids that have such a tier. With `strict`, one that has not is an error, and nothing is marked.
    """
    marked: dict[str, Record] = {}
    for recording_id in ids:
        record, path = read_record(out, recording_id), textgrid_path(out, recording_id)
        tiers, history = read_textgrid(path).tiers if path.exists() else (), record.history
        for stage in stages:
            if not (tier := stage_tier(stage, tiers, history, history.borrowed)):
                if strict:
                    raise UsageError(f"{path} has no tier '{stage}' to accept. Run phonoflu analyze to make it.")
                continue
            history.accepting[stage] = tier.digest
            record.key = ""
            marked[recording_id] = record
    for recording_id, record in marked.items():
        write_record(out, recording_id, record)
    return list(marked)
