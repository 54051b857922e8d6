import numpy as np
import parselmouth
import pytest

torch = pytest.importorskip("torch")

from phonoflu.acoustics.audio import RATE, Audio  # noqa: E402
from phonoflu.acoustics.bands import band_power  # noqa: E402
from phonoflu.acoustics.voice_network import KIND, local_peaks, network_input  # noqa: E402
from phonoflu.acoustics.voiceprints import cut_scraps, unit  # noqa: E402
from phonoflu.networks.model_file import ModelFile, save_model  # noqa: E402
from recipes.speakers.material import at_other_pitch, make_material, played_at  # noqa: E402
from recipes.speakers.network import fit  # noqa: E402
from recipes.speakers.sources import CORPORA, speakers_of  # noqa: E402


@pytest.fixture(scope="module")
def voices(data):
    return [Audio.from_file(data / f"reference/{name}_16k.flac").samples[: 5 * RATE] for name in ("female", "male")]


def test_a_fitted_network_gives_the_same_prints_without_pytorch(voices, tmp_path):
    def teacher(windows):
        return np.array([np.log(window.mean(axis=0)) for window in windows])

    network = fit(make_material([(0, voices[:1]), (1, voices[1:]), (2, voices)], teacher), steps=3)
    save_model(ModelFile(KIND, {}, network.arrays()), tmp_path / "own.model")
    power = band_power(np.tile(voices[0], 7))  # more than one block
    with torch.no_grad():
        features = torch.from_numpy(network_input(power, local_peaks(power)))[None]
        wanted = network(features, np.array([700, 175]))[0].numpy()
    for span, theirs in zip(([0, 2800], [2800, 3500]), wanted, strict=True):
        scraps = cut_scraps(power, np.array([span]), str(tmp_path / "own.model"))
        np.testing.assert_allclose(unit(scraps.prints.voice.sum(axis=0)), theirs, atol=2e-3)


def test_another_pitch_leaves_the_formants_where_a_faster_tape_moves_them(voices):
    def measured(samples):
        sound = parselmouth.Sound(samples, RATE)
        pitch, formants = sound.to_pitch(), sound.to_formant_burg(maximum_formant=5500)
        hertz = pitch.selected_array["frequency"]
        third = [formants.get_value_at_time(3, time) for time in pitch.xs()[hertz > 0]]
        return np.array([np.median(hertz[hertz > 0]), np.nanmedian(third)])

    before, factor = measured(voices[1]), 2 ** (2 / 12)
    np.testing.assert_allclose(measured(at_other_pitch(voices[1], 2)) / before, [factor, 1], atol=0.04)
    assert measured(played_at(voices[1], factor))[1] / before[1] > 1.06


def test_no_recording_is_in_two_parts_and_no_test_split_is_trained_on(manifests):
    for corpus in CORPORA:
        train, tune, test = (speakers_of(manifests, corpus, part) for part in ("train", "tune", "test"))
        assert len({*train, *tune, *test}) == len(train) + len(tune) + len(test)
        assert min(len(train), len(tune), len(test)) > 10
        used = [recording.columns for group in (train | tune).values() for recording in group]
        assert not any(columns.get("split") == "test" or columns.get("language") == "sr" for columns in used)
