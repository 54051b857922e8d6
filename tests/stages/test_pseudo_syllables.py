from itertools import pairwise

import numpy as np
import pytest

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.stages.phrases_adaptive import find_phrases
from phonoflu.stages.pseudo_syllables import find_in_phrases, find_pseudo_syllables
from phonoflu.stages.segments import find_segments


def steps(*amplitudes, **settings):
    """The tier for a tone that has each amplitude for 0.1 s, given a segment with a blank label for each."""
    tone = np.sin(2 * np.pi * 200 * (np.arange(RATE // 10) + 1) / RATE)
    segments = IntervalTier("segments", [Interval(at / 10, (at + 1) / 10) for at in range(len(amplitudes))])
    tier = find_pseudo_syllables(Audio.from_samples(np.outer(amplitudes, tone).ravel()), segments, **settings)
    return [(round(start * 10), round(end * 10), label) for start, end, label in tier.items]


def units(audio, **settings):
    return find_pseudo_syllables(audio, find_segments(audio), **settings).items


def test_a_valley_starts_a_unit_and_a_decay_does_not():
    assert steps(0.5, 1, 0.6, 0.3, 0.9, 0.6, 0.4, 0.2) == [(0, 3, "ps"), (3, 8, "ps")]


def test_a_valley_must_be_deep_enough_on_both_sides():
    assert steps(1, 0.75, 1) == steps(1, 0.5, 0.6) == steps(0.6, 0.5, 1) == [(0, 3, "ps")]
    assert steps(1, 0.75, 1, valley_db=2) == [(0, 1, "ps"), (1, 3, "ps")]


def test_only_long_inner_silences_are_breaks():
    found = steps(0, 0.01, 0.01, 1, 0.09, 1, 0.09, 0, 1, 0.01, 0, 0)
    assert found == [(3, 4, "ps"), (5, 6, "ps"), (6, 8, "break"), (8, 9, "ps")]


def test_the_silence_threshold_and_the_shortest_break_are_settings():
    assert steps(1, 0.15, 1, silence=0.2, min_break=0.1) == [(0, 1, "ps"), (1, 2, "break"), (2, 3, "ps")]
    assert steps(1, 0.15, 1, min_break=0.1) == [(0, 1, "ps"), (1, 3, "ps")]


def test_segments_cover_the_recording(data):
    audio = Audio.from_file(data / "audio/zero_padded.flac")
    segments = find_segments(audio).items
    assert (segments[0].start, segments[-1].end) == (audio.start, audio.end)
    assert all(left.end == right.start > left.start for left, right in pairwise(segments))
    assert [segment.label for segment in segments] == [str(number + 1) for number in range(len(segments))]


@pytest.mark.parametrize(
    ("name", "other", "shift"),
    [
        ("quiet_with_click.flac", "quiet.flac", 0),
        ("zero_padded.flac", "clean.wav", 3),
        ("dc_offset.flac", "clean.wav", 0),
    ],
)
def test_a_click_padding_and_an_offset_change_nothing(data, name, other, shift):
    found, expected = (units(Audio.from_file(data / "audio" / file)) for file in (name, other))
    assert [unit.label for unit in found] == [unit.label for unit in expected]
    assert [unit.start - shift for unit in found] == pytest.approx([unit.start for unit in expected], abs=0.002)


def test_the_papers_peak_is_moved_by_a_click(data):
    found = units(Audio.from_file(data / "audio/quiet_with_click.flac"), peak="maximum")
    assert [unit.start for unit in found] == pytest.approx([0.125], abs=0.02)


@pytest.mark.parametrize("height", [2, 20])
def test_a_knock_in_a_pause_changes_nothing(data, height):
    samples = Audio.from_file(data / "audio/clean.wav").samples
    knocked = samples.copy()
    knocked[75_000:77_400] += height * np.sin(np.arange(2400) / 12) * np.logspace(0, -3, 2400)
    found, expected = units(Audio.from_samples(knocked)), units(Audio.from_samples(samples))
    assert [unit.start for unit in found] == pytest.approx([unit.start for unit in expected], abs=0.01)


@pytest.mark.parametrize("samples", [np.zeros(RATE), np.full(RATE, 0.2), np.array([0.5])])
def test_silence_is_one_segment_and_no_unit(samples):
    audio = Audio.from_samples(samples)
    assert len(find_segments(audio).items) == 1
    assert units(audio) == units(audio, peak="maximum") == ()


def in_phrases(samples, phrases=None, **settings):
    audio = Audio.from_samples(samples)
    found = find_in_phrases(audio, find_segments(audio), phrases or find_phrases(audio), **settings)
    return [unit for unit in found.items if unit.label == "ps"]


@pytest.mark.parametrize("peak", ["robust", "maximum"])
def test_units_lie_only_within_the_phrases(data, peak):
    phrases = IntervalTier("phrases", [Interval(0.6, 0.9, "1"), Interval(0.9, 5.5, ""), Interval(5.5, 9, "2")])
    found = in_phrases(Audio.from_file(data / "audio/clean.wav").samples, phrases, peak=peak)
    assert {next(p.label for p in phrases.items if p.start <= u.start < u.end <= p.end) for u in found} == {"1", "2"}


def test_a_soft_phrase_has_the_units_that_it_would_have_loud(data):
    samples = Audio.from_file(data / "audio/clean.wav").samples
    soft = samples * np.where((np.arange(len(samples)) > 2 * RATE) & (np.arange(len(samples)) < 4 * RATE), 0.05, 1)
    assert len(in_phrases(soft)) == pytest.approx(len(in_phrases(samples)), abs=1)
    assert len(units(Audio.from_samples(soft))) < len(in_phrases(samples)) - 4


@pytest.mark.parametrize("span", [(0.2, 0.201), (0, 1), (0.9, 5), (3, 4)])
def test_a_phrase_over_digital_silence_has_no_unit(span):
    assert in_phrases(np.zeros(RATE), IntervalTier("phrases", [Interval(*span, "1")])) == []


def test_a_phrase_as_short_as_a_knock_has_a_unit():
    burst = np.pad(np.sin(np.arange(RATE // 10) / 5) * np.logspace(0, -3, RATE // 10), RATE)
    assert len(in_phrases(burst, IntervalTier("phrases", [Interval(0.95, 1.2, "1")]))) == 1
