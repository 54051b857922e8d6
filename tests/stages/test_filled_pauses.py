import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.agreement.matching import Counts, match_edges, match_overlap
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.networks.heads import CLASSES, Probabilities
from phonoflu.stages.fillers_encoder import THRESHOLD, candidates, find_filled_pauses, weigh
from phonoflu.stages.phrases_adaptive import find_phrases
from phonoflu.training.labelled import find_labelled
from recipes.degrade import add_noise, coloured_noise, reverberate, telephone, through_codec

UM_AND_UH = [Interval(1.4, 1.72), Interval(4.2, 4.42)]
ALL_SPEECH = IntervalTier("phrases", [Interval(0, 60, "1")])
SILENCE = Audio.from_samples(np.zeros(20 * RATE))
VARIANTS = """clean.wav browser.webm cbr_16k.mp3 dc_offset.flac dictaphone_adpcm.wav phone.m4a quiet.flac
quiet_with_click.flac stereo_opposite_phase.flac stereo_right_only.flac telephone_mulaw.wav vorbis.ogg"""


@pytest.fixture(scope="module")
def speech(data):
    return Audio.from_file(data / "audio" / "clean.wav").samples


def fillers_in(audio, **settings):
    return find_filled_pauses(audio, find_phrases(audio), **settings)


def finds_exactly(audio, wanted):
    found = fillers_in(audio).items
    return len(match_edges(wanted, found, 0.12)) == len(found) == len(wanted)


@pytest.mark.parametrize("name", VARIANTS.split())
def test_the_um_and_the_uh_are_found_however_the_file_was_saved(data, name):
    assert finds_exactly(Audio.from_file(data / "audio" / name), UM_AND_UH)


@pytest.mark.parametrize("name", ["digital_silence.flac", "steady_noise.flac", "short_50ms.flac"])
def test_no_speech_has_no_filled_pauses(data, name):
    assert not find_filled_pauses(Audio.from_file(data / "audio" / name), ALL_SPEECH).items


@pytest.mark.parametrize("hertz", [50, 120, 220])
def test_a_buzz_is_no_filled_pause(hertz):
    assert not find_filled_pauses(Audio.from_samples(np.arange(5 * RATE) * hertz / RATE % 1 - 0.5), ALL_SPEECH).items


def test_every_repetition_is_found_wherever_the_windows_fall(speech):
    period = len(speech) / RATE
    wanted = [Interval(start + k * period, end + k * period) for k in range(12) for start, end, _ in UM_AND_UH]
    assert finds_exactly(Audio.from_samples(np.tile(speech, 12)), wanted)


@pytest.mark.parametrize(("turns", "count"), [([(0, 8, "S1")], 1), ([(0, 3.9, "S1"), (3.9, 4.9, "S2")], 2)])
def test_a_faint_uh_is_not_the_speakers_but_may_be_another_voices(speech, turns, count):
    softened = speech.copy()
    softened[round(3.9 * RATE) : round(4.9 * RATE)] /= 10
    voices = IntervalTier("turns", [Interval(*turn) for turn in turns])
    assert len(find_filled_pauses(Audio.from_samples(softened), ALL_SPEECH, voices).items) == count


def test_only_the_turns_are_searched(speech):
    assert finds_exactly(Audio.from_samples(speech, turns=[Interval(2.2, 7)]), UM_AND_UH[1:])


def test_the_events_are_the_candidates_that_reach_the_threshold(speech):
    audio = Audio.from_samples(speech)
    tier = fillers_in(audio)
    assert [(*c[:2], "fp") for c in tier.candidates if c.score >= THRESHOLD] == list(tier.items)
    weaker, stronger = sorted(c.score for c in tier.candidates)[-2:]
    assert len(fillers_in(audio, threshold=(weaker + stronger) / 2).items) == 1


def test_a_brief_dip_leaves_one_hesitation_and_a_pause_makes_two():
    def hills(gap):
        return weigh(np.repeat([0, 0.9, 0, 0.9, 0], [5, 10, gap, 10, 5]), start=1)

    np.testing.assert_allclose(hills(2), [(1.1, 1.54, 0.9)])
    np.testing.assert_allclose(hills(10), [(1.1, 1.3, 0.9), (1.5, 1.7, 0.9)])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=80))
def test_candidates_are_in_order_and_apart(values):
    found = weigh(np.array(values), 0)
    assert (np.diff([time for each in found for time in each[:2]]) > 0).all()
    assert all(0 < each.score <= 1 for each in found)


def heard(*sounds):
    """A head's output for 20 s, from the start, end and class of each sound."""
    values = np.zeros((1000, 3))
    for start, end, name in sounds:
        values[round(start * 50) : round(end * 50), CLASSES["fillers"].index(name)] = 1
    return [Probabilities(0, values)]


def spans(*edges):
    return [Interval(*pair) for pair in zip(edges[::2], edges[1::2], strict=True)]


def test_a_find_is_cut_to_its_phrase_and_one_outside_is_dropped():
    found = candidates(
        SILENCE, heard((1, 1.5, "filler"), (4, 4.5, "filler"), (6, 6.5, "filler")), spans(1.1, 4.1), spans(0, 20)
    )
    np.testing.assert_allclose(found, [(1.1, 1.5, 1)])


@pytest.mark.parametrize(
    ("phrases", "turns", "counts"),
    [
        (spans(2, 4.5, 5, 5.5, 6, 8), spans(2, 8), True),  # amid the speaker's words
        (spans(5, 5.5, 6.5, 9), spans(5, 9), True),  # before an answer
        (spans(2, 4.5, 5, 5.5, 6, 8), spans(2, 4.5, 5, 5.5, 6, 8), False),  # amid another's words
        (spans(5, 5.5, 12, 15), spans(0, 20), False),  # alone, on a listener's own microphone
        (spans(5, 5.5, 5.8, 6.1), spans(0, 20), False),  # "mm, yes"
        (spans(2, 4.5, 5, 5.5, 6, 8), spans(2, 5.5, 6, 8), False),  # at the end of the turn
    ],
)
def test_a_hum_counts_by_its_place_in_the_turn_and_an_um_anywhere(phrases, turns, counts):
    assert len(candidates(SILENCE, heard((5, 5.5, "hum")), phrases, turns)) == counts
    assert len(candidates(SILENCE, heard((5, 5.5, "filler")), phrases, turns)) == 1


def test_a_listeners_hums_are_no_words_for_one_another():
    hums = spans(5, 5.6, 6, 6.6, 7, 7.6)
    assert not candidates(SILENCE, heard(*((*hum[:2], "hum") for hum in hums)), hums, spans(0, 20))


def test_a_model_that_was_adapted_with_the_first_release_still_works(data):
    model = str(data / "format1/study/models/fillers.model")
    assert (
        len(match_edges(UM_AND_UH, fillers_in(Audio.from_file(data / "audio/clean.wav"), model=model).items, 0.12)) == 2
    )


@pytest.mark.parametrize("decibels", [15, 30])
def test_a_soft_voice_keeps_its_fillers_beside_a_loud_one(speech, decibels):
    later = [Interval(start + len(speech) / RATE, end + len(speech) / RATE) for start, end, _ in UM_AND_UH]
    assert finds_exactly(Audio.from_samples(np.append(speech, speech / 10 ** (decibels / 20))), UM_AND_UH + later)


@pytest.mark.parametrize(
    "change",
    [
        telephone,
        lambda x: through_codec(x, "libmp3lame", 32_000),
        lambda x: reverberate(x, 0.4, 10, np.random.default_rng(0)),
        lambda x: add_noise(x, coloured_noise(len(x), 1, np.random.default_rng(0)), 15),
    ],
)
def test_degrading_speech_moves_nothing_in_time(speech, change):
    from scipy.signal import correlate

    changed = change(speech)
    assert len(changed) == len(speech)
    assert correlate(changed, speech).argmax() == len(speech) - 1
    assert not np.allclose(changed, speech, atol=1e-4)


def test_english_that_was_never_trained_on(manifests):
    counts = []
    for one in find_labelled([manifests / "english_fillers.toml"], "fp_manual")[0]:
        found = fillers_in(one.open_audio()).items
        counts.append(Counts.of(one.fillers, found, match_overlap(one.fillers, found)))
    assert Counts.pooled(counts).f1 >= 0.75  # the model card gives the figure; the 2021 scripts score 0.25
