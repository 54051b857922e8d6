"""A contour as an array, with Praat's queries. They give Praat's numbers, without the cost of a call for each.

Boundaries often fall exactly on a frame, so the order of the floating-point operations here matters.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

NAN = math.nan


@dataclass(frozen=True, eq=False)
class Track:
    """Frame k, counted from 0, lies at `x1 + k * dx`. NaN is an undefined frame."""

    values: np.ndarray
    x1: float
    dx: float

    def __len__(self) -> int:
        return len(self.values)

    @property
    def times(self) -> np.ndarray:
        return self.x1 + np.arange(len(self)) * self.dx

    def time(self, frame: float) -> float:
        return self.x1 + frame * self.dx

    def nearest(self, time: float) -> int:
        """The nearest frame, which may not exist."""
        return math.floor((time - self.x1) / self.dx + 1 + 0.5) - 1

    def frames(self, start: float, end: float) -> range:
        """The frames from `start` to `end`, both included."""
        first, last = math.ceil((start - self.x1) / self.dx), math.floor((end - self.x1) / self.dx)
        first = max(0, first)
        return range(first, max(first, min(len(self), last + 1)))

    def defined(self, start: float = -1e9, end: float = 1e9) -> list[float]:
        """The defined values from `start` to `end`, sorted."""
        frames = self.frames(start, end)
        values = self.values[frames.start : frames.stop]
        return np.sort(values[values == values]).tolist()

    def at(self, frame: int) -> float:
        return float(self.values[frame]) if 0 <= frame < len(self) else NAN

    def value(self, time: float) -> float:
        """Linear interpolation; undefined where the nearest frame is."""
        near = self.nearest(time)
        offset = (time - self.x1) / self.dx - near
        here, there = self.at(near), self.at(near + (1 if offset > 0 else -1))
        return here if math.isnan(there) else here + abs(offset) * (there - here)

    def maximum(self, start: float, end: float) -> tuple[float, float]:
        """The time and value of the highest point, with parabolic interpolation."""
        return self._extreme(start, end, 1.0)

    def minimum(self, start: float, end: float) -> tuple[float, float]:
        return self._extreme(start, end, -1.0)

    def _extreme(self, start: float, end: float, sign: float) -> tuple[float, float]:
        frames = self.frames(start, end)
        if not frames:
            left, right = (sign * self.value(min(max(t, self.x1), self.time(len(self) - 1))) for t in (start, end))
            return (start + end) / 2 if left == right else start if left > right else end, sign * max(left, right)
        offset = max(frames.start - 1, 0)
        y = (sign * self.values[offset : frames.stop + 1]).tolist()
        where: float = max(frames[0], frames[-1], key=lambda frame: y[frame - offset])
        best = y[int(where) - offset]
        for k in range(1, len(y) - 1):
            if y[k - 1] < y[k] >= y[k + 1]:
                slope, bend = 0.5 * (y[k + 1] - y[k - 1]), 2 * y[k] - y[k - 1] - y[k + 1]
                if (vertex := y[k] + 0.5 * slope * slope / bend) > best:
                    best, where = vertex, (offset + k + 1 + slope / bend) - 1
        return min(max(self.time(where), start), end), sign * best

    def weighted_sum(self, start: float, end: float, centre: float | None = None) -> tuple[float, float]:
        """The area under the defined parts and their length, in frames; with `centre`, of the squared deviations."""
        frames = self.frames(start, end)
        if not frames:
            return 0.0, 0.0
        y = [self.at(frames.start - 1), *self.values[frames.start : frames.stop].tolist(), self.at(frames.stop)]
        if centre is not None:
            y = [(value - centre) ** 2 for value in y]
        inner = [value for value in y[1:-1] if value == value]
        area, weight = sum(inner), float(len(inner))
        for inside, outside, reach, within_track in (
            (y[1], y[0], (self.time(frames[0]) - start) / self.dx, start > self.time(-0.5)),
            (y[-2], y[-1], (end - self.time(frames[-1])) / self.dx, end < self.time(len(self) - 0.5)),
        ):
            if not within_track:
                continue
            if inside == inside and outside == outside:
                area += reach * (inside + reach * (outside - inside) / 2) - inside / 2
                weight += reach - 0.5
            elif inside == inside:
                area += inside * (min(reach, 0.5) - 0.5)
                weight += min(reach, 0.5) - 0.5
            elif outside == outside and reach > 0.5:
                area += outside * (reach - 0.5)
                weight += reach - 0.5
        return area, weight

    def mean(self, start: float, end: float) -> float:
        area, weight = self.weighted_sum(start, end)
        return area / weight if weight > 0 else NAN


def quantile(ordered: Sequence[float], share: float) -> float:
    """Praat's quantile of sorted values. Unlike NumPy's, it extrapolates beyond the ends of a short sample."""
    if len(ordered) < 2:
        return ordered[0] if ordered else NAN
    place = share * len(ordered) + 0.5
    left = min(max(math.floor(place), 1), len(ordered) - 1)
    return ordered[left - 1] + (place - left) * (ordered[left] - ordered[left - 1])
