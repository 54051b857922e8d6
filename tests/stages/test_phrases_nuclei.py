from itertools import pairwise

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.levels import CHANGES, chime, counts
from phonoflu.acoustics import bands, vowel_network
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.stages import nuclei_network
from phonoflu.stages.nuclei_network import find_nuclei
from phonoflu.stages.phrases_adaptive import find_phrases
from recipes.degrade import add_noise, coloured_noise

# clean.wav says "I think the / um / the most difficult part is / uh / finding the right word quickly".
SYLLABLES = [3, 1, 7, 1, 7]
UH = slice(round(4.15 * RATE), round(4.5 * RATE))
LOSSLESS = [
    *("float32.wav", "recorder_rf64_24bit.wav", "upper case.v2.WAV", "quiet.flac", "quiet_with_click.flac"),
    *("dc_offset.flac", "stereo_right_only.flac", "stereo_opposite_phase.flac", "zero_padded.flac"),
]
LOSSY = [
    *("phone.m4a", "browser.webm", "video.mp4", "vorbis.ogg", "dictaphone_adpcm.wav", "telephone_mulaw.wav"),
    *("cbr_16k.mp3", "cbr_44k.mp3", "mp3_named.wav"),
]


@pytest.fixture(scope="module")
def clean(data):
    return Audio.from_file(data / "audio/clean.wav").samples


@pytest.fixture(scope="module")
def heard(clean):
    return Audio.from_samples(clean)


def analyse(sound, **options):
    """The phrases' edges as rows, and the times of the nuclei."""
    audio = sound if isinstance(sound, Audio) else Audio.from_samples(sound)
    phrases = find_phrases(audio, **options)
    return np.array([phrase[:2] for phrase in phrases.items]), np.array(find_nuclei(audio, phrases).times)


def noise(length, slope=0):
    return coloured_noise(length, slope, np.random.default_rng(0))


def per_phrase(phrases, nuclei):
    return np.diff(np.searchsorted(nuclei, phrases)).ravel().tolist()


def test_each_phrase_has_about_the_syllables_of_its_words(clean):
    found = per_phrase(*analyse(clean))
    assert found == pytest.approx(SYLLABLES, rel=0.3)  # two reduced vowels of "the most difficult" are hard to find
    assert sum(found) == pytest.approx(sum(SYLLABLES), abs=2)


def test_edges_lie_where_the_sound_starts_and_ends(clean):
    level = 10 * np.log10(np.convolve(clean**2, np.ones(160) / 160, "same"))
    sounding = np.flatnonzero(level > level.max() - 35) / RATE
    jumps = np.flatnonzero(np.diff(sounding) > 0.25)
    edges = np.sort([sounding[0], *sounding[jumps], *sounding[jumps + 1], sounding[-1]])
    assert analyse(clean)[0].ravel() == pytest.approx(edges, abs=0.04)


@pytest.mark.parametrize("name", LOSSLESS + LOSSY)
def test_the_way_a_file_was_saved_hardly_matters(data, clean, name):
    (phrases, nuclei), (expected, expected_nuclei) = analyse(Audio.from_file(data / "audio" / name)), analyse(clean)
    assert phrases - phrases[0, 0] == pytest.approx(expected - expected[0, 0], abs=0.011 if name in LOSSLESS else 0.07)
    assert len(nuclei) == pytest.approx(len(expected_nuclei), abs=0 if name in LOSSLESS else 2)


@settings(max_examples=12)
@given(
    gain=st.floats(1e-4, 1e3),
    before=st.integers(0, 3 * RATE),
    after=st.integers(0, 3 * RATE),
    hiss=st.sampled_from([0, 2.5e-4]),
)
def test_gain_and_added_silence_only_shift_the_times(clean, gain, before, after, hiss):
    silence = hiss * noise(6 * RATE)
    phrases, nuclei = analyse(gain * np.concatenate([silence[:before], clean, silence[:after]]))
    assert phrases - before / RATE == pytest.approx(analyse(clean)[0], abs=0.011)
    assert nuclei - before / RATE == pytest.approx(analyse(clean)[1], abs=0.011)


def test_padding_before_resampling_only_shifts_the_times(clean):
    wide = soxr.resample(clean, RATE, 48_000)
    plain, padded = (analyse(Audio.from_samples(np.pad(wide, pad), 48_000))[1] for pad in (0, 30_123))
    assert padded - 30_123 / 48_000 == pytest.approx(plain)


@pytest.mark.parametrize("slope", [0, 1, 2])
@pytest.mark.parametrize("snr", [30, 15])
def test_pauses_survive_noise(clean, slope, snr):
    phrases, nuclei = analyse(add_noise(clean, noise(len(clean), slope), snr), min_pause=0.35)
    assert phrases == pytest.approx(analyse(clean, min_pause=0.35)[0], abs=0.1)
    assert len(nuclei) == pytest.approx(sum(SYLLABLES), abs=2)


def test_the_floor_follows_a_machine_that_starts_to_hum(clean):
    hum = np.sign(np.sin(2 * np.pi * 120 * np.arange(2 * len(clean)) / RATE)) * 0.01
    phrases, _ = analyse(np.tile(clean, 3) + np.pad(hum, (len(clean), 0)), min_pause=0.35)
    last = phrases[phrases[:, 0] > 2 * len(clean) / RATE] - 2 * len(clean) / RATE
    assert last == pytest.approx(analyse(clean, min_pause=0.35)[0], abs=0.1)


def test_a_soft_stretch_is_speech_and_a_far_voice_is_not(clean):
    assert len(analyse(np.concatenate([clean, clean / 10]), min_pause=0.35)[0]) == 8
    assert len(analyse(np.concatenate([clean, clean / 10]), min_pause=0.35, below_speech_db=15)[0]) == 4
    assert len(analyse(np.concatenate([clean, clean / 100]), min_pause=0.35)[0]) == 4


def test_a_quiet_uh_is_speech_and_one_syllable(clean):
    samples = clean.copy()
    samples[UH] *= 0.1
    assert per_phrase(*analyse(samples, min_pause=0.35))[2] == 1


@pytest.mark.parametrize("seconds", [0.3, 0.7, 1.2])
def test_a_held_vowel_is_one_syllable(clean, seconds):
    from parselmouth import Sound
    from parselmouth.praat import call

    vowel = clean[round(4.23 * RATE) : round(4.43 * RATE)]  # "uh", after its glottal onset
    for _ in range(2):  # Praat lengthens by a factor of 3 at most
        vowel = call(Sound(vowel, RATE), "Lengthen (overlap-add)", 75, 400, (seconds / 0.2) ** 0.5).values[0]
    phrases, nuclei = analyse(np.pad(vowel, 3 * RATE))
    assert (len(phrases), len(nuclei)) == (1, 1)


def test_speech_without_a_pause_is_one_phrase(clean):
    run = clean[round(5.25 * RATE) : round(7.0 * RATE)]
    phrases, nuclei = analyse(np.tile(run, 12))
    assert phrases == pytest.approx(np.array([[0, 21]]), abs=0.05)
    assert len(nuclei) == pytest.approx(12 * SYLLABLES[-1], rel=0.15)


def test_a_noise_gate_changes_little(clean):
    gated = clean * (np.convolve(np.abs(clean) > 0.005, np.ones(320), "same") > 0)
    assert per_phrase(*analyse(gated)) == pytest.approx(per_phrase(*analyse(clean)), abs=1)


SINE = np.sin(2 * np.pi * np.arange(3 * RATE) / RATE * np.array([[100], [220], [440], [1000]]))
NO_SPEECH = {
    "zeros": np.zeros(RATE),
    "one sample": np.ones(1),
    "white noise": noise(3 * RATE),
    "brown noise": noise(20 * RATE, 2),
    "a burst of noise": np.pad(noise(RATE // 2), RATE),
    "swelling noise": noise(10 * RATE, 1) * np.logspace(-2, 0, 10 * RATE),
    "a buzz": np.sign(SINE[0]),
    "a click": np.pad(np.ones(4), RATE),
    "a click in noise": np.pad(np.ones(4), (RATE, RATE - 4)) + noise(2 * RATE) / 1000,
    **{f"tone {at}": tone for at, tone in enumerate(SINE)},
    **{f"short tone {at}": tone[:RATE] for at, tone in enumerate(SINE)},
    **{f"beep {at}": np.pad(tone[: RATE // 2], RATE) + noise(40_000) / 1000 for at, tone in enumerate(SINE)},
}


@pytest.mark.parametrize("name", NO_SPEECH)
def test_what_is_not_speech_gives_nothing(name):
    assert [len(found) for found in analyse(NO_SPEECH[name] / 10)] == [0, 0]


def test_a_blow_into_the_microphone_is_no_phrase(data, clean):
    assert per_phrase(*analyse(Audio.from_file(data / "audio/blow_in_pause.flac"))) == per_phrase(*analyse(clean))


def test_whisper_is_speech(data):
    phrases, nuclei = analyse(Audio.from_file(data / "audio/whispered.flac"))
    assert len(phrases) == pytest.approx(len(SYLLABLES), abs=1)
    assert len(nuclei) == pytest.approx(sum(SYLLABLES), abs=3)


def test_a_model_of_the_first_release_finds_what_it_found(data, heard):
    model = str(data / "format1/study/models/nuclei.model")
    phrases = find_phrases(heard, model=model)
    nuclei = find_nuclei(heard, phrases, model=model).times
    assert per_phrase([phrase[:2] for phrase in phrases.items], nuclei) == [3, 1, 5, 1, 7]


def test_a_peak_has_as_many_nuclei_as_it_holds_syllables(heard, monkeypatch):
    vowel, syllables = np.zeros((2, len(bands.recording_bands(heard))))
    for first, shares in (100, [0.9, 1.2]), (200, [0.2, 0]), (300, [0.85, 0]), (400, [0.7, 0.6]):
        vowel[first : first + 10], syllables[[first + 2, first + 8]] = 0.7, shares
    probabilities = vowel_network.Probabilities(vowel, np.ones_like(vowel), syllables)
    monkeypatch.setattr(nuclei_network, "frame_probabilities", lambda *_: probabilities)
    found = find_nuclei(heard, tier((0, 7, "1"))).times
    assert np.floor(found).tolist() == [1, 1, 3, 4]
    assert found[1] - found[0] == pytest.approx(0.06)


def test_nuclei_follow_corrected_phrases(clean):
    corrected = IntervalTier("phrases", [Interval(0, 2, " "), Interval(2, 4, "anything"), Interval(4, 7.7, "")])
    expected = [time for time in analyse(clean)[1] if 2 < time < 4]
    assert find_nuclei(Audio.from_samples(clean), corrected).times == expected != []


def tier(*intervals):
    return IntervalTier("any", [Interval(*interval) for interval in intervals])


def edges(samples, noises=None, turns=None, **options):
    return np.array(
        [phrase[:2] for phrase in find_phrases(Audio.from_samples(samples), noises, turns, **options).items]
    )


def test_a_change_of_voice_splits_a_phrase(clean):
    plain = edges(clean)
    found = edges(clean, turns=tier((0.4, 3, "S1"), (3, 7.1, "S2")))
    assert found.ravel() == pytest.approx(sorted([*plain.ravel(), 3, 3]), abs=0.02)
    assert found[2, 1] == found[3, 0] == 3


def test_only_phrases_of_one_voice_are_joined(clean):
    plain = edges(clean)
    found = edges(clean, turns=tier((0.4, 1.2, "S1"), (1.3, 3.8, "s1 "), (4.1, 7.1, "S2")), min_pause=5)
    assert found == pytest.approx(np.array([[plain[0, 0], plain[2, 1]], [plain[3, 0], plain[4, 1]]]))


@pytest.mark.parametrize(
    "turns",
    [
        [(0, 3.6, "S1"), (3.6, 7.7, "S2")],
        [(0.6, 2.42, "S1"), (2.42, 6.5, "S2")],
        [(0.6, 1.0, "S1"), (1.0, 6.0, " "), (6.0, 6.5, "S2")],
        [(0, 7.7, "")],
        [(-5, -3, "S1"), (-3, 9, "S2"), (9, 12, "S1")],
    ],
)
def test_sloppy_and_blank_turns_lose_no_speech_and_leave_no_slivers(clean, turns):
    assert edges(clean, turns=tier(*turns)) == pytest.approx(edges(clean))


def test_a_noise_is_cut_out_and_never_bridged(clean):
    plain = edges(clean)
    found = edges(clean, noises=tier((1.2, 1.9, "cough"), (1.9, 3, ""), (3, 3.1, "laugh")), min_pause=5)
    assert found.ravel() == pytest.approx([*plain[0], plain[2, 0], 3, 3.1, plain[4, 1]], abs=0.03)


@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 7721), unique=True, max_size=12).map(sorted), min_size=2, max_size=2))
def test_phrases_are_in_order_and_clear_of_any_noises(heard, cuts):
    noises, turns = (
        tier(*((a / 1000, b / 1000, labels[at % 3]) for at, (a, b) in enumerate(pairwise(times))))
        for times, labels in zip(cuts, (["", "", "laugh"], ["S1", "S2", ""]), strict=True)
    )
    phrases = find_phrases(heard, noises, turns).items
    assert all(phrase.lasts(0.04) for phrase in phrases)
    assert all(left.end <= right.start for left, right in pairwise(phrases))
    assert all(phrase.overlap(noise) <= 0 for phrase in phrases for noise in noises.labelled)


def test_a_short_reply_is_judged_by_its_own_voice(clean):
    samples = np.concatenate(
        [clean / 50, clean[round(2.2 * RATE) : round(3.1 * RATE)], np.zeros(RATE // 2), clean / 50]
    )
    turns = tier((0, 7.5, "S2"), (7.7, 8.7, "S1"), (9, 17, "S2"))
    assert len(edges(samples, turns=turns, below_speech_db=45)) == 11
    assert edges(samples, turns=turns, below_speech_db=20) == pytest.approx(np.array([[7.83, 8.62]]), abs=0.05)


@pytest.mark.parametrize("change", CHANGES)
def test_a_loud_sound_or_a_fade_costs_no_syllables(clean, change):
    speech = np.tile(clean, 2)
    (syllables, units), (expected, expected_units) = counts(CHANGES[change](speech)), counts(speech)
    assert syllables == pytest.approx(expected, abs=2)  # one reduced vowel is at the threshold, and is said twice
    assert units == pytest.approx(expected_units, rel=0.1)


def test_a_chime_is_not_the_loudest_voice(clean):
    phrases, _ = analyse(np.concatenate([clean, 30 * chime()]), below_speech_db=20)
    assert phrases[:5] == pytest.approx(analyse(clean)[0], abs=0.03)


def test_each_filled_pause_has_one_nucleus(heard):
    phrases = find_phrases(heard)
    plain = np.array(find_nuclei(heard, phrases).times)
    bare = (plain[-2] + 0.03, plain[-1] - 0.03)
    fillers = tier((0.4, 1.2, "fp"), (1.9, 2.1, "fp"), (*bare, "fp"))
    found = find_nuclei(heard, phrases, fillers).times
    assert per_phrase([filler[:2] for filler in fillers.items], found) == [1, 0, 1]  # the second is in no phrase
    assert len(found) == len(plain) - 2 + 1


def test_only_the_turns_are_heard(clean):
    audio = Audio.from_samples(clean, turns=[Interval(2.1, 3.9), Interval(5, 7.5)])
    assert per_phrase(*analyse(audio)) == pytest.approx(per_phrase(*analyse(clean))[2::2], abs=1)


def test_blocks_leave_no_seams(clean, monkeypatch):
    whole = vowel_network.frame_probabilities(Audio.from_samples(clean), "nuclei")
    monkeypatch.setattr(bands, "_BLOCK", 37)
    monkeypatch.setattr(vowel_network, "_BLOCK", 53)
    assert np.allclose(vowel_network.frame_probabilities(Audio.from_samples(clean), "nuclei"), whole, atol=1e-4)


def test_band_power_is_librosas_mel_spectrogram(clean):
    import librosa

    options = {"n_mels": 40, "fmin": 60, "fmax": 7600, "htk": True, "norm": None, "center": False}
    window = np.hanning(402)[1:-1]
    expected = librosa.feature.melspectrogram(
        y=np.pad(clean, 176), sr=RATE, n_fft=512, hop_length=160, win_length=400, window=window, **options
    )
    # The lowest bands also feel the removal of each frame's mean.
    assert np.allclose(bands.band_power(clean)[1:-1, 4:] * 512, expected.T[1:-1, 4:], rtol=0.05)
