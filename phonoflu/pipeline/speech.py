"""The speech that a row measures: one of the voices that were found, or the turns that the user has selected."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from phonoflu.annotation.spans import by_floor_holder, common, hull, within
from phonoflu.annotation.tiers import Grid, Interval, PointTier, Tier, fold, labelled_intervals
from phonoflu.measures.counting import Events, tally_turn
from phonoflu.measures.spread import Spread, pool
from phonoflu.measures.voices import NOBODY, Conversation, unheard_turns
from phonoflu.pipeline import roles
from phonoflu.pipeline.measured_voice import COLUMN, cell_of, choose_voice
from phonoflu.pipeline.staging import Staging
from phonoflu.text.labels import first_spellings
from phonoflu.text.wording import starts

COLUMNS = ("n_speakers", COLUMN, "measured_share")
LONG_PAUSE = 5.0


@dataclass
class Speech:
    """The selected `turns`, whoever speaks in them. `columns` are the row's `COLUMNS`.

    `heard` has the parts of the recording that a model may hear, if that is not all that was analysed.
    """

    turns: Sequence[Interval]
    columns: dict[str, Any] = field(default_factory=dict)
    heard: list[Interval] | None = None
    latencies: Mapping[Interval, float] | None = None
    voice: str | None = None

    def only(self, tiers: Mapping[str, Tier]) -> dict[str, Tier]:
        return dict(tiers)

    def count(self, staging: Staging, tiers: Mapping[str, Tier]) -> dict[str, Spread]:
        """The row's tally. Those of its parts go into the outcome."""
        events, slopes = Events.of(tiers), staging.graph.slopes(tiers, [[turn] for turn in self.turns])
        tallies = [
            tally_turn(events, turn, staging.plan.rules) | more for turn, more in zip(self.turns, slopes, strict=True)
        ]
        by_label, spelled = defaultdict(list), first_spellings()
        for turn, tally in zip(self.turns, tallies, strict=True):
            if self.latencies is not None:
                tally["latencies"] = Spread.of([self.latencies[turn]] if turn in self.latencies else [])
            if staging.plan.settings["use.turns"]:
                staging.outcome.tallies.append([*turn, tally])
                by_label[spelled(turn.label)].append(tally)
        if self.columns:
            staging.outcome.voices = [[label, None, pool(parts)] for label, parts in by_label.items()]
        return dict(pool(tallies))


def labelled_speech(staging: Staging) -> list[Interval]:
    """The analysed parts of the phrases, each labelled with its voice or with its selected turn's label."""
    tiers, selected = staging.tiers, staging.graph.info.turns
    if "turns" in tiers:
        return common(Conversation.of(tiers, by_hand="turns" in staging.outcome.checked).speech, selected)
    spoken = by_floor_holder(labelled_intervals(tiers.get("phrases")))
    return [part._replace(label=fold(turn.label)) for turn in selected for part in within(spoken, turn)]


def selected_speech(staging: Staging) -> Speech:
    tiers, turns, name = staging.tiers, staging.graph.info.turns, staging.plan.settings["use.turns"]
    given = Grid(0, 0, staging.merge.selectable).find(name) if name else None
    if not (given and staging.plan.has_voices):
        return Speech(turns)
    everyone, phrases = roles.everyones_turns(given), tiers.get("phrases")
    labels = {fold(turn.label): turn.label.strip() for turn in reversed(turns)}
    columns = {"n_speakers": len({fold(turn.label) for turn in everyone}), COLUMN: ", ".join(sorted(labels.values()))}
    after = {own.start: other.end for other, own in pairwise(everyone) if fold(other.label) != fold(own.label)}
    spoken = labelled_intervals(phrases)
    firsts = {turn: within(spoken, turn)[:1] for turn in turns if turn.start in after}
    return Speech(
        turns,
        columns,
        None,
        {turn: max(first[0].start - after[turn.start], 0) for turn, first in firsts.items() if first},
    )


@dataclass(kw_only=True)
class _Voice(Speech):
    conversation: Conversation
    voice: str

    def only(self, tiers: Mapping[str, Tier]) -> dict[str, Tier]:
        return self.conversation.only(self.voice, tiers, self.turns)

    def count(self, staging: Staging, tiers: Mapping[str, Tier]) -> dict[str, Spread]:
        conversation, selected, rules = self.conversation, staging.graph.info.turns, staging.plan.rules
        backchannel, voices = staging.plan.settings["measures.backchannel"], sorted(conversation.seconds)
        turns = {voice: conversation.turns(voice, selected, backchannel) for voice in voices}
        slopes = staging.graph.slopes(tiers, [conversation.heard(voice, turns[voice]) for voice in voices])
        tallies = {}
        for voice, more in zip(voices, slopes, strict=True):
            events = Events.of(conversation.only(voice, tiers, turns[voice]))
            tallies[voice] = {
                **pool([tally_turn(events, turn, rules) for turn in turns[voice]]),
                **more,
                "duration": Spread.of(turn.duration for turn in selected),
                "latencies": Spread.of(conversation.latencies(voice, backchannel)),
            }
        staging.outcome.voices = [[voice, conversation.share(voice), tallies[voice]] for voice in voices]
        return tallies[self.voice]


def found_speech(staging: Staging, columns: Mapping[str, str], transcribed: str | None) -> Speech | None:
    """None if no speech lies in a turn. `transcribed` is the voice that the transcript chooses."""
    outcome, settings, merge, selected = staging.outcome, staging.plan.settings, staging.merge, staging.graph.info.turns
    conversation = Conversation(labelled_speech(staging))
    if not conversation.seconds:
        return None
    voice, is_sure, note = choose_voice(
        conversation,
        (merge.history, cell_of(columns), merge.audio),
        lambda: staging.graph.voices(conversation.speech),
        transcribed=transcribed,
        has_samples=bool(settings["turns.interviewer"]),
        take_most=settings["turns.measured"] == "most",
    )
    outcome.is_guess = not is_sure
    if not is_sure and "phrases" in staging.tiers:  # without them there are no measures to be wrong
        staging.lack(note)
    elif note:
        outcome.notes.append(note)
    turns = conversation.turns(voice, selected, settings["measures.backchannel"])
    is_alone = all(part.label == voice for part in conversation.speech)
    row = dict(zip(COLUMNS, (len(conversation.seconds), voice, conversation.share(voice)), strict=True))
    speech = _Voice(
        turns, row, None if is_alone else conversation.heard(voice, turns), conversation=conversation, voice=voice
    )
    outcome.notes += _remarks(speech, staging.tiers, outcome.checked, staging.plan.rules.max_pause)
    return speech


def _remarks(speech: _Voice, tiers: Mapping[str, Tier], checked: Mapping[str, str], max_pause: float) -> Iterator[str]:
    conversation = speech.conversation
    if unowned := [part for part in conversation.speech if part.label == NOBODY]:
        yield f"The speech at {starts(unowned)} lies in no turn, and is not counted."
    if "phrases" in checked and "turns" not in checked:
        theirs = [turn for turn in labelled_intervals(tiers["turns"]) if turn.label != speech.voice]
        if unheard := common(unheard_turns(theirs, conversation.speech, tiers), [hull(conversation.speech)]):
            yield (
                f"Another voice's turn at {starts(unheard)} has no phrase, so it counts as a pause. "
                "If someone does speak there, accept turns."
            )
    if speech.heard is None:
        if long := Events.of(tiers).pauses(conversation.speech, LONG_PAUSE, max_pause):
            where = starts(long)
            yield (
                f"A pause of over {LONG_PAUSE:g} s counts at {where}. Is it a question that the microphone missed? "
                "Then give it a label of its own on turns."
            )
    elif "turns" not in checked:
        for stage in (stage for stage in ("phrases", "nuclei", "filled_pauses") if stage in checked and stage in tiers):
            tier = tiers[stage]
            times = tier.times if isinstance(tier, PointTier) else [event.middle for event in tier.labelled]
            if others := sum(conversation.owner(time) != speech.voice for time in times):
                yield f"{others} of the {len(times)} checked {stage} went to another voice than {speech.voice}."
