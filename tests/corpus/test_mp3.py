"""Decoded in pieces, an MP3 has the samples that Praat gets from the whole file."""

import io
import random
import warnings
from contextlib import suppress

import av
import numpy as np
import parselmouth
import pytest

from phonoflu.corpus import mp3
from phonoflu.corpus.decoding import stream_file
from phonoflu.support.errors import InputError
from tests.corpus.containers import clean_speech

FRAMES = 330


@pytest.fixture(autouse=True)
def short_pieces(monkeypatch):
    monkeypatch.setattr(mp3, "PIECE", 105)


@pytest.fixture(scope="module")
def encoded(data):
    speech = np.resize(clean_speech(data), 1152 * FRAMES)

    def encode(rate=16_000, channels=1, bit_rate=None, silent=slice(0), **options):
        """Without a bit rate it is variable."""
        samples = np.stack([speech, speech[::-1]])[:channels, : FRAMES * mp3.frame_samples(rate)].copy()
        samples[:, silent] = 0
        layout, content = ("mono", "stereo")[channels - 1], io.BytesIO()
        with av.open(content, "w", format="mp3", options=options) as file:
            coding = {"b": str(bit_rate)} if bit_rate else {"flags": "+qscale", "global_quality": "700"}
            stream = file.add_stream("libmp3lame", rate, coding, layout=layout)
            frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout=layout)
            frame.sample_rate = rate
            file.mux([*stream.encode(frame), *stream.encode()])
        return content.getvalue()

    return encode


def tag(size):
    """An ID3 tag with a picture."""
    picture = random.Random(0).randbytes(size).replace(b"\xff", b"\xff\0")
    frame = b"APIC" + (len(picture) + 14).to_bytes(4) + b"\0\0\0image/jpeg\0\3\0" + picture
    return b"ID3\3\0\0" + bytes(len(frame) >> shift & 127 for shift in (21, 14, 7, 0)) + frame


def ours(path):
    with stream_file(path) as stream:
        return np.concatenate(list(stream.blocks), axis=1)


def praats(path):
    with warnings.catch_warnings(action="ignore"):
        return parselmouth.Sound(str(path)).values


@pytest.fixture
def is_as_in_praat(tmp_path):
    def compare(content):
        (path := tmp_path / "a.mp3").write_bytes(content)
        return np.array_equal(ours(path), praats(path))

    return compare


@pytest.mark.parametrize("xing", "01")
@pytest.mark.parametrize(
    ("rate", "channels", "bit_rate"),
    [
        *((48_000, 2, 32_000), (44_100, 2, None), (44_100, 1, 96_000), (32_000, 1, 320_000)),
        *(
            (24_000, 2, 8000),
            (22_050, 1, None),
            (16_000, 1, 32_000),
            (12_000, 1, None),
            (11_025, 2, None),
            (8000, 1, 16_000),
        ),
    ],
)
def test_every_version_and_bit_rate(encoded, is_as_in_praat, rate, channels, bit_rate, xing):
    assert is_as_in_praat(encoded(rate, channels, bit_rate, write_xing=xing, id3v2_version=str(3 * int(xing))))


@pytest.mark.parametrize("bit_rate", [None, 32_000])
@pytest.mark.parametrize("silent", [slice(None), slice(576 * 50, 576 * 250), slice(576 * 200, None)])
def test_digital_silence_where_pieces_meet(encoded, is_as_in_praat, bit_rate, silent):
    assert is_as_in_praat(encoded(24_000, 2, bit_rate, silent))


def test_tags_joined_files_and_missing_ends(encoded, is_as_in_praat):
    plain = encoded(bit_rate=32_000, id3v2_version="0")
    tagged, frame = tag(30_000) + plain, 144
    assert is_as_in_praat(tagged + b"TAG" + bytes(125))
    assert is_as_in_praat(tagged + b"TAG" + bytes(125) + tagged + plain)
    assert is_as_in_praat(tag(10) + bytes(range(200)) + plain + bytes(5000))
    assert is_as_in_praat(tag(10) + plain[5000:])
    assert is_as_in_praat(plain[:9000] + plain[20_000:] + plain[7000:])
    end_of_piece = len(plain) - (FRAMES + 2 - 2 * mp3.PIECE) * frame
    assert all(is_as_in_praat(plain[: end_of_piece + more]) for more in (-frame, -1, 0, 3, 50, frame, frame + 3, 300))


def test_damaged_frames_shift_the_rest_as_they_do_in_praat(encoded, is_as_in_praat, tmp_path):
    chance, whole, shifted = random.Random(0), encoded(bit_rate=32_000), 0
    for _ in range(20):
        content = bytearray(whole)
        for at in chance.sample(range(1000, len(whole)), 6):
            content[at : at + chance.choice([1, 30, 400])] = chance.randbytes(chance.choice([1, 30, 400]))
        with suppress(InputError, parselmouth.PraatError):  # by chance, Praat takes noise for a frame of another rate
            assert is_as_in_praat(content)
            shifted += not praats(tmp_path / "a.mp3")[:, -576:].any()
    assert shifted > 10


def test_files_of_two_rates_that_were_joined_are_refused(encoded, is_as_in_praat):
    with pytest.raises(InputError, match=r"Praat cannot decode a\.mp3 .*Save it as WAV"):
        is_as_in_praat(encoded(16_000) * 3 + encoded(22_050))


def test_praat_is_never_given_more_than_a_piece(encoded, tmp_path, monkeypatch):
    lengths, sound = [], parselmouth.Sound
    monkeypatch.setattr(parselmouth, "Sound", lambda path: lengths.append(len(read := sound(path))) or read)
    (tmp_path / "a.mp3").write_bytes(encoded() * 4)
    assert ours(tmp_path / "a.mp3").size > 4 * FRAMES * 576 > 6 * max(lengths)
