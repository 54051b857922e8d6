"""Each kind of gap between two phrases of one voice, worked out by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonoflu.annotation.spans import union
from phonoflu.annotation.tiers import Interval, IntervalTier, Point, PointTier
from phonoflu.measures.catalog import compute_measures
from phonoflu.measures.counting import Events, Rules, tally_turn
from phonoflu.measures.spread import pool
from phonoflu.measures.voices import Conversation, joined_turns

WHOLE = [Interval(0, 30)]


def tier(*spans):
    return IntervalTier("", [Interval(*span) if span[2:] else Interval(*span, "x") for span in spans])


def measure(tiers, voice="S1", by_hand=False):
    conversation = Conversation.of(tiers, by_hand=by_hand)
    turns = conversation.turns(voice, WHOLE, 1.0)
    events = Events.of(conversation.only(voice, tiers, turns))
    found = compute_measures(pool([tally_turn(events, turn, Rules(0.25, 0.2, trim=True)) for turn in turns]))
    return found | {"latencies": conversation.latencies(voice, 1.0)}


@pytest.mark.parametrize(
    ("noise", "other", "pauses", "total", "latencies"),
    [
        (None, None, [2], 6, []),
        ((3.2, 4.7, "music"), None, [2], 6, []),
        ((3.2, 4.7, "other"), None, [2], 6, []),
        ((3.2, 4.7, "laugh"), None, [0.5], 4.5, []),
        ((3.1, 4.9, "Coughs"), None, [], 4.2, []),
        (None, (3.5, 4.4), [2], 6, []),
        (None, (3.5, 4.5), [], 4, [0.5]),
    ],
)
def test_a_gap_counts_by_what_is_in_it(noise, other, pauses, total, latencies):
    # seconds  0   1   2   3   4   5   6   7
    # S1           [-------]       [-------]
    speech = [(1, 3, "S1"), *([(*other, "S2")] if other else []), (5, 7, "S1")]
    nuclei = PointTier("", [Point((start + end) / 2) for start, end, _ in speech])
    spans = {name: tier(*speech) for name in ("phrases", "turns", "pseudo_syllables")}
    found = measure({**spans, "nuclei": nuclei, "noises": tier(*filter(None, [noise]))})
    assert (found["n_syllables"], found["n_phrases"], found["phonation_time_s"]) == (2, 2, 4)
    assert (found["n_silent_pauses"], found["n_fontan_pauses"]) == (len(pauses), len(pauses))
    assert (found["silent_pause_time_s"], found["latencies"]) == (pytest.approx(sum(pauses)), latencies)
    assert (found["total_time_s"], found["segment_time_s"]) == pytest.approx((total, total))


def test_a_short_cough_is_no_phonation():
    found = measure(
        {"phrases": tier((1, 3), (3.2, 5)), "turns": tier((1, 5, "S1")), "noises": tier((3, 3.15, "cough"))}
    )
    assert (found["phonation_time_s"], found["n_silent_pauses"]) == (pytest.approx(3.8), 0)


def test_a_persons_phrase_is_divided_at_a_change_of_voice_but_not_at_a_loose_edge():
    tiers = {"phrases": tier((1, 5), (6, 8)), "turns": tier((1, 3, "S1"), (3, 6.1, "S2"), (6.1, 8, "s1 "))}
    assert (measure(tiers)["phonation_time_s"], measure(tiers, "S2")["phonation_time_s"]) == (4, 2)


def test_speech_whose_turn_a_person_cleared_is_nobodys():
    tiers = {"phrases": tier((1, 3), (4, 6), (7, 9)), "turns": tier((1.2, 3, "S1"), (7, 9, "S1"))}
    assert [measure(tiers, by_hand=by_hand)["total_time_s"] for by_hand in (False, True)] == [8, 4]


def test_a_turn_that_a_person_marked_is_no_pause_though_the_microphone_missed_it():
    tiers = {"phrases": tier((1, 3), (9, 11)), "turns": tier((1, 2.9, "S1"), (2.9, 8, "I"), (8, 11, "S1"))}
    found = measure(tiers, by_hand=True)
    assert (found["n_silent_pauses"], found["total_time_s"], found["latencies"]) == (0, 4, [1])
    assert measure(tiers)["n_silent_pauses"] == 1
    assert measure(tiers | {"noises": tier((3.1, 7.9, "music"))}, by_hand=True)["n_silent_pauses"] == 1


def test_a_users_neighbouring_intervals_are_one_turn_only_if_nobody_can_have_spoken_between():
    alone = tier((0, 1, "L"), (1, 2, "l"), (3, 4, "L")).items
    assert [turn[:2] for turn in joined_turns(alone)] == [(0, 2), (3, 4)]
    assert [turn[:2] for turn in joined_turns([*alone, Interval(5, 6, "I")])] == [(0, 4), (5, 6)]


spans = st.lists(st.integers(0, 300), unique=True, min_size=2, max_size=30).map(
    lambda cuts: [(a / 10, b / 10) for a, b in zip(sorted(cuts)[::2], sorted(cuts)[1::2], strict=False)]
)


@given(spans, spans, st.randoms(use_true_random=False))
def test_every_syllable_and_all_speech_go_to_exactly_one_voice(phrases, turns, random):
    tiers = {
        "phrases": tier(*phrases),
        "turns": tier(*((*turn, random.choice(["S1", "S2", "S3"])) for turn in turns)),
        "nuclei": PointTier("", [Point(time / 7 + 0.003) for time in range(200)]),
    }
    conversation = Conversation.of(tiers, by_hand=False)
    assert [span[:2] for span in union(conversation.speech)] == phrases
    assert sum(measure(tiers, voice)["n_syllables"] for voice in conversation.seconds) == 200
