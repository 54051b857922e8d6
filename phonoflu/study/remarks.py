"""What only the whole study shows: a tier or a label that was asked for, and that no recording has."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from phonoflu.pipeline.record import Record
from phonoflu.pipeline.roles import SHOWN_LABELS
from phonoflu.pipeline.settings import ROLES, Settings
from phonoflu.stages.registry import STAGES
from phonoflu.text.wording import some


def find_remarks(records: Mapping[str, Record], settings: Settings) -> list[dict[str, Any]]:
    """Each has a `note` and the `status` that it gives. It is for every row with its `role`, or `only` for one id."""
    remarks = []
    for role in ROLES:
        found = {
            name: record.outcome.unmatched[role] for name, record in records.items() if role in record.outcome.unmatched
        }
        with_tier = {name: each for name, each in found.items() if "labels" in each}
        if found and not with_tier:
            note = f"No recording has labels on a tier '{settings[f'use.{role}']}'. {STAGES[role].otherwise}"
            remarks.append({"role": role, "note": note, "status": "partial", "only": ""})
        wanted = settings[f"labels.{role}"] if with_tier else []
        if unmatched := [label for label in wanted if all(label in each["labels"] for each in with_tier.values())]:
            present = Counter(label for each in with_tier.values() for label in each["present"])
            note = (
                f"labels.{role}: no recording has the label {' or '.join(map(repr, unmatched))}. "
                f"There are: {some((label for label, _ in present.most_common()), SHOWN_LABELS) or 'none'}."
            )
            remarks.append(
                {"role": role, "note": note, "status": "", "only": next(iter(with_tier)) * (unmatched != wanted)}
            )
    return remarks


def with_remarks(recording_id: str, record: Record, remarks: Sequence[Mapping[str, str]]) -> Record:
    outcome = record.outcome
    for remark in (
        each for each in remarks if each["role"] in outcome.unmatched and each["only"] in ("", recording_id)
    ):
        outcome = replace(outcome, status=remark["status"] or outcome.status, notes=[*outcome.notes, remark["note"]])
    return record if outcome is record.outcome else replace(record, outcome=outcome)
