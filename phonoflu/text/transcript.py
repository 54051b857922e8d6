"""A transcript as a list of words, each with its speaker and its rough times."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from phonoflu.annotation.tiers import Interval, fold
from phonoflu.corpus.transcripts import Utterance
from phonoflu.support.errors import InputError
from phonoflu.text.layout import spoken_parts
from phonoflu.text.tokens import spoken_words
from phonoflu.text.words import Token

MAX_WORDS = 500_000


class Transcript(NamedTuple):
    """`origin` says where it is from, for messages. `names` has, by speaker, all that they are called."""

    origin: str
    tokens: Sequence[Token]
    names: Mapping[str, Sequence[str]]

    @classmethod
    def of(cls, origin: str, utterances: Sequence[Utterance]) -> "Transcript":
        tokens: list[Token] = []
        names: dict[str, Sequence[str]] = {}
        for text, called, times in spoken_parts(utterances):
            speaker, span = called[0] if called else "", Interval(*times) if times and times[0] < times[1] else None
            if words := spoken_words(text):
                tokens += [Token(word, speaker, span) for word in words]
                names |= {speaker: called} if speaker else {}
            if len(tokens) > MAX_WORDS:
                raise InputError(f"The transcript {origin} has more than the limit of {MAX_WORDS:,} words.")
        return cls(origin, tokens, names)

    def speakers(self, labels: Iterable[str]) -> list[str]:
        """The speakers whom a user means by these labels, typed with or without CHAT's star and the colon."""
        wanted = {fold(label).strip("*: ") for label in labels}
        return [speaker for speaker, called in self.names.items() if wanted.intersection(map(fold, called))]
