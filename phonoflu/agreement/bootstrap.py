"""Confidence intervals for statistics of pooled counts, by resampling speakers or recordings."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from phonoflu.evaluation.uncertainty import COVERAGE, MIN_GROUPS, RESAMPLES

Statistics: TypeAlias = Callable[[np.ndarray], Mapping[str, np.ndarray]]
"""From sums (one along the first axis for each column of counts) to named values."""


def bootstrap(
    counts: np.ndarray, statistics: Statistics, groups: Sequence[Hashable] | None = None
) -> dict[str, tuple[float, float]]:
    """The percentile interval of each statistic. `counts` has a row for each recording, and columns that add up.

    Recordings of one group are drawn together. With under `MIN_GROUPS` groups the intervals are NaN.
    Since the counts add up, all resamples are one matrix product, however many recordings there are.
    """
    if groups is not None:
        numbers: dict[Hashable, int] = {}
        members = [numbers.setdefault(group, len(numbers)) for group in groups]
        grouped = np.zeros((len(numbers), counts.shape[1]))
        np.add.at(grouped, members, counts)
        counts = grouped
    size, random = len(counts), np.random.default_rng(0)
    sums = []
    for batch in np.array_split(np.arange(RESAMPLES), 10):  # all at once would take 400 MB for 50,000 recordings
        weights = np.array([np.bincount(random.integers(size, size=size), minlength=size) for _ in batch], float)
        sums.append(weights @ counts)
    with np.errstate(invalid="ignore", divide="ignore"):
        resampled = statistics(np.concatenate(sums).T)
    intervals = {}
    for name, values in resampled.items():
        defined = values[np.isfinite(values) & (size >= MIN_GROUPS)]
        low, high = np.quantile(defined, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]) if len(defined) else (np.nan, np.nan)
        intervals[name] = (float(low), float(high))
    return intervals


def pooled(counts: np.ndarray, statistics: Statistics) -> dict[str, float]:
    """The statistics of all recordings together; NaN where one is undefined."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return {name: float(value) for name, value in statistics(counts.sum(axis=0, dtype=float)).items()}


def event_statistics(sums: np.ndarray) -> dict[str, np.ndarray]:
    """Precision, recall and F1, of rows of `Counts`."""
    hits, misses, false_alarms = sums
    return {
        "precision": hits / (hits + false_alarms),
        "recall": hits / (hits + misses),
        "f1": 2 * hits / (2 * hits + misses + false_alarms),
    }
