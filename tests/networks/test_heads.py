import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonoflu.acoustics import encoder as adapter
from phonoflu.acoustics.audio import Audio
from phonoflu.networks.encoder import Encoder
from phonoflu.networks.heads import CLASSES, FEATURES, load_head, probabilities
from phonoflu.networks.model_file import ModelFile, load_model, save_model
from phonoflu.support.errors import UsageError

pytestmark = pytest.mark.usefixtures("encoder")


def random_frames(head):
    return (head["mean"] + head["scale"] * np.random.default_rng(0).normal(0, 2, (120, FEATURES))).astype("f")


@given(st.lists(st.integers(1, 119), unique=True, max_size=8))
def test_probabilities_depend_neither_on_how_the_frames_are_cut_nor_on_other_heads(cuts):
    heads = [load_head(kind, kind) for kind in CLASSES]
    frames = random_frames(heads[0])
    for head, together in zip(heads, probabilities(heads, np.split(frames, sorted(cuts))), strict=True):
        np.testing.assert_allclose(together, *probabilities([head], [frames]), atol=1e-4)


@pytest.mark.parametrize("kind", CLASSES)
def test_numpy_computes_what_was_trained(kind):
    torch = pytest.importorskip("torch")
    from phonoflu.training.fillers.network import log_odds

    head = load_head(kind, kind)
    frames = random_frames(head)
    theirs = log_odds({name: torch.tensor(array) for name, array in head.items()}, torch.tensor(frames)[None])
    (ours,) = probabilities([head], [frames])
    np.testing.assert_allclose(np.log(ours[:, 1:] / ours[:, :1]), theirs.mean(0)[0], atol=1e-2)


def test_a_head_for_another_encoder_or_with_other_classes_is_refused(tmp_path):
    shipped, path = load_model("fillers"), tmp_path / "odd.model"
    for about, arrays in ({"encoder": "other"}, shipped.arrays), (shipped.about, load_model("noises").arrays):
        save_model(ModelFile("fillers", about, arrays), path)
        with pytest.raises(UsageError, match="train fillers"):
            load_head(path, "fillers")


def test_expected_heads_share_one_pass_when_no_frames_are_kept(data, monkeypatch):
    passes, frames = [], Encoder.frames
    monkeypatch.setattr(adapter, "KEPT_SECONDS", 0)
    monkeypatch.setattr(Encoder, "frames", lambda *arguments: passes.append(1) or frames(*arguments))
    adapted = str(data / "format1/study/models/fillers.model")
    audio, alone = (Audio.from_file(data / "audio/clean.wav") for _ in range(2))
    adapter.expect_head(audio, adapted, "fillers")
    adapter.head_probabilities(audio, "noises", "noises")
    (shared,) = adapter.head_probabilities(audio, adapted, "fillers")
    assert len(passes) == 1
    np.testing.assert_array_equal(shared.values, adapter.head_probabilities(alone, adapted, "fillers")[0].values)
