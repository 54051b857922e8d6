"""One recording of a study, for whatever reads it after the analysis."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Candidate, Grid, Interval, IntervalTier, Tier
from phonoflu.corrections.history import AUTO, AUTO_SUFFIX
from phonoflu.measures.voices import Conversation
from phonoflu.pipeline.analysis import audio_options
from phonoflu.pipeline.presets import PRESETS
from phonoflu.pipeline.roles import measured_digest, tier_for
from phonoflu.study.job import reopen_audio
from phonoflu.support.digests import bytes_digest
from phonoflu.support.errors import InputError


@dataclass(frozen=True)
class Result:
    """One recording as the last run left it.

    `playable` is the audio, or a copy that Praat can open. `roles` names the tier in effect for each stage, and
    `checked` says which stages are "corrected", "accepted" or "manual". `candidates` is by the name of a tier.
    `partly_checked` has, by stage, the parts of the analysed stretch in which a checked tier is automatic.
    `heard` has the measured voice's parts of a recording with several; with `is_guess`, nobody has chosen that voice,
    and with `is_chosen`, a person has. With `lacks_words`, speech that its transcript lacks could not be recognised.
    `file_digest` is that of the TextGrid as the last run wrote it, and `tiers_digest` of the tiers that it measured.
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
    audio_stamp: list[int]
    turns: list[Interval] | None
    partly_checked: Mapping[str, list[Interval]]
    heard: list[Interval] | None
    is_guess: bool
    out: Path
    settings: Mapping[str, Any]
    file_digest: str
    tiers_digest: str
    is_chosen: bool = False
    lacks_words: bool = False

    def grid(self) -> Grid:
        """The TextGrid as it is now."""
        return read_textgrid(self.textgrid)

    def tiers(self, grid: Grid | None = None) -> dict[str, Tier]:
        """The tier in effect for each stage, as the TextGrid has it now. A deleted one is left out."""
        grid = grid or self.grid()
        people = [tier for tier in grid.tiers if self.origin(tier.name) == "manual"]  # whom a tier's number counts
        found = {stage: grid.find(name) for stage, name in self.roles.items() if self.checked.get(stage) != "manual"}
        for stage in self.roles.keys() - found.keys():
            found[stage] = tier_for(stage, self.settings[f"use.{stage}"] or self.roles[stage], people, self.settings)
        return {stage: tier for stage in self.roles if (tier := found[stage])}

    def measured(self, tiers: Mapping[str, Tier]) -> tuple[dict[str, Tier], list[Interval] | None]:
        """The measured voice's part of these tiers, and its turns. None stands for the whole recording."""
        if self.heard is None or "turns" not in tiers:
            return dict(tiers), self.turns
        conversation, voice = self.conversation(tiers), self.measures["measured_voice"]
        if voice not in conversation.seconds:
            raise InputError(f"Its voice {voice} is no longer on the tier turns. Run analyze again.")
        selected = self.turns or [Interval(*tiers["turns"].domain or (0, 0))]
        turns = conversation.turns(voice, selected, self.settings["measures.backchannel"])
        return conversation.only(voice, tiers, turns), turns

    def conversation(self, tiers: Mapping[str, Tier]) -> Conversation:
        return Conversation.of(tiers, by_hand="turns" in self.checked)

    def open_audio(self, turns: Sequence[Interval] | None = None) -> Audio:
        """The recording as the stages saw it, or only some `turns` of it."""
        options = audio_options(self.settings, turns or self.turns)
        return reopen_audio(self.audio, self.audio_digest, self.audio_stamp, **options)

    def is_waiting(self) -> bool:
        """Whether a tier that the measures come from has been changed since."""
        try:
            if not self.measures or bytes_digest(self.textgrid.read_bytes()) == self.file_digest:
                return False
            return measured_digest(self.grid().tiers, self.roles, self.settings) != self.tiers_digest
        except (OSError, InputError):
            return self.textgrid.exists()

    def confidences(self, tier: str, grid: Grid) -> dict[tuple[float, float], float]:
        """The detector's score for each (start, end). What a person placed or moved has none, nor a retyped word."""
        candidates = self.candidates.get(tier) or self.candidates.get(tier + AUTO, [])
        scores = {(start, end): score for start, end, score in candidates if math.isfinite(score)}
        if tier == self.roles.get("words") and self.origin(tier) == "corrected":
            both = (
                each for each in grid.tiers if each.name in (tier, "words" + AUTO) and isinstance(each, IntervalTier)
            )
            same = Counter(word for each in both for word in each.labelled)
            return {word[:2]: scores[word[:2]] for word, count in same.items() if count > 1 and word[:2] in scores}
        return scores

    def origin(self, tier: str) -> str:
        """Who made a tier: automatic, corrected, accepted or manual."""
        for stage, name in self.roles.items():
            if name == tier:
                return self.checked.get(stage, "automatic")
        is_compared = tier.endswith(tuple(f" ({preset})" for preset in PRESETS))
        return "automatic" if is_compared or AUTO_SUFFIX.search(tier) else "manual"
