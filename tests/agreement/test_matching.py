import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from phonoflu.agreement.matching import (
    Counts,
    boundaries,
    instants,
    match_edges,
    match_near,
    match_overlap,
    match_points,
)
from phonoflu.annotation.tiers import Interval


@st.composite
def tiers(draw):
    """Intervals on a grid of whole seconds, so that many touch and many lie exactly at a tolerance."""
    events, reached = [], 0
    for gap, length in draw(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 6)), max_size=9)):
        events.append(Interval(reached + gap, reached + gap + length))
        reached = events[-1].end
    return events


def error(left, right):
    return abs(left.start - right.start) + abs(left.end - right.end)


@pytest.mark.parametrize(
    ("match", "fits"),
    [
        (match_overlap, lambda a, b: a.overlap(b) > 0),
        (
            lambda a, b: match_overlap(a, b, 0.5),
            lambda a, b: 2 * a.overlap(b) >= max(a.end, b.end) - min(a.start, b.start),
        ),
        (lambda a, b: match_edges(a, b, 2), lambda a, b: abs(a.start - b.start) <= 2 and abs(a.end - b.end) <= 2),
        (lambda a, b: match_near(a, b, 2), lambda a, b: a.overlap(b) >= -2),
    ],
)
@given(reference=tiers(), found=tiers())
def test_matching_equals_the_hungarian_method(match, fits, reference, found):
    worth = np.array([[(1000 - error(a, b)) * fits(a, b) for b in found] for a in reference])
    worth = worth.reshape(len(reference), len(found))
    pairs = match(reference, found)
    assert len({i for i, _ in pairs}) == len({j for _, j in pairs}) == len(pairs)
    assert all(worth[pair] for pair in pairs)
    assert sum(worth[pair] for pair in pairs) == worth[linear_sum_assignment(worth, maximize=True)].sum()


def test_the_nearest_point_is_given_up_when_that_makes_one_more_pair():
    assert match_points([1.0, 1.08], [1.05, 1.13], 0.05) == [(0, 0), (1, 1)]


def test_a_vowel_takes_one_nucleus():
    vowels = [Interval(1.0, 1.2), Interval(2.0, 2.1)]
    assert match_near(vowels, instants([1.05, 1.21, 2.14, 3.0]), 0.05) == [(0, 0), (1, 2)]


def test_a_long_chain_of_overlaps_is_matched_whole():
    reference = [Interval(k, k + 1) for k in range(20_000)]
    found = [Interval(k + 0.9, k + 1.9) for k in range(20_000)]
    assert match_overlap(reference, found) == [(k, k) for k in range(20_000)]


def test_a_shared_boundary_counts_once():
    assert boundaries([Interval(0.0, 0.1 + 0.2), Interval(0.3, 1.0), Interval(2.0, 3.0)]) == [0, 0.3, 1, 2, 3]


def test_counts_are_pooled_before_dividing():
    counts = Counts.pooled([Counts(1, 0, 0), Counts(1, 2, 6)])
    assert (counts.precision, counts.recall, counts.f1) == (2 / 8, 2 / 4, 4 / 12)
    assert math.isnan(Counts.pooled([]).f1)
