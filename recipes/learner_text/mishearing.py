"""What a recogniser or a tidy transcriber does to learners' words."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from phonoflu.text.fillers import is_filler
from recipes.learner_text.corpus import Interview, Utterance, Word

_CONFUSED = (
    "a the that to", "and in an on then", "is was its as his", "he she it we", "i a eye", "their there they the",
    "this these his", "of off for", "to too two do", "are or our a", "have had has", "were where was", "im i and",
)  # fmt: skip


class Errors(NamedTuple):
    """Shares: of all `words`, wrong; of the `fillers`, lost; of the `stretches` taken back, lost; and of the broken-off
    words, `marked` by a hyphen.
    """

    words: float
    fillers: float
    stretches: float = 0
    marked: float = 0

    @classmethod
    def any(cls, rng: random.Random) -> "Errors":
        """Half of the draws are as good as a verbatim transcript."""
        if rng.random() < 0.5:
            return cls(0, 0, 0, rng.choice([0, 0, 0.9]))
        return cls(rng.uniform(0, 0.2), rng.choice([0.1, 0.3, 0.6, 1]), rng.uniform(0, 0.3), rng.choice([0, 0.5]))


class Mishearing:
    """Seven in ten errors put a like word in place of the right one, two lose a word, and one adds a common word."""

    def __init__(self, interviews: Iterable[Interview]) -> None:
        words = [word for interview in interviews for utterance in interview for word in utterance]
        self._standing = Counter(word.text for word in words if not word.stretch and not word.is_filler)
        taken_back = Counter(word.text for word in words if word.stretch)
        self._fragments = {text for text, count in taken_back.items() if count > 3 * self._standing[text]}
        self._common, counts = zip(*self._standing.most_common(50), strict=True)
        self._odds = list(accumulate(counts))
        self._alike = defaultdict(list)
        for text in self._standing:
            for key in _sounds(text):
                self._alike[key].append(text)
        self._confused = {text: group.split() for group in _CONFUSED for text in group.split()}

    def __call__(self, utterance: Utterance, errors: Errors, rng: random.Random) -> Iterator[Word]:
        """A wrong word keeps the labels of the right one."""
        stretches = dict.fromkeys(word.stretch for word in utterance if word.stretch)
        lost = {stretch for stretch in stretches if rng.random() < errors.stretches}
        for word in (word for word in utterance if word.stretch not in lost):
            if word.is_filler and is_filler(word.text):
                if rng.random() >= errors.fillers:
                    yield word
            elif word.stretch and word.text in self._fragments and rng.random() < errors.marked:
                yield word._replace(text=f"{word.text}-")
            elif (draw := rng.random()) >= errors.words:
                yield word
            elif draw < 0.7 * errors.words:
                yield word._replace(text=self._other(word.text, rng))
            elif draw < 0.8 * errors.words:
                yield word
                yield Word(rng.choices(self._common, cum_weights=self._odds)[0], stretch=word.stretch)

    def _other(self, text: str, rng: random.Random) -> str:
        alike = self._confused.get(text) or self._alike[rng.choice(_sounds(text))] or self._common
        other = max(rng.choices(alike, k=3), key=lambda other: (other != text) * self._standing[other])
        return other if other != text else text.removesuffix("s") if text[1:].endswith("s") else f"{text}s"


def _sounds(text: str) -> tuple[str, str]:
    return f"{text[:3]}-", f"-{text[-3:]}"
