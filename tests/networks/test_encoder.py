"""The encoder against its publisher's implementation, and its independence of how a recording is framed."""

from dataclasses import replace

import numpy as np
import pytest

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.encoder import encoder_frames
from phonoflu.annotation.tiers import Interval
from phonoflu.networks import encoder
from phonoflu.networks.downloads import CACHE_VARIABLE, WEIGHTS
from phonoflu.networks.encoder import FRAME, WHISPER_TINY, Encoder
from phonoflu.networks.encoder_input import MEL_FLOOR, MEL_WINDOW, log_mel, speech_gain
from phonoflu.networks.runtime import open_session
from phonoflu.support.files import file_digest


@pytest.fixture(scope="module")
def speech(data):
    return Audio.from_file(data / "audio" / "clean.wav").samples


def last_layer(audio):
    return np.concatenate([block.layers[-1] for block in encoder_frames(audio)])


def likeness(frames, others):
    """The mean of the channels' correlations."""
    a, b = ((x - x.mean(axis=0)) / x.std(axis=0) for x in (frames, others))
    return (a * b).mean()


def test_the_spectrogram_is_the_publishers(speech):
    transformers = pytest.importorskip("transformers")
    theirs = transformers.WhisperFeatureExtractor()(speech, sampling_rate=RATE).input_features[0]
    ours = log_mel(np.pad(speech, MEL_WINDOW // 2, "reflect"))[:, :700]
    floor = max(theirs.min(), np.log10(MEL_FLOOR) / 4 + 1)
    np.testing.assert_allclose(np.maximum(ours, floor), np.maximum(theirs[:, :700], floor), atol=1e-3)


def test_the_graph_computes_what_the_publishers_implementation_does(speech):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from transformers.models.whisper.modeling_whisper import WhisperEncoder

    weights = WHISPER_TINY.checkpoint.arrays(prefix="model.encoder.")
    spectrogram = log_mel(speech * speech_gain([speech]))[None, :, :700]
    config = transformers.WhisperConfig(
        d_model=384, encoder_layers=4, encoder_attention_heads=6, encoder_ffn_dim=1536, max_source_positions=350
    )
    reference = WhisperEncoder(config).eval()
    shortened = weights | {"embed_positions.weight": weights["embed_positions.weight"][:350]}
    reference.load_state_dict({name: torch.tensor(array) for name, array in shortened.items()})
    reference.layer_norm = torch.nn.Identity()
    with torch.no_grad():
        theirs = [
            x[0].numpy() for x in reference(torch.tensor(spectrogram), output_hidden_states=True).hidden_states[1:]
        ]

    exact = open_session(WHISPER_TINY.build(int8=False)).run(None, {"log_mel": spectrogram})
    shipped = open_session(WHISPER_TINY.prepare()).run(None, {"log_mel": spectrogram})
    for wanted, in_float, in_int8 in zip(theirs, exact, shipped, strict=True):
        np.testing.assert_allclose(in_float[0], wanted, atol=5e-3, rtol=1e-3)
        assert likeness(in_int8[0], wanted) > 0.98


def test_an_encoder_of_another_size_is_loaded_beside_the_first(speech, tmp_path, monkeypatch):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from safetensors.torch import save_file
    from transformers.models.whisper.modeling_whisper import WhisperEncoder

    torch.manual_seed(0)
    sizes = {"d_model": 32, "encoder_layers": 3, "encoder_attention_heads": 2, "encoder_ffn_dim": 64, "init_std": 0.1}
    reference = WhisperEncoder(transformers.WhisperConfig(**sizes)).eval()
    save_file({f"model.encoder.{k}": v for k, v in reference.state_dict().items()}, weights := tmp_path / WEIGHTS)
    checkpoint = replace(WHISPER_TINY.checkpoint, repository="made/up", sha256=file_digest(weights))
    other = Encoder(checkpoint, width=32, heads=2, layers=3, calm_layers=3)
    last_layer(Audio.from_samples(speech))
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))

    (block,) = other.frames(speech, folder=str(tmp_path))
    assert [layer.shape[1] for layer in block.layers] == [32] * 3
    spectrogram, reference.layer_norm = log_mel(np.resize(speech, 30 * RATE + 240))[None], torch.nn.Identity()
    theirs = reference(torch.tensor(spectrogram)).last_hidden_state.detach()
    ours = open_session(other.build(str(tmp_path), int8=False)).run(None, {"log_mel": spectrogram})[-1]
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.parametrize("change", [lambda x: x / 300, lambda x: x + 0.2, lambda x: np.pad(x, (50_123, 7_777))])
def test_gain_offset_and_padding_leave_the_frames_alone(speech, change):
    assert likeness(last_layer(Audio.from_samples(change(speech))), last_layer(Audio.from_samples(speech))) > 0.98


def test_a_click_does_not_move_the_level(data):
    quiet, clicked = (
        Audio.from_file(data / "audio" / f"{name}.flac").samples for name in ("quiet", "quiet_with_click")
    )
    assert speech_gain([clicked]) == pytest.approx(speech_gain([quiet]), rel=0.03)


def test_a_long_noisy_pause_hardly_moves_the_level(speech):
    pause = np.random.default_rng(0).normal(0, speech.std() / 300, 4 * len(speech))
    assert speech_gain([np.append(speech, pause)]) == pytest.approx(speech_gain([speech]), rel=0.2)


@pytest.mark.parametrize("frames", [1, 700, 701, 1121])
def test_blocks_cover_the_recording_once(speech, frames):
    audio = Audio.from_samples(np.resize(speech[RATE // 2 : -RATE], frames * 320))
    times = np.concatenate([block.times for block in encoder_frames(audio)])
    np.testing.assert_allclose(times, (np.arange(frames) + 0.5) * FRAME, atol=1e-3)


def test_there_is_no_jump_where_windows_meet():
    """On a steady sound, frames differ only by their place in the window."""
    hum = np.tile(np.random.default_rng(0).normal(0, 0.1, 160), 2000)
    steps = np.linalg.norm(np.diff(last_layer(Audio.from_samples(hum)), axis=0), axis=1)
    meeting = steps[encoder.WINDOW - encoder.OVERLAP - 5 : encoder.WINDOW + 5]
    assert meeting.max() < 1.2 * steps[50:400].max()


def test_only_the_turns_are_encoded(speech):
    blocks = list(encoder_frames(Audio.from_samples(speech, turns=[Interval(0.5, 2), Interval(5, 6)])))
    spans = [(block.start, block.times[-1] + FRAME / 2) for block in blocks]
    np.testing.assert_allclose(spans, [(0.5, 2), (5, 6)], atol=FRAME)
    assert not any(block.continues for block in blocks)
