import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

import phonoflu
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.networks.heads import CLASSES
from phonoflu.stages.noises import LABELS, THRESHOLD, find_noises, noisy_frames
from phonoflu.stages.nuclei_network import find_nuclei
from phonoflu.stages.phrases_adaptive import find_phrases
from recipes.degrade import add_noise, drifting

pytestmark = pytest.mark.usefixtures("encoder")


@pytest.fixture(scope="module")
def read(data):
    return lambda name: Audio.from_file(data / "audio" / name)


def frames(*runs):
    """Frames x classes, from pairs of a class and its number of frames."""
    names, lengths = zip(*runs, strict=True)
    return np.eye(len(CLASSES["noises"]))[np.repeat([CLASSES["noises"].index(name) for name in names], lengths)]


@pytest.mark.parametrize(
    "name",
    [
        "clean.wav",
        "whispered.flac",
        "telephone_mulaw.wav",
        "quiet.flac",
        "steady_noise.flac",
        "digital_silence.flac",
        "short_50ms.flac",
        "short_400ms.flac",
    ],
)
def test_speech_and_steady_background_are_no_noises(read, name):
    assert not find_noises(read(name)).items


@pytest.mark.parametrize(("name", "leeway"), [("piano_then_speech", 0), ("blow_in_pause", 0), ("whispered", 1)])
def test_the_counts_are_those_of_the_clean_recording(data, name, leeway):
    (row,) = phonoflu.analyze(data / f"audio/{name}.flac", jobs=0).rows
    assert row["status"] == "ok"
    assert row["n_syllables"] == pytest.approx(18, abs=2 * leeway)
    assert row["n_silent_pauses"] == pytest.approx(4, abs=leeway)


def test_a_piano_alone_is_music_and_no_speech(read, data):
    assert {noise.label for noise in find_noises(read("piano_only.flac")).items} == {"music"}
    assert phonoflu.analyze(data / "audio/piano_only.flac", jobs=0).rows[0]["status"] == "no_speech"


def test_speech_over_music_stays_speech(read):
    clean = read("clean.wav")
    noises = find_noises(Audio.from_samples(add_noise(clean.samples, read("piano_only.flac").samples, 6))).items
    nuclei = find_nuclei(clean, find_phrases(clean)).times
    assert not [time for time in nuclei for noise in noises if noise.start < time < noise.end]


def test_a_fading_voice_is_no_noise(read):
    fading = drifting(np.tile(read("clean.wav").samples, 3), 30, np.random.default_rng(0))
    assert not find_noises(Audio.from_samples(fading)).items


def test_a_buzzer_is_marked_where_it_sounds_after_digital_silence(read):
    speech = read("clean.wav").samples
    buzzer = speech.std() * signal.square(2 * np.pi * 440 * np.arange(RATE) / RATE)
    (noise,) = find_noises(Audio.from_samples(np.concatenate([speech, np.zeros(3 * RATE), buzzer, speech]))).items
    assert (noise.start - len(speech) / RATE, noise.duration) == pytest.approx((3, 1), abs=0.2)


def test_a_short_silence_is_bridged_but_a_short_word_is_not():
    def found(between):
        values = frames(("laugh", 20), (between, 8), ("laugh", 5), ("cough", 12))
        return [(first, end, label) for first, end, _, label in noisy_frames(values)]

    assert found("silence") == [(0, 45, "laugh")]
    assert found("speech") == [(0, 20, "laugh"), (28, 45, "cough")]


@given(st.lists(st.tuples(st.sampled_from(CLASSES["noises"]), st.integers(1, 30)), min_size=1, max_size=12))
def test_noises_are_apart_cover_every_long_one_and_hold_no_speech(runs):
    values = frames(*runs)
    marked = np.zeros(len(values), int)
    for first, end, confidence, _ in noisy_frames(values):
        marked[first:end] += confidence >= THRESHOLD
    assert marked.max() <= 1
    assert not marked[values[:, CLASSES["noises"].index("speech")] > 0].any()
    for (name, length), end in zip(runs, np.cumsum([length for _, length in runs]), strict=True):
        assert name not in LABELS or length < 7 or marked[end - length : end].all()


def test_real_laughs_and_coughs_that_were_never_trained_on(corpora):
    from benchmarks.common import corpus, samples_of
    from benchmarks.noises import added_by

    sounds = samples_of(corpus("vocal_sounds", kind="laughing")[::2] + corpus("vocal_sounds", kind="coughing")[::2])
    added, labels = added_by(sounds, samples_of(corpus("timit_sample")[::10]))
    assert added[:, 2].mean() < 0.2  # seconds of phrase; the model card gives the figure
    assert labels["laugh"] + labels["cough"] >= 9
