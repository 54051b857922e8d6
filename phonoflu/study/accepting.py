"""Noting what a person has decided: that a tier is right, or which voice to measure."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.corrections.history import stage_tier
from phonoflu.measures.voices import Conversation
from phonoflu.pipeline.measured_voice import cell_of, choice_of, find_voice
from phonoflu.study.acceptances import add_acceptances
from phonoflu.study.result import Result
from phonoflu.study.state import read_record, textgrid_path, write_record
from phonoflu.support.errors import UsageError, unknown


def mark_accepted(out: Path, ids: Sequence[str], stages: Sequence[str], *, strict: bool) -> list[str]:
    """Note that these stages' tiers, as they are now, are a person's; the next run then keeps them.

    Returns the ids that have such a tier. With `strict`, one that has not is an error, and nothing is marked.
    """
    marked: dict[str, dict[str, str]] = {}
    for recording_id in ids:
        record, path = read_record(out, recording_id), textgrid_path(out, recording_id)
        tiers = read_textgrid(path).tiers if path.exists() else ()
        for stage in stages:
            if not (tier := stage_tier(stage, tiers, record.history, record.history.borrowed)):
                if strict and record.outcome.checked.get(stage) == "manual":
                    raise UsageError(f"The {stage} of {recording_id} are your own, so there is nothing to accept.")
                if strict:
                    raise UsageError(f"{path} has no tier '{stage}' to accept. Run phonoflu analyze to make it.")
                continue
            marked.setdefault(recording_id, {})[stage] = tier.digest
    for recording_id, digests in marked.items():
        add_acceptances(out, recording_id, digests)
    return list(marked)


def mark_voice(result: Result, columns: Mapping[str, str], voice: str | float) -> None:
    """Note in the record which voice to measure: by its label, or by a time at which it speaks."""
    if "turns" not in (tiers := result.tiers()):
        raise UsageError(f"No voices were looked for in {result.id}. That takes the default preset, without use.turns.")
    conversation = Conversation.of(tiers, by_hand=True)
    label = find_voice(conversation, voice) if isinstance(voice, str) else conversation.owner(voice)
    if not label:
        raise unknown(f"voice in {result.id} named", str(voice), sorted(conversation.seconds))
    record = read_record(result.out, result.id)
    record.history.voice, record.key = choice_of(conversation, label, cell_of(columns), record.audio_digest), ""
    write_record(result.out, result.id, record)
