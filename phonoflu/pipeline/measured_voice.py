"""Which of a recording's voices its row measures."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from phonoflu.annotation.tiers import fold
from phonoflu.corpus.tables import find_column
from phonoflu.corrections.history import History, VoiceChoice
from phonoflu.measures.voices import Conversation
from phonoflu.stages.turns_roles import Voice, is_soft

COLUMN = "measured_voice"
MAIN_SHARE = 0.85
_COMMAND = "'phonoflu voice OUT ID VOICE'"


class Measured(NamedTuple):
    """Unless it `is_sure`, the row is left out of pooled tables and fits."""

    voice: str
    is_sure: bool = True
    note: str = ""


def cell_of(columns: Mapping[str, str]) -> str:
    return columns[column].strip() if (column := find_column(columns, COLUMN)) else ""


def find_voice(conversation: Conversation, typed: str) -> str | None:
    """The voice that a person means: `s2` and `2` are S2."""
    voices = {fold(voice): voice for voice in conversation.seconds}
    return voices.get(fold(typed)) or voices.get(f"s{fold(typed)}")


def choice_of(conversation: Conversation, voice: str, cell: str, audio: str) -> VoiceChoice:
    """By all of its phrases, so that the choice outlasts the correction of a turn, and a shorter stretch."""
    return VoiceChoice(cell, audio, [round(part.middle, 2) for part in conversation.speech if part.label == voice])


def choose_voice(
    conversation: Conversation,
    chosen: tuple[History, str, str],
    describe: Callable[[], Mapping[str, Voice]],
    *,
    has_samples: bool,
    transcribed: str | None = None,
    take_most: bool,
) -> Measured:
    """By the first rule that applies. `chosen` is the history, the table's cell and the audio's digest."""
    voices, (history, cell, _) = list(conversation.seconds), chosen
    if voice := _chosen_by_hand(conversation, *chosen):
        return Measured(voice)
    first = "S1" if "S1" in voices else voices[0]
    shares = ", ".join(f"{voice} {conversation.share(voice):.0%}" for voice in sorted(voices))
    if history.voice:
        note = f"The voice that you chose is not in the analysed stretch, which has {shares}. Choose again: {_COMMAND}."
        return Measured(first, False, note)
    if cell:
        return Measured(first, False, f"The table's {COLUMN} is '{cell}', but the voices are {shares}.")
    if transcribed:
        return Measured(transcribed)
    described = describe() if len(voices) > 1 or has_samples else {}
    fitting = [
        voice
        for voice in voices
        if voice not in described or not (described[voice].is_interviewer or is_soft(described[voice], described))
    ]
    if len(fitting) == 1:
        return Measured(fitting[0])
    # A soft learner beside a loud interviewer is still the learner.
    fitting = fitting or [voice for voice in voices if not described[voice].is_interviewer]
    main = (fitting or voices)[0]
    if take_most or (conversation.share(main) >= MAIN_SHARE and (fitting or len(voices) == 1)):
        return Measured(main, note="" if fitting else "The measured voice sounds like the interviewer's.")
    note = (
        f"There are {len(voices)} voices ({shares} of the speech). This row is {first}'s, and is left out of pooled "
        f"tables and fits until you choose: with {_COMMAND}, a column {COLUMN} in your table, "
        "--set turns.interviewer=SAMPLE.wav or --set turns.measured=most."
    )
    return Measured(first, False, note)


def _chosen_by_hand(conversation: Conversation, history: History, cell: str, audio: str) -> str | None:
    """A label such as S2 may go to another voice under new settings, so it is looked up only once."""
    stored = history.voice
    if stored and (stored.cell, stored.audio) == (cell, audio):
        spoken = [time for time in stored.times if conversation.speech[0].start <= time <= conversation.speech[-1].end]
        votes = Counter(filter(None, map(conversation.owner, spoken)))
        return max(votes, key=votes.__getitem__, default=None)
    voice_now = find_voice(conversation, cell) if cell else None
    is_ours = voice_now is not None and bool(re.fullmatch(r"S\d+", voice_now))
    history.voice = choice_of(conversation, voice_now, cell, audio) if voice_now and is_ours else None
    return voice_now
