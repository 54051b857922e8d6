"""Which voices there are.

Pieces of speech are sorted into too many groups. Then, in turn, two groups that are one voice are merged, and each
piece goes to the nearest group, until all groups are voices. Each round takes time in step with the speech.
"""

import numpy as np

from phonoflu.acoustics.voiceprints import Prints, Scraps, unit

MAX_VOICES = 6
PAUSE, PIECE, MIN_PIECE = 0.25, 2.0, 0.3
"""Seconds: each phrase is cut into pieces of about `PIECE`. A shorter one than `MIN_PIECE` has no say in the count."""
GROUPS, MISFITS, ROUNDS = 10, 12, 3
DOUBT, ENOUGH = 0.8, 20
"""A print of t seconds may be `DOUBT` / t less similar to others than its voice is. Past `ENOUGH` it is no surer."""
SAME, SAME_AS_THIRD = 0.85, 0.82
"""Groups that are this much alike are one voice. A third voice is less likely than a second, and must differ more."""
USUAL_STEADINESS, STEADINESS_WEIGHT, STEADINESS_PRIOR = 0.7, 0.5, 8
"""Where the pieces of a voice are more similar than usual, as in a studio, a smaller difference makes another voice.

The usual similarity counts as that of two pairs of pieces, in seconds squared.
"""
MIN_TURN, APART = 1.2, 0.6
"""A voice says `MIN_TURN` seconds in a row at least once, unless its balance is under `APART` like any other's."""
REPEAT, COMPARED = (0.91, 0.96), 1000
"""Between these similarities, two pieces become the same words said again. Each is held against so many others."""


def cut_pieces(scraps: Scraps) -> np.ndarray:
    """The number of each scrap's piece."""
    seconds, phrase = scraps.prints.seconds.astype(float), np.cumsum(scraps.gaps >= PAUSE) - 1
    lengths = np.bincount(phrase, seconds)
    counts = np.maximum(np.round(lengths / PIECE), 1)
    place = np.cumsum(seconds) - seconds / 2 - (np.cumsum(lengths) - lengths)[phrase]
    return ((np.cumsum(counts) - counts)[phrase] + place * (counts / lengths)[phrase]).astype(int)


def doubt(prints: Prints) -> np.ndarray:
    return DOUBT / prints.seconds.clip(max=ENOUGH)


def likeness(these: Prints, those: Prints) -> np.ndarray:
    """Their similarity, with the benefit of the doubt for little speech."""
    return these.similarity(those) + np.add.outer(doubt(these), doubt(those))


def count_voices(pieces: Prints, wanted: int | None) -> Prints:
    """A print for each voice. If a number is `wanted`, there are that many, as far as there are pieces."""
    is_long = pieces.seconds >= MIN_PIECE
    if is_long.sum() >= (wanted or 1):
        pieces = pieces.rows(is_long)
    seconds, novelty = pieces.seconds, _novelty(pieces)
    pieces = pieces._replace(voice=unit(pieces.voice) * seconds[:, None]).weighted(novelty)
    owners = _first_groups(pieces, max(min(GROUPS, round(novelty.sum()) // 2), wanted or 2))
    while True:
        owners = _settled(pieces, owners)
        groups = pieces.pooled(owners)
        if len(groups.seconds) <= (wanted or 1):
            return groups
        fewer = _one_fewer(pieces, seconds, owners, wanted or MAX_VOICES)
        if fewer is None:
            return groups
        owners = np.unique(fewer, return_inverse=True)[1]


def _settled(pieces: Prints, owners: np.ndarray) -> np.ndarray:
    """Move each piece to the nearest group, a few times, but leave no group empty."""
    for _ in range(ROUNDS):
        nearest = pieces.similarity(pieces.pooled(owners)).argmax(axis=1)
        if np.array_equal(nearest, owners) or len(np.unique(nearest)) <= owners.max():
            break
        owners = nearest
    return owners


def _one_fewer(pieces: Prints, seconds: np.ndarray, owners: np.ndarray, most: int) -> np.ndarray | None:
    """The owners with one group gone, or None if all are voices. `seconds` are the pieces' lengths, repeated or not."""
    groups, count = pieces.pooled(owners), owners.max() + 1
    alike = likeness(groups, groups) - _extra_steadiness(groups, np.bincount(owners, pieces.seconds * seconds))
    is_pair = np.tri(count, k=-1, dtype=bool)
    is_one_voice = is_pair & (alike >= (SAME if count == 2 else SAME_AS_THIRD))
    shares_channel = (unit(groups.balance) @ unit(groups.balance).T > APART).sum(axis=1) > 1
    turns = np.where(shares_channel, _longest_turns(seconds, owners), np.inf)
    if not is_one_voice.any() and turns.min() < MIN_TURN:
        return np.where(np.arange(count) == turns.argmin(), -np.inf, pieces.similarity(groups)).argmax(axis=1)
    if not is_one_voice.any() and count <= most:
        return None
    closest = np.where(is_one_voice if is_one_voice.any() else is_pair, alike, -np.inf).argmax()
    gone, kept = divmod(closest, count)
    return np.where(owners == gone, kept, owners)


def _novelty(pieces: Prints) -> np.ndarray:
    """One over the times that each piece occurs. A sentence that is played ten times says no more about its voice."""
    points, step = unit(pieces.voice), -(-len(pieces.seconds) // COMPARED)
    blocks = np.array_split(points, step)
    repeats = np.concatenate([np.interp(block @ points[::step].T, REPEAT, (0, 1)).sum(axis=1) for block in blocks])
    repeats[::step] -= 1
    return (1 / (1 + step * repeats)).astype(np.float32)


def _first_groups(pieces: Prints, count: int) -> np.ndarray:
    """In a long recording, the pieces that fit worst get groups of their own: they may be a voice that says little."""
    points, weights = pieces.directions(), pieces.seconds
    owners = _divided(points, weights, count)
    if len(points) > GROUPS * MISFITS:
        fit = pieces.similarity(pieces.pooled(owners)).max(axis=1) + doubt(pieces) / 2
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


def _extra_steadiness(groups: Prints, squares: np.ndarray) -> np.ndarray:
    """For each pair of groups, from the mean similarity between the pieces within each.

    A piece's vector is as long as the piece, so a group's square holds the products of all its pairs of pieces, and
    each piece's own `squares`.
    """
    pairs = (groups.seconds**2 - squares).clip(0)
    excess = (groups.voice**2).sum(axis=1) - squares - USUAL_STEADINESS * pairs
    return STEADINESS_WEIGHT * np.add.outer(excess, excess) / (np.add.outer(pairs, pairs) + STEADINESS_PRIOR)
