import numpy as np
import pytest

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.bands import BANDS
from phonoflu.acoustics.sequences import summits
from phonoflu.acoustics.vowel_network import REACH, log_odds
from recipes.nuclei.alignment import PHONES, VOWELS, align_phones, count_syllables
from recipes.nuclei.scenes import SCENE_FRAMES, Source, make_scenes
from recipes.nuclei.sources import Utterance
from recipes.nuclei.targets import SPEECH, VOWEL, Piece, aligned_piece, one_syllable


@pytest.fixture(scope="module")
def sentence(data):
    """The last phrase of clean.wav, with half a second of silence on either side."""
    return Audio.from_file(data / "audio/clean.wav").samples[round(4.72 * RATE) : round(7.6 * RATE)]


def test_alignment_gives_a_target_for_each_syllable(sentence):
    pytest.importorskip("pocketsphinx")
    text = "FINDING THE RIGHT WORD QUICKLY"
    phones = align_phones(sentence, text)
    assert sum(PHONES[phone] in VOWELS for phone in phones[:, 0]) == count_syllables(text) == 7
    targets = aligned_piece(Utterance(sentence, phones, "")).targets
    assert len(list(summits(targets[:, VOWEL], 0.9, 0.3, 0.5))) == 7
    assert np.flatnonzero(targets[:, SPEECH] == 1)[[0, -1]] == pytest.approx([50, 234], abs=6)
    assert align_phones(sentence, "NOSUCHWORDX") is count_syllables("NOSUCHWORDX") is None


def test_targets_stay_on_the_sound_at_any_speed():
    vowel = one_syllable(np.pad(np.sign(np.sin(np.arange(RATE // 2) / 20)), RATE // 2))
    for samples, targets in make_scenes([Source([vowel], 1, (0.7, 1.3))], [vowel], hours=0.02):
        level, is_vowel = samples.reshape(SCENE_FRAMES, -1).std(axis=1), targets[:, VOWEL] > 0.5
        assert np.median(level[is_vowel]) > 2 * np.median(level[targets[:, VOWEL] == 0])


def test_the_network_learns_and_numpy_repeats_its_arithmetic():
    torch = pytest.importorskip("torch")
    from recipes.nuclei.network import fit

    rng = np.random.default_rng(0)
    on = np.repeat(rng.random(200) < 0.5, 10)
    features = (0.5 + 0.2 * on[:, None] + rng.normal(0, 0.1, (len(on), BANDS))).astype(np.float32)
    network = fit([Piece(features, np.column_stack([on, ~on, on]))], lambda features: features, steps=60)
    with torch.no_grad():
        expected = network(torch.from_numpy(features)[None])[0, REACH:-REACH, :2].numpy()
    found = log_odds(features, network.arrays())
    assert np.allclose(found, expected, atol=1e-3)
    assert np.mean((found[:, VOWEL] > found[:, SPEECH]) == on[REACH:-REACH]) > 0.85
