"""Fixed windows of a recording, and the shifted and speeded copies that augment a training set."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.spans import within
from phonoflu.annotation.tiers import TOLERANCE, Interval, IntervalTier, Point, PointTier, Tier
from phonoflu.measures.counting import events_of
from phonoflu.support.errors import UsageError

MIN_WINDOW = 0.5
SLOWEST, FASTEST = 0.5, 1.5
PAPER_SPEEDS = (0.5, 0.6, 0.7, 0.8, 0.9, 1.1, 1.2, 1.3, 1.4, 1.5)


@dataclass(frozen=True)
class Cutting:
    """`window` is in seconds, and 0 takes the recording whole. `shift` and `speeds` add copies for training."""

    window: float = 0.0
    shift: float = 0.0
    speeds: tuple[float, ...] = ()

    @property
    def cuts(self) -> bool:
        return bool(self.window or self.speeds)

    def __post_init__(self) -> None:
        if self.window and not MIN_WINDOW <= self.window < math.inf:
            raise UsageError(f"A window must last at least {MIN_WINDOW} s, or 0 for the whole recording.")
        if self.shift and not 0 < self.shift < self.window:
            raise UsageError(f"The shift must be above 0 and shorter than the window, which is {self.window:g} s.")
        if not all(SLOWEST <= speed <= FASTEST for speed in self.speeds):
            raise UsageError(f"Speeds must lie between {SLOWEST} and {FASTEST}.")


class Piece(NamedTuple):
    """A `span` of a recording, as a recording of its own. It is a `copy` if it was shifted or its speed changed."""

    span: Interval
    audio: Audio
    tiers: Mapping[str, Tier]
    copy: bool


def window_spans(
    start: float, end: float, tiers: Mapping[str, Tier], length: float, shift: float = 0
) -> list[Interval]:
    """Windows that follow each other from `start + shift`, less those that the tiers show to be without speech.

    The last one is kept if it is at least half as long. Without a shift there is always a window.
    """
    count = math.floor((end - start - shift) / length + 0.5 + TOLERANCE) if length else 0
    edges = [min(start + shift + number * length, end) for number in range(count + 1)]
    spans = list(map(Interval, edges, edges[1:]))
    stage = "phrases" if "phrases" in tiers else "pseudo_syllables"
    if isinstance(tier := tiers.get(stage), IntervalTier):
        speech = events_of(stage, tier)
        spans = [span for span in spans if within(speech, span)]
    return spans or ([] if shift else [Interval(start, end)])


def pieces(audio: Audio, tiers: Mapping[str, Tier], cutting: Cutting) -> Iterator[Piece]:
    """The recording's windows, followed by the copies. Speed moves pitch and formants too, as on a tape."""
    for speed in dict.fromkeys((1.0, *cutting.speeds)):
        for shift in dict.fromkeys((0.0, cutting.shift)):
            for span in window_spans(audio.start, audio.end, tiers, cutting.window * speed, shift * speed):
                copy = speed != 1 or shift != 0
                if not copy and span == Interval(audio.start, audio.end):
                    yield Piece(span, audio, tiers, copy)
                elif within(audio.turns, span):
                    cut = {name: _cut_tier(tier, span, speed) for name, tier in tiers.items()}
                    yield Piece(span, _cut_audio(audio, span, speed), cut, copy)


def _cut_audio(audio: Audio, span: Interval, speed: float) -> Audio:
    samples = audio.samples[audio.places(span.start, span.end)]
    return Audio.from_samples(samples, RATE * speed, turns=_moved(audio.turns, span, speed))


def _cut_tier(tier: Tier, span: Interval, speed: float) -> Tier:
    if isinstance(tier, IntervalTier):
        return IntervalTier(tier.name, _moved(tier.items, span, speed))
    first, last = (bisect_left(tier.items, time, key=lambda point: point.time) for time in span[:2])
    return PointTier(tier.name, [Point((time - span.start) / speed, label) for time, label in tier.items[first:last]])


def _moved(intervals: Sequence[Interval], span: Interval, speed: float) -> list[Interval]:
    parts = within(intervals, span)
    return [Interval((start - span.start) / speed, (end - span.start) / speed, label) for start, end, label in parts]
