"""Packet times, headers that are wrong, and damage."""

import random
import struct

import numpy as np
import parselmouth
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

import phonoflu
from phonoflu.corpus import decoding
from phonoflu.corpus.playable import praat_opens, write_playable_copy
from phonoflu.corpus.timeline import MIN_GAP, Piece, with_gaps
from phonoflu.support.errors import InputError
from tests.corpus.containers import RATE, clean_speech, decode, encode

END = 7.7211875


@pytest.fixture(scope="module")
def speech(data):
    return clean_speech(data)


def delay(path, speech, start, end):
    """How much later than in the clean recording a stretch of it lies."""
    samples, rate, _ = decode(path)
    stretch = speech[round(start * RATE) : round(end * RATE)]
    return correlate(soxr.resample(samples, rate, RATE), stretch, "valid").argmax() / RATE - start


def test_a_call_that_sends_no_silence_keeps_its_pauses_and_times(data, speech, tmp_path):
    call = data / "faults/call_with_gaps.webm"
    ours, clean = phonoflu.analyze([call, data / "audio/clean.wav"], tmp_path, stages=["nuclei"], jobs=0).rows
    assert ours["n_silent_pauses"] == clean["n_silent_pauses"]
    assert ours["n_syllables"] == pytest.approx(clean["n_syllables"], abs=1)
    assert ours["total_time_s"] == pytest.approx(clean["total_time_s"], abs=0.03)
    assert "no sound for 1.6 s" in ours["message"]
    for path in call, tmp_path / "call_with_gaps.wav":
        assert [delay(path, speech, at, at + 1) for at in (0.3, 2.4, 5.3)] == pytest.approx([0] * 3, abs=0.007)


@pytest.mark.parametrize(("name", "codec"), [("a.webm", "libopus"), ("a.mp4", "aac"), ("a.mkv", "aac")])
def test_gaps_are_kept_in_any_container(speech, tmp_path, name, codec):
    path = encode(tmp_path / name, [speech], codec, retime=lambda time: time + 2 * (time > 4.8))
    assert delay(path, speech, 5.4, 7) - delay(path, speech, 0.3, 2) == pytest.approx(2, abs=0.01)


def test_times_that_jitter_or_drift_put_no_silence_into_speech(speech, tmp_path):
    chance, plain = random.Random(0), decode(encode(tmp_path / "a.webm", [speech], "libopus"))[0]
    bursts, jitter, drift = (
        lambda t: -(-t // 0.12) * 0.12 - 0.12 * (t > 0),
        lambda t: t + chance.uniform(0, 0.019),
        lambda t: 1.02 * t,
    )
    for retime in bursts, jitter, drift:
        samples, _, notes = decode(encode(tmp_path / "b.webm", [speech], "libopus", retime=retime))
        assert np.array_equal(samples, plain)
        assert retime is drift or not notes


@pytest.mark.parametrize(("start", "video", "late"), [(1.5, True, 1.5), (1.5, False, 1.5), (5000, False, 0)])
def test_a_late_start_is_silence_but_a_piece_of_a_stream_starts_at_zero(speech, tmp_path, start, video, late):
    path = encode(tmp_path / "a.mkv", [speech], "libopus", retime=lambda time: time + start, video=video)
    assert delay(path, speech, 0.3, 2) == pytest.approx(late, abs=0.01)
    assert "shorter" not in decode(path)[2]


@pytest.mark.parametrize(("name", "codec", "jump"), [("a.webm", "libopus", 7200), ("a.ts", "aac", 100)])
def test_a_jump_of_the_clock_is_no_pause(speech, tmp_path, name, codec, jump):
    samples, rate, notes = decode(encode(tmp_path / name, [speech], codec, retime=lambda t: t + jump * (t > 4.8)))
    assert len(samples) / rate == pytest.approx(END, abs=0.15)
    assert notes.startswith("The file's clock jumps after 4.")


def test_a_gap_past_the_limit_is_refused_before_it_is_filled(speech, tmp_path, monkeypatch):
    path = encode(tmp_path / "a.webm", [speech], "libopus", retime=lambda time: time + 3000 * (time > 1), live="1")
    monkeypatch.setattr(decoding, "MAX_HOURS", 0.5)
    with decoding.stream_file(path) as stream:
        next(stream.blocks)
        with pytest.raises(InputError, match="longer than the limit"):
            next(stream.blocks)


def test_joined_streams_are_analysed_whole(speech, tmp_path):
    one = encode(tmp_path / "a.opus", [speech], "libopus").read_bytes()
    (tmp_path / "b.opus").write_bytes(one + encode(tmp_path / "a.opus", [speech], "libopus").read_bytes())
    samples, rate, _ = decode(tmp_path / "b.opus")
    assert len(samples) / rate == pytest.approx(2 * END, abs=0.05)


@given(st.lists(st.sampled_from([0.1, 0.4, 30, -5]), max_size=6), st.sampled_from([0, 0.01, 0.08]), st.randoms())
def test_gaps_are_found_amid_jitter_and_resets(steps, jitter, chance):
    pieces, time = [], 0.0
    for step in [0, *steps]:
        time += step
        for at in range(40):
            pieces.append(Piece(time + chance.uniform(0, jitter) * (at % 8 > 0), 0.02, len(pieces)))
            time += 0.02
    gaps, order = zip(*with_gaps(pieces, 0), strict=True)
    assert order == tuple(range(len(pieces)))
    for number, step in enumerate([0, *steps]):  # a late packet just before a gap may take a part of it
        assert sum(gaps[max(40 * number - 8, 0) : 40 * number + 1]) == pytest.approx(max(step, 0), abs=2 * MIN_GAP)
        assert not any(gaps[40 * number + 9 : 40 * number + 32])


def restate(path, size):
    """As a recorder leaves it that last wrote its header after `size` bytes."""
    content = bytearray(path.read_bytes())
    if content.startswith(b"RF64"):
        struct.pack_into("<QQ", content, 20, size + 72, size)
    else:
        layout, at = (
            "<I" if content.startswith(b"RIFF") else ">I",
            max(content.find(n, 0, 200) for n in (b"data", b"SSND")),
        )
        struct.pack_into(layout, content, 4, at + size)
        struct.pack_into(layout, content, at + 4, size)
    path.write_bytes(content)


@pytest.mark.parametrize("size", [0, 48_000])
@pytest.mark.parametrize(
    "form",
    [
        ("WAV", "PCM_16", "FILE"),
        ("WAV", "PCM_U8", "FILE"),
        ("WAV", "PCM_24", "BIG"),
        ("RF64", "FLOAT", "FILE"),
        ("AIFF", "PCM_16", "FILE"),
    ],
)
def test_sound_beyond_the_stated_size_is_analysed_and_shown(speech, tmp_path, form, size):
    path = tmp_path / "a.wav"
    soundfile.write(path, speech, RATE, form[1], form[2], form[0])
    whole = decode(path)[0]
    restate(path, size)
    samples, _, notes = decode(path)
    assert np.array_equal(samples[: len(whole)], whole)
    assert notes == "The file holds more than its header says. All 7.7 s were analysed."
    assert not praat_opens(path)
    write_playable_copy(path, tmp_path / "copy.wav")
    assert parselmouth.Sound(str(tmp_path / "copy.wav")).duration == pytest.approx(END, abs=0.001)


@pytest.mark.parametrize(
    "tail", [b"iXML\0\4\0\0" + b"x" * 1024, b"\0cue \0\4\0\0" + b"x" * 1024, b"ID3" + b"x" * 999, b"\0" * 9999, b"xyz"]
)
def test_tags_and_unused_space_after_the_sound_are_not_sound(data, tmp_path, tail):
    (tmp_path / "a.wav").write_bytes((data / "audio/clean.wav").read_bytes() + tail)
    samples, _, notes = decode(tmp_path / "a.wav")
    assert (len(samples) / RATE, notes, praat_opens(tmp_path / "a.wav")) == (END, "", True)


@pytest.mark.parametrize(
    ("name", "codec", "options", "said"),
    [
        ("a.mp3", "libmp3lame", {}, "shorter than its header says"),
        ("a.mp3", "libmp3lame", {"write_xing": "0"}, "last frame is incomplete"),
        ("a.webm", "libopus", {}, "shorter than its header says"),
        ("a.flac", "flac", {}, "shorter than its header says"),
        ("a.aiff", "pcm_s16be", {}, "shorter than its header says"),
    ],
)
def test_a_file_that_is_cut_off_says_so(speech, tmp_path, name, codec, options, said):
    path = encode(tmp_path / name, [speech], codec, **options)
    assert not decode(path)[2]
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 7])
    samples, rate, notes = decode(path)
    assert said in notes
    assert 3 < len(samples) / rate < 4.5


def test_opus_gives_the_samples_of_the_reference_decoder(speech, tmp_path):
    soundfile.write(
        tmp_path / "a.opus", soxr.resample(speech, RATE, 48_000), 48_000, "OPUS", format="OGG", compression_level=0.97
    )
    assert decode(tmp_path / "a.opus")[0] == pytest.approx(soundfile.read(tmp_path / "a.opus")[0], abs=2e-3)


def test_damaged_headers_give_sound_or_a_clear_error(speech, tmp_path):
    chance, path, refused = random.Random(0), tmp_path / "a.mp3", 0
    forms = {
        "wav": "pcm_s16le",
        "aiff": "pcm_s16be",
        "webm": "libopus",
        "opus": "libopus",
        "m4a": "aac",
        "flac": "flac",
    }
    sources = [encode(tmp_path / f"b.{name}", [speech[5000:9000]], codec).read_bytes() for name, codec in forms.items()]
    for _ in range(300):
        content = bytearray(chance.choice(sources))
        for _ in range(3):
            content[chance.randrange(chance.choice([50, len(content)]))] = chance.choice(
                [0, 255, chance.randrange(256)]
            )
        path.write_bytes(content[: chance.choice([30, 60, None, None, None])])
        try:
            assert len(decode(path)[0])
            praat_opens(path)
        except InputError:
            refused += 1
    assert 30 < refused < 270
