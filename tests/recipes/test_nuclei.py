import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.bands import BANDS
from phonoflu.acoustics.sequences import summits
from phonoflu.acoustics.vowel_network import layers_of
from phonoflu.networks.convolutions import run
from recipes.nuclei.alignment import PHONES, VOWELS, align_phones, count_syllables
from recipes.nuclei.scenes import SCENE_FRAMES, Extras, Speech, make_scenes
from recipes.nuclei.sources import Utterance, spoken_words
from recipes.nuclei.targets import SPEECH, SYLLABLES, UNKNOWN, VOWEL, Piece, aligned_piece, one_syllable, retimed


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
    assert targets[:, SYLLABLES].sum() == pytest.approx(7, abs=0.01)
    assert np.flatnonzero(targets[:, SPEECH] == 1)[[0, -1]] == pytest.approx([50, 234], abs=6)
    assert align_phones(sentence, "NOSUCHWORDX") is count_syllables("NOSUCHWORDX") is None


@pytest.mark.parametrize(
    ("verbatim", "words"),
    [
        ("{breath} I'm +gonna uh call ThinkEngine. [click]", "i'm gonna uh call think engine"),
        ("((tess)) please hold", ""),
        ("call the Op- Operator", ""),
        ("[background talking/] Operator [/background talking]", ""),
    ],
)
def test_only_sure_transcripts_are_aligned(verbatim, words):
    assert spoken_words(verbatim) == words


@given(st.lists(st.sampled_from([0, 0.2, 0.5]), min_size=1, max_size=60), st.integers(1, 90))
def test_another_tempo_has_as_many_syllables(syllables, frames):
    targets = np.tile(np.array(syllables)[:, None], 4)
    assert retimed(targets, frames)[:, SYLLABLES].sum() == pytest.approx(sum(syllables))
    assert (retimed(np.full_like(targets, UNKNOWN), frames) == UNKNOWN).all()


def test_targets_stay_on_the_sound_at_any_speed():
    vowel = one_syllable(np.pad(np.sign(np.sin(np.arange(RATE // 2) / 20)), RATE // 2))
    hiss = [np.random.default_rng(0).standard_normal(RATE // 2)]
    for samples, targets in make_scenes([Speech([vowel], 1, (0.7, 1.3))], Extras([vowel], hiss, hiss), hours=0.02):
        level, is_vowel = samples.reshape(SCENE_FRAMES, -1).std(axis=1), targets[:, VOWEL] > 0.5
        assert np.median(level[is_vowel]) > 2 * np.quantile(level[targets[:, VOWEL] == 0], 0.2)


def test_the_network_learns_and_numpy_repeats_its_arithmetic():
    torch = pytest.importorskip("torch")
    from recipes.nuclei.network import Examples, fit

    rng = np.random.default_rng(0)
    on = np.repeat(rng.random(200) < 0.5, 10)
    features = (0.5 + 0.2 * on[:, None] + rng.normal(0, 0.1, (len(on), BANDS))).astype(np.float32)
    scene = Piece(features, np.column_stack([on, ~on, on / 10, on]))
    network = fit(Examples.of([scene], lambda features: features), steps=60)
    with torch.no_grad():
        expected = network(torch.from_numpy(features)[None])[0, :, :3].numpy()
    found = run(layers_of(network.as_model("noise")), features)
    assert np.allclose(found, expected, atol=1e-3)
    assert np.mean((found[:, VOWEL] > found[:, SPEECH]) == on) > 0.85
