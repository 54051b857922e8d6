"""Roughly where in the text each moment lies, so that the search need only look at the words around it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

RUN = 5
"""So many sounds in a row, heard as the text has them, are a match."""
NEAREST = 8
"""Of a run that comes often, only so many places in the text are tried."""
MARGIN_WORDS, MARGIN_STEPS = 80, 1000


def band(heard: np.ndarray, written: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """For each step, the first word and the end of the words that can be said then. Both only rise.

    `heard` has the family of each step's phone, or -1, and `written` the families of each word's phones.
    The band follows the longest series of matches that come in the same order in the speech and in the text.
    Its area grows with the sum of their lengths, and not with the product.
    """
    starts = np.flatnonzero(np.diff(heard, prepend=-2))
    starts = starts[(np.diff(starts, append=len(heard)) > 1) & (heard[starts] >= 0)]
    starts = starts[np.diff(heard[starts], prepend=-1) != 0]
    sounds = np.array([family for word in written for family in word], int)
    words = np.repeat(np.arange(len(written)), [len(word) for word in written])
    is_new = np.diff(sounds, prepend=-1) != 0
    series = _longest_rising(list(_matches(heard[starts].tolist(), sounds[is_new].tolist())))
    steps = [0, *starts[series[:, 0]], len(heard)]
    places = [0, *words[is_new][series[:, 1]], len(written)]
    first, end = (np.interp(np.arange(len(heard)) + shift, steps, places) for shift in (-MARGIN_STEPS, MARGIN_STEPS))
    return np.maximum(first - MARGIN_WORDS, 0).astype(int), np.minimum(end + MARGIN_WORDS, len(written)).astype(int)


def _matches(heard: list[int], written: list[int]) -> Iterator[tuple[int, int]]:
    """Pairs of places, rising in the first and, where that is the same, falling in the second."""
    places = defaultdict(list)
    for at in range(len(written) - RUN + 1):
        places[tuple(written[at : at + RUN])].append(at)
    for at in range(len(heard) - RUN + 1):
        found = places.get(tuple(heard[at : at + RUN]), [])
        first = max(min(bisect_left(found, at * len(written) / len(heard)) - NEAREST // 2, len(found) - NEAREST), 0)
        yield from ((at, place) for place in reversed(found[first : first + NEAREST]))


def _longest_rising(pairs: list[tuple[int, int]]) -> np.ndarray:
    """The longest subsequence whose second values rise, by patience sorting."""
    tops: list[int] = []
    before = []
    for number, (_, value) in enumerate(pairs):
        length = bisect_left(tops, value, key=lambda top: pairs[top][1])
        before.append(tops[length - 1] if length else -1)
        tops[length : length + 1] = [number]
    series, number = [], tops[-1] if tops else -1
    while number >= 0:
        series.append(pairs[number])
        number = before[number]
    return np.array(series[::-1], int).reshape(-1, 2)
