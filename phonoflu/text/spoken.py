"""Words as repairs and clauses see them: one at a time, without case or punctuation, and with the fillers known."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise

from phonoflu.annotation.tiers import Interval
from phonoflu.support.errors import UsageError
from phonoflu.text.counting import words_in
from phonoflu.text.fillers import is_filler
from phonoflu.text.labels import plain_label

_SOUND = re.compile(r"o+h+|[uamh]{1,4}h(uh|m+|um)|hu+[hm]?|uhu|ee+h*|uu+|nn+|[eu]r+n")  # such as "oh" and "uh-huh"
_LONGEST = 100  # characters of a word that are looked at


def listed(words: Iterable[str]) -> list[str]:
    """The words that a public function was given."""
    found = list(words)
    if isinstance(words, str) or not all(isinstance(word, str) for word in found):
        raise UsageError("The words must be a list of strings, such as text.split().")
    return found


@lru_cache(maxsize=1 << 14)
def bare(word: str) -> str:
    """Only the letters and digits, in lower case: "I'm," is "im". Punctuation and tags such as `[laugh]` give ""."""
    text = "".join(map(plain_label, words_in(unicodedata.normalize("NFKC", word[:_LONGEST]))))
    return "".join(character for character in text if unicodedata.category(character)[0] in "LMN")


def lexical(words: Iterable[str], language: str = "en") -> list[int]:
    """The places of the words that are neither fillers, nor sounds such as "oh", nor mere marks."""
    return [at for at, word in enumerate(words) if _is_lexical(word, language)]


@lru_cache(maxsize=1 << 14)
def _is_lexical(word: str, language: str) -> bool:
    is_sound = language == "en" and _SOUND.fullmatch(bare(word))
    return bool(bare(word)) and not is_sound and not is_filler(word, language)


def single_words(intervals: Iterable[Interval]) -> list[Interval]:
    """One interval for each word that `count_words` counts. Words that share one divide its time by their lengths."""
    found = []
    for start, end, label in intervals:
        if words := words_in(label):
            letters = list(accumulate(map(len, words)))
            edges = [start, *(start + (end - start) * count / letters[-1] for count in letters[:-1]), end]
            found += [Interval(*span, word) for span, word in zip(pairwise(edges), words, strict=True)]
    return found
