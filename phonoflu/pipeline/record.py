"""What is known of one recording after its analysis."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from phonoflu.corrections.history import History
from phonoflu.pipeline.provenance import versions

RESULT_STATUSES = ("ok", "no_speech", "too_short")
DEFERRED = "deferred"
"""The status of a recording that waits for the recogniser. It is never stored."""


@dataclass
class Wording:
    """What the `words` stage found out, which a recount cannot find again.

    `voice_at` is a time in the speech of the voice that the words choose. `faults` make the row partial.
    `unrecognised` says why the speech that the transcript lacks could not be recognised.
    """

    source: str = ""
    voice_at: float | None = None
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    unrecognised: str = ""


@dataclass
class Outcome:
    """One preset's result for a recording. `tallies` has [start, end, label, tally] for each labelled turn.

    `unchecked` has, for a checked stage, the parts of the analysed stretch in which it is automatic. `unmatched` has,
    by role, the `tier` that an optional role lacks, or the `labels` asked for that match none of those `present`.
    `voices` has [voice, share, tally] for each voice. `heard` has the measured one's parts of the recording, if there
    are others; with `is_guess`, nothing showed which to measure.
    """

    status: str = "failed"
    notes: list[str] = field(default_factory=list)
    measures: dict[str, Any] = field(default_factory=dict)
    tally: dict[str, Any] = field(default_factory=dict)
    tallies: list[Any] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    checked: dict[str, str] = field(default_factory=dict)
    labels: dict[str, dict[str, Any]] = field(default_factory=dict)
    unchecked: dict[str, list[Any]] = field(default_factory=dict)
    unmatched: dict[str, dict[str, Any]] = field(default_factory=dict)
    voices: list[Any] = field(default_factory=list)
    heard: list[Any] | None = None
    is_guess: bool = False
    wording: Wording | None = None

    def __post_init__(self) -> None:
        self.wording = Wording(**self.wording) if isinstance(self.wording, dict) else self.wording


@dataclass
class Record:
    """The results are up to date while the plan, the inputs and the output TextGrid still give the same `key`.

    `audio_stamp` is the file's size and dates, which spare reading it while they stay the same. `turns` is None for
    the whole recording, and `computed` lists what the last run had to compute. `plan` is the key of the plan alone,
    `measured` a digest of the tiers that were measured, and `made_by` has the versions behind each step's result.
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
    plan: str = ""
    measured: str = ""
    playable_key: str = ""
    made_by: list[tuple[dict[str, str], list[str]]] = field(default_factory=list)

    def under(self, plan: str) -> "Record":
        """The record for a table of `plan`: one table has one method, so a result of another is left out."""
        if self.plan == plan or self.outcome.status == "failed":
            return self
        note = "It has not been analysed with the study's present settings. Run analyze with its audio in reach."
        return replace(self, outcome=Outcome("partial", [note]), compared={})

    def credit(self, earlier: "Record", steps: Iterable[str]) -> None:
        """Name today's versions for the steps that were computed, and keep the `earlier` ones for the other `steps`."""
        reused = set(steps).difference(self.computed)
        groups = [(made, sorted(reused.intersection(names))) for made, names in earlier.made_by if made != versions()]
        today = set(steps).difference(*(names for _, names in groups))
        self.made_by = [group for group in (*groups, (versions(), sorted(today))) if group[1]]
