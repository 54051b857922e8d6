import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.stages.fillers_encoder import find_filled_pauses
from phonoflu.stages.fillers_voice import is_in_background

UM, WHOLE = Interval(3.4, 3.72), Interval(0, 7.1)


@pytest.fixture(scope="module")
def voices(data):
    read = {name: Audio.from_file(data / f"reference/{name}_16k.flac").samples for name in ("female", "male")}
    return {name: samples / samples.std() / 20 for name, samples in read.items()}


def part(samples, start, end):
    return samples[round(start * RATE) : round(end * RATE)]


def his_um_amid(voices, speaker, decibels):
    """3 s of words on each side, and 0.4 s of quiet between."""
    words, quiet = part(voices[speaker], 0.5, 3.5), np.random.default_rng(0).normal(0, 1e-4, round(0.4 * RATE))
    return np.concatenate([words, quiet, part(voices["male"], 1.4, 1.72) * 10 ** (decibels / 20), quiet, words])


@pytest.mark.parametrize(
    ("speaker", "decibels", "wanted"), [("female", -12, True), ("female", 3, False), ("male", -12, False)]
)
def test_the_background_is_both_soft_and_another_voice(voices, speaker, decibels, wanted):
    audio = Audio.from_samples(his_um_amid(voices, speaker, decibels))
    assert is_in_background(audio, UM, False, [WHOLE], WHOLE) == wanted


def test_a_listeners_loud_word_does_not_make_the_speaker_the_background(voices):
    samples = his_um_amid(voices, "male", -12)
    part(samples, 5, 5.5)[:] += 10 * part(voices["female"], 0.6, 1.1)
    assert not is_in_background(Audio.from_samples(samples), UM, False, [WHOLE], WHOLE)


@pytest.mark.parametrize(
    ("turns", "count"), [([(0, 7.1, "S1")], 0), ([(0, 3, "S1"), (3.3, 3.8, "S2"), (4.1, 7.1, "S1")], 1)]
)
def test_a_turn_of_its_own_brings_a_soft_um_back(voices, turns, count, encoder):
    audio = Audio.from_samples(his_um_amid(voices, "female", -12))
    phrases, floors = (IntervalTier("", [Interval(*turn) for turn in turns]),) * 2
    assert sum(each.overlap(UM) > 0 for each in find_filled_pauses(audio, phrases, floors).items) == count


@settings(max_examples=25, deadline=None)
@given(st.floats(0, 7.2), st.floats(0.001, 3), st.floats(0.001, 100))
def test_gain_changes_nothing_wherever_the_sound_lies(voices, start, seconds, gain):
    samples, sound, turn = his_um_amid(voices, "female", -12), Interval(start, start + seconds), Interval(0, 11)
    answers = {is_in_background(Audio.from_samples(x), sound, False, [turn], turn) for x in (samples, samples * gain)}
    assert len(answers) == 1
