import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from phonoflu.acoustics.audio import Audio
from phonoflu.networks.downloads import CACHE_VARIABLE, WEIGHTS
from phonoflu.networks.recogniser import Recogniser, load, memory, prepare
from phonoflu.networks.recogniser_files import CONFIG, DESCRIPTIONS, GENERATION, TOKENIZER, identity
from phonoflu.support.errors import UnavailableError

WAY_OUT = r"huggingface\.co/.*words\.model=FOLDER"


@pytest.fixture(scope="module")
def samples(data):
    return Audio.from_file(data / "audio" / "clean.wav").samples


@pytest.fixture
def folder(recogniser, tmp_path):
    """The user's copy of the model."""
    for name in DESCRIPTIONS:
        shutil.copyfile(recogniser.folder / name, tmp_path / name)
    shutil.copyfile(recogniser.folder / WEIGHTS, tmp_path / WEIGHTS)
    return tmp_path


def test_a_sharded_model_with_128_bands_gives_what_transformers_gives(recogniser, samples, tmp_path, monkeypatch):
    torch, _ = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration

    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 256}
    sizes = {f"{part}_{name}": size for part in ("encoder", "decoder") for name, size in sizes.items()}
    config = WhisperConfig(d_model=128, num_mel_bins=128, init_std=0.06, attn_implementation="eager", **sizes)
    theirs = WhisperForConditionalGeneration(config).eval()
    for name, values in theirs.named_parameters():
        if values.ndim == 1:  # they all start as 0 or 1
            torch.nn.init.normal_(values, name.endswith("weight"), 0.1)
    theirs.bfloat16().save_pretrained(tmp_path, max_shard_size="1MB")
    (tmp_path / GENERATION).write_text('{"alignment_heads": [[1, 0]]}')
    shutil.copyfile(recogniser.folder / TOKENIZER, tmp_path / TOKENIZER)
    assert len(list(tmp_path.glob("model-*"))) > 1

    ours = Recogniser(str(tmp_path))
    samples = samples + np.random.default_rng(0).normal(0, 0.01, len(samples)).astype(np.float32)
    samples = np.resize(samples, 480_000)  # without silence, for which the two take different floors
    text = (*ours.opening("en"), *ours.tokens(" I think the"))
    logits, attention = ours.hear(samples).after([text])
    features = WhisperFeatureExtractor(128)(samples, sampling_rate=16_000, return_tensors="pt").input_features
    with torch.no_grad():
        true = theirs.float()(features, decoder_input_ids=torch.tensor([text]), output_attentions=True)
    assert np.corrcoef(logits[0], true.logits[0, -1])[0, 1] > 0.998
    assert np.corrcoef(attention[0, 0], true.cross_attentions[1][0, 0, -1])[0, 1] > 0.99


def test_texts_get_the_same_logits_whatever_was_read_before_or_beside_them(recogniser, samples):
    whole, rng = recogniser.hear(samples), np.random.default_rng(0)
    hearing, texts = whole.only(np.arange(400)), [recogniser.opening("en")]
    for _ in range(25):
        parents = [texts[at] for at in rng.integers(len(texts), size=3)]
        texts = [
            (*text[: len(text) - rng.integers(2)], *rng.integers(300, 303, rng.integers(1, 4))) for text in parents
        ]
        together = hearing.after(texts)[0]
        alone = whole.only(np.arange(400)).after(texts[:1])[0]
        assert np.corrcoef(together[0], alone[0])[0, 1] > 0.995


def test_once_downloaded_it_needs_neither_the_network_nor_torch(recogniser, data):
    script = """import pathlib, sys
def refuse(event, _):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
sys.addaudithook(refuse)
from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.recognition import recognise
audio = Audio.from_file(pathlib.Path(sys.argv[1]))
print(recognise(audio, audio.turns, model="openai/whisper-tiny")[-1].text, *{"onnx", "torch"} & set(sys.modules))"""
    run = subprocess.run([sys.executable, "-c", script, data / "audio" / "clean.wav"], capture_output=True, text=True)
    assert run.stdout.split() == ["quickly"], run.stderr


def test_a_folder_does_as_well_as_the_hub_and_its_code_is_not_run(recogniser, folder, samples, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(folder / "cache"))
    config = json.loads((folder / CONFIG).read_text()) | {"auto_map": {"AutoConfig": "own.Config"}}
    (folder / CONFIG).write_text(json.dumps(config))
    (folder / "own.py").write_text("raise SystemExit")
    logits = [each.hear(samples).after([each.opening("en")])[0] for each in (recogniser, Recogniser(str(folder)))]
    np.testing.assert_array_equal(*logits)


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        (WEIGHTS, None, "lacks model.safetensors"),
        (WEIGHTS, b"half a download", "is damaged"),
        (TOKENIZER, b"{}", "is damaged"),
        (CONFIG, b'{"model_type": "bert"}', "is no Whisper"),
    ],
)
def test_a_faulty_folder_is_named_with_the_way_out(folder, name, content, problem):
    before = identity(str(folder))
    (folder / name).write_bytes(content) if content else (folder / name).unlink()
    with pytest.raises(UnavailableError, match=f"{problem}.*{WAY_OUT}"):
        prepare(str(folder))
    assert identity(str(folder)) != before


def test_a_missing_shard_is_named(folder):
    (folder / WEIGHTS).rename(folder / "model-00002-of-00002.safetensors")
    with pytest.raises(UnavailableError, match="lacks model-00001-of-00002"):
        prepare(str(folder))


def test_without_the_hub_or_the_folder_the_message_says_how_to_get_the_model(monkeypatch, tmp_path):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    with pytest.raises(UnavailableError, match=r"could not be downloaded.*whisper-small/tree/973afd24.*words\.model"):
        prepare()
    with pytest.raises(UnavailableError, match=r"openai/whisper-large-v3/tree/main"):
        prepare("large-v3")
    with pytest.raises(UnavailableError, match=f"neither a folder nor.*{WAY_OUT}"):
        load(str(tmp_path / "absent"))


def test_a_language_that_the_model_lacks_is_refused(recogniser):
    assert len(recogniser.languages) == 99
    with pytest.raises(UnavailableError, match="lacks the language 'yue'"):
        recogniser.opening("yue")


def test_a_larger_model_asks_for_more_memory(folder):
    small = memory(str(folder))
    config = json.loads((folder / CONFIG).read_text()) | {"d_model": 1280, "encoder_layers": 32, "decoder_layers": 32}
    (folder / CONFIG).write_text(json.dumps(config))
    assert small < 1e9 < 3e9 < memory(str(folder))
