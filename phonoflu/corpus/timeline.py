"""Following packet times. A call or a browser may send nothing while nobody speaks, and those are the pauses."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Generic, NamedTuple, TypeVar

MIN_STEP = 0.005
"""Smaller steps from one packet to the next come from rounded times, or from a clock that drifts."""
MIN_GAP = 0.03
MAX_JITTER = 0.25
"""Near the end, where too few packets follow, only a larger step is a gap."""
LOOK_AHEAD = 25
"""Packets that a step must hold for. Times that jitter come back sooner."""

T = TypeVar("T")


class Piece(NamedTuple, Generic[T]):
    time: float | None
    duration: float
    content: T


def with_gaps(pieces: Iterable[Piece[T]], origin: float) -> Iterator[tuple[float, T]]:
    """Each piece's content, after the seconds that are missing before it.

    No sound is ever dropped: when the times go back, the clock is taken to have been reset.
    """
    waiting: deque[tuple[float, T]] = deque()
    allowed = last = origin
    for following in chain(_lags(pieces, origin), repeat(None, LOOK_AHEAD)):
        if following:
            waiting.append(following)
        if len(waiting) > LOOK_AHEAD or (waiting and not following):
            lag, content = waiting[0]
            gap = 0.0
            if abs(lag - last) > MIN_STEP:
                lags = [each for each, _ in waiting]
                if min(lags) > allowed + (MIN_GAP if following else MAX_JITTER):
                    gap, allowed = min(lags) - allowed, min(lags)
                elif max(lags) < allowed - MIN_GAP:
                    allowed = min(lags)
            last = lag
            waiting.popleft()
            yield gap, content


def _lags(pieces: Iterable[Piece[T]], lag: float) -> Iterator[tuple[float, T]]:
    """How far each piece's time is ahead of the sound that came before it."""
    played = 0.0
    for time, duration, content in pieces:
        lag = lag if time is None else time - played
        played += duration
        yield lag, content
