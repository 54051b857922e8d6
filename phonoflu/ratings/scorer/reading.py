"""How well the letters that wav2vec2 hears fit the words that were meant: a goodness of pronunciation for each word."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from phonoflu.annotation.spans import containing, union
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.wav2vec2 import LETTERS
from phonoflu.ratings.scorer.hearing import Heard
from phonoflu.text.fillers import is_filler
from phonoflu.text.labels import plain_label
from phonoflu.text.spoken import single_words

BLANK, SPACE = 0, LETTERS.index(" ")
AT_ONCE = 30.0  # seconds of words that are matched together
WORST = 25.0  # the cost of a letter for which there is no frame


class Reading(NamedTuple):
    """The words that were judged, each with the times of its interval on the tier, and with its cost.

    A cost is how much less likely, in nats, the word's spelling is than whatever wav2vec2 would write there.
    `letters` counts a word's space too. `judged_share` is of the words' time: a number has no spelling to judge.
    """

    words: list[Interval]
    costs: np.ndarray
    letters: np.ndarray
    judged_share: float

    @property
    def misfits(self) -> np.ndarray:
        """The costs on one scale for short words and long ones, which have more letters to get slightly wrong."""
        return self.costs / np.sqrt(self.letters)


def read_words(heard: Heard, words: Sequence[Interval], repairs: Sequence[Interval] = ()) -> Reading | None:
    """Fillers, broken-off words and what the speaker takes back are passed over. None if no word is left."""
    said = {part: word for word in words for part in single_words([word])}
    meant = [
        part
        for part in sorted(said)
        if not (is_filler(part.label) or part.label.endswith("-") or containing(repairs, part.middle))
    ]
    if not (parts := [part for part in meant if spelling(part.label)]):
        return None
    letters = heard.letters - heard.letters.max(axis=1, keepdims=True)
    for start, end, _ in union(said.keys() - parts):
        letters[slice(*np.searchsorted(heard.times, [start, end])), [BLANK, SPACE]] = 0
    groups = [list(group) for _, group in groupby(parts, lambda part: (part.start - parts[0].start) // AT_ONCE)]
    cuts = np.searchsorted(heard.times, [(left[-1].end + right[0].start) / 2 for left, right in pairwise(groups)])
    spellings = [[spelling(part.label) for part in group] for group in groups]
    return Reading(
        [said[part]._replace(label=part.label) for part in parts],
        np.concatenate([word_costs(*pair) for pair in zip(np.split(letters, cuts), spellings, strict=True)]),
        np.array([len(word) + 1 for group in spellings for word in group]),
        sum(part.duration for part in parts) / sum(part.duration for part in meant),
    )


def spelling(word: str) -> str:
    """In wav2vec2's letters. Empty for a word with digits, signs or another script."""
    from anyascii import anyascii

    is_latin = re.fullmatch("[a-zß-ɏ'’.-]+", word := plain_label(word))
    return re.sub("[^A-Z']+", " ", anyascii(word).upper()).strip() if is_latin else ""


def word_costs(letters: np.ndarray, spellings: Sequence[str]) -> np.ndarray:
    """Along the best path that spells the words. `letters` are log-probabilities less each frame's highest."""
    text = "".join(f"{word} " for word in spellings)
    sizes = np.array([len(word) + 1 for word in spellings])
    states = np.full(2 * len(text) + 1, BLANK)
    states[1::2] = [LETTERS.index(letter) for letter in text]
    if (path := _best_path(letters, states)) is None:
        return WORST * sizes
    owners = np.repeat(np.arange(len(sizes)), sizes)[np.minimum(path // 2, len(text) - 1)]
    return np.bincount(owners, -letters[np.arange(len(path)), states[path]], len(sizes))


def _best_path(letters: np.ndarray, states: np.ndarray) -> np.ndarray | None:
    """Viterbi for connectionist temporal classification. None if there are too few frames for the letters."""
    no_skip = np.where(states == np.roll(states, 2), -np.inf, 0)  # only a blank between unlike letters may be left out
    best = np.full(len(states) + 2, -np.inf)
    best[2] = 0
    steps = np.zeros((len(letters), len(states)), np.int8)
    for step, frame in zip(steps, letters, strict=True):
        options = np.array([best[2:], best[1:-1], best[:-2] + no_skip])
        step[:], best[2:] = options.argmax(axis=0), options.max(axis=0) + frame[states]
    if np.isinf(best[-2:].max()):
        return None
    path, state = np.zeros(len(letters), int), len(states) - 2 + int(best[-2:].argmax())
    for at in reversed(range(len(letters))):
        path[at], state = state, state - int(steps[at, state])
    return path
