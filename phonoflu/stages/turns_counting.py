"""Which voices there are.

Pieces of speech are sorted into too many groups. Then, in turn, groups that are one voice are merged, and each piece
goes to the nearest group that is left, until nothing changes. Each round takes time in step with the speech.
"""

import numpy as np

from phonoflu.acoustics.voiceprints import Prints, Scraps, unit

MAX_VOICES = 6
PAUSE, PIECE, MIN_PIECE = 0.25, 2.0, 0.5
"""Seconds: each phrase is cut into pieces of about `PIECE`. A shorter one than `MIN_PIECE` has no say in the count."""
GROUPS, MISFITS, ROUNDS = 10, 12, 8
DOUBT = 0.3
"""A print of t seconds is noisy, and so is up to `DOUBT` / t less similar to others than its voice is."""
SAME, SAME_AS_THIRD = 0.68, 0.66
"""Groups that are this much alike are one voice. A third voice is less likely than a second, and must differ more."""
MIN_TURN = 1.2
"""A voice says this many seconds in a row at least once. A speaker's own "uh"s sound alike too, but come singly."""


def cut_pieces(scraps: Scraps) -> np.ndarray:
    """The number of each scrap's piece."""
    seconds, phrase = scraps.prints.seconds.astype(float), np.cumsum(scraps.gaps >= PAUSE) - 1
    lengths = np.bincount(phrase, seconds)
    counts = np.maximum(np.round(lengths / PIECE), 1)
    place = np.cumsum(seconds) - seconds / 2 - (np.cumsum(lengths) - lengths)[phrase]
    return ((np.cumsum(counts) - counts)[phrase] + place * (counts / lengths)[phrase]).astype(int)


def likeness(these: Prints, those: Prints) -> np.ndarray:
    """Their similarity, with the benefit of the doubt for little speech."""
    return these.similarity(those) + DOUBT * np.add.outer(1 / these.seconds, 1 / those.seconds)


def count_voices(pieces: Prints, wanted: int | None) -> Prints:
    """A print for each voice. If a number is `wanted`, there are that many, as far as there are pieces."""
    is_long = pieces.seconds >= MIN_PIECE
    if is_long.sum() >= (wanted or 1):
        pieces = pieces.rows(is_long)
    owners = _first_groups(pieces, max(min(GROUPS, len(pieces.seconds) // 2), wanted or 2))
    for _ in range(ROUNDS):
        voices = _merged(pieces.pooled(owners), _longest_turns(pieces.seconds, owners), wanted)
        nearest = pieces.similarity(voices).argmax(axis=1)
        if np.array_equal(nearest, owners) or len(np.unique(nearest)) < (wanted or 0):
            break
        owners = np.unique(nearest, return_inverse=True)[1]
    return voices


def _first_groups(pieces: Prints, count: int) -> np.ndarray:
    """In a long recording, the pieces that fit worst get groups of their own: they may be a voice that says little."""
    points, weights = pieces.directions(), pieces.seconds
    owners = _divided(points, weights, count)
    if len(points) > GROUPS * MISFITS:
        fit = pieces.similarity(pieces.pooled(owners)).max(axis=1) + DOUBT / weights
        worst = np.argsort(fit)[:MISFITS]
        owners[worst] = count + _divided(points[worst], weights[worst], MISFITS // 4)
    return np.unique(owners, return_inverse=True)[1]


def _divided(points: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """Cut the group that gains most by it in two, until there are `count` or no two points differ."""
    owners = np.zeros(len(points), int)
    halves = {0: _halves(points, weights)}
    for new in range(1, count):
        old = max(halves, key=lambda group: halves[group][0])
        if not halves[old][0]:
            break
        owners[np.flatnonzero(owners == old)[halves[old][1]]] = new
        halves |= {group: _halves(points[owners == group], weights[owners == group]) for group in (old, new)}
    return owners


def _halves(points: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The best cut across the points' main axis: the variance that it explains, and which points lie beyond it."""
    centred = points - weights @ points / weights.sum()
    axis = centred[np.argmax(weights * (centred**2).sum(axis=1))]
    for _ in range(6):
        axis = unit(weights * (centred @ axis) @ centred)
    places = centred @ axis
    order = np.argsort(places)
    before, after = np.cumsum(weights[order])[:-1], np.cumsum(weights[order][::-1])[-2::-1]
    gains = np.cumsum((weights * places)[order])[:-1] ** 2 * (1 / before + 1 / after)
    is_beyond = np.zeros(len(points), bool)
    if len(gains):
        is_beyond[order[gains.argmax() + 1 :]] = True
    return float(gains.max(initial=0)), is_beyond


def _longest_turns(seconds: np.ndarray, owners: np.ndarray) -> np.ndarray:
    starts, longest = np.flatnonzero(np.diff(owners, prepend=-1)), np.zeros(owners.max() + 1)
    np.maximum.at(longest, owners[starts], np.add.reduceat(seconds, starts))
    return longest


def _merged(groups: Prints, turns: np.ndarray, wanted: int | None) -> Prints:
    """Merge the two that are most alike for as long as they are one voice. Drop a group that never holds the floor."""
    while (count := len(turns)) > (wanted or 1):
        alike = likeness(groups, groups) - np.diag(np.full(count, np.inf))
        kept, gone = np.unravel_index(alike.argmax(), alike.shape)
        is_one_voice = alike[kept, gone] >= (SAME if count == 2 else SAME_AS_THIRD)
        if not is_one_voice and turns.min() < MIN_TURN:
            gone = turns.argmin()
            groups = groups.rows(np.arange(count) != gone)
        elif is_one_voice or count > (wanted or MAX_VOICES):
            groups = groups.pooled(np.where(np.arange(count) == gone, kept, np.arange(count)))
            turns[kept] = max(turns[kept], turns[gone])
        else:
            break
        turns = np.delete(turns, gone)
    return groups
