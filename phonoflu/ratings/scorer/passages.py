"""The phrases as passages of a few seconds, with the pauses cut out.

A network that hears only these cannot tell how long a pause or the recording is, and needs little memory.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.spans import union
from phonoflu.annotation.tiers import Interval

MARGIN = 0.1  # seconds kept on each side of a phrase
SHORTEST, LONGEST = 2 * RATE, 6 * RATE  # of a passage, if there is that much speech
_LULL = RATE // 20


class Passage(NamedTuple):
    """Samples, and for each its time in the recording."""

    samples: np.ndarray
    times: np.ndarray


def passages(audio: Audio, phrases: Sequence[Interval]) -> Iterator[Passage]:
    """Each ends at the longest pause within reach, or else at the softest moment."""
    spans = union(Interval(start - MARGIN, end + MARGIN) for start, end, _ in phrases)
    firsts, lasts = np.rint((np.array([span[:2] for span in spans]).reshape(-1, 2).T - audio.start) * RATE).astype(int)
    joints = np.append(0, np.cumsum(lasts - firsts))  # where each span starts once the pauses are gone
    pauses = np.array([0, *(right.start - left.end for left, right in pairwise(spans))])

    def read(begin: int, end: int) -> Passage:
        places = np.arange(begin, end)
        places += (firsts - joints[:-1])[np.searchsorted(joints, places, "right") - 1]
        is_recorded = (places >= 0) & (places < len(audio.samples))
        return Passage(audio.samples[places.clip(0, len(audio.samples) - 1)] * is_recorded, audio.start + places / RATE)

    begin, total = 0, joints[-1]
    while begin < total:
        early, late = begin + SHORTEST, min(begin + LONGEST, total - SHORTEST)
        first, last = np.searchsorted(joints, [early, late])
        if total - begin <= LONGEST:
            end = total
        elif last > first:
            end = joints[first + pauses[first:last].argmax()]
        else:
            choice = read(early, late - (late - early) % _LULL).samples.reshape(-1, _LULL)
            end = early + choice.std(axis=1).argmin() * _LULL + _LULL // 2
        yield read(begin, end)
        begin = end
