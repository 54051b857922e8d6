"""What is known of one recording after its analysis."""

from dataclasses import dataclass, field
from typing import Any

from phonoflu.corrections.history import History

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
