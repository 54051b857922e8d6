"""`praat_opens` against real Praat."""

import struct
import subprocess

import av
import numpy as np
import parselmouth
import pytest
import soundfile
import soxr

from phonoflu.corpus import playable
from phonoflu.corpus.playable import praat_opens, write_playable_copy
from tests.corpus.containers import RATE, clean_speech, decode, encode

OPENED = {
    "WAV": "PCM_U8 PCM_16 PCM_24 PCM_32 FLOAT DOUBLE ULAW ALAW",
    "WAVEX": "PCM_24 FLOAT",
    "AIFF": "PCM_S8 PCM_16 PCM_24 PCM_32 PCM_16/LITTLE",
    "AU": "PCM_S8 PCM_16 ULAW ALAW",
    "NIST": "PCM_16 PCM_16/BIG",
    "FLAC": "PCM_S8 PCM_16 PCM_24",
}
REFUSED = {
    "WAV": "PCM_16/BIG PCM_24/BIG FLOAT/BIG IMA_ADPCM",
    "RF64": "PCM_16",
    "W64": "PCM_16",
    "CAF": "PCM_16",
    "AIFF": "FLOAT ULAW ALAW PCM_U8 PCM_16/BIG PCM_24/BIG",
    "AU": "PCM_24 PCM_32 FLOAT",
    "NIST": "PCM_24 ULAW",
}


@pytest.fixture(scope="module")
def speech(data):
    return clean_speech(data)[4000:20_000]


@pytest.fixture
def praat_shows(praat, tmp_path):
    """Whether Praat opens a file and has the sound that phonoflu decodes."""

    def shows(path):
        script, seen = tmp_path / "open.praat", tmp_path / "seen.wav"
        script.write_text(f'Read from file: "{path}"\nSave as WAV file: "{seen}"\n')
        if subprocess.run([praat, "--no-pref-files", "--no-plugins", "--run", script], capture_output=True).returncode:
            return False
        (ours, rate, _), (theirs, their_rate) = decode(path), soundfile.read(seen)
        ours = soxr.resample(ours, rate, their_rate)
        return abs(len(ours) - len(theirs)) < 3 and np.corrcoef(ours[: len(theirs)], theirs[: len(ours)])[0, 1] > 0.8

    return shows


@pytest.mark.parametrize(
    ("container", "coding", "opens"),
    [
        (name, coding, forms is OPENED)
        for forms in (OPENED, REFUSED)
        for name in forms
        for coding in forms[name].split()
    ],
)
def test_each_coding(speech, tmp_path, praat_shows, container, coding, opens):
    path = tmp_path / f"a.{container.lower()}"
    soundfile.write(path, speech, RATE, *f"{coding}/FILE".split("/")[:2], container)
    assert (praat_opens(path), praat_shows(path)) == (opens, opens)
    assert decode(path)[0][: len(speech)] == pytest.approx(speech, abs=0.3 if "ADPCM" in coding else 0.02)


def test_telephone_speech_in_nist_format_needs_no_copy(speech, tmp_path, praat_shows):
    soundfile.write(path := tmp_path / "a.sph", speech, RATE, "ULAW", format="NIST")
    path.write_bytes(path.read_bytes().replace(b"sample_n_bytes -s1 1", b"sample_n_bytes -i 1 "))
    assert praat_opens(path)
    assert praat_shows(path)


def test_ogg_files_that_praat_takes_for_tables(speech, tmp_path, praat_shows):
    verdicts = []
    for length in range(12):
        opus = encode(
            tmp_path / "a.opus",
            [speech],
            "libopus",
            tags={"x": "y" * length},
            serial_offset=str(length),
            fflags="bitexact",
        )
        with soundfile.SoundFile(vorbis := tmp_path / "a.ogg", "w", RATE, 1) as file:
            file.title = "y" * (1 + 20 * length)
            file.write(speech)
        verdicts += [(praat_opens(path), praat_shows(path)) for path in (opus, vorbis)]
    assert set(verdicts) == {(True, True), (False, False)}


def test_odd_files_get_a_copy_that_praat_shows(speech, tmp_path, praat_shows):
    flac = encode(tmp_path / "a.flac", [speech], "flac").read_bytes()
    wav = encode(tmp_path / "a.wav", [speech], "pcm_s16le").read_bytes()
    mp3 = encode(tmp_path / "a.mp3", [speech], "libmp3lame").read_bytes()
    size = wav.index(b"data") + 4
    odd = {
        "tagged.flac": b"ID3\3\0\0\0\0\0\12" + bytes(10) + flac,
        "no_length.flac": flac[:22] + bytes(4) + flac[26:],
        "cut.flac": flac[:-5000],
        "understated.wav": wav[:size] + struct.pack("<I", 1000) + wav[size + 4 :],
        "mp3.wav": mp3,
        "padded.mp3": bytes(100) + mp3[mp3.index(b"\xff\xf3") :],
        "gap.opus": encode(
            tmp_path / "a.opus", [np.tile(speech, 4)], "libopus", retime=lambda t: t + 2 * (t > 1.5)
        ).read_bytes(),
    }
    for name, content in odd.items():
        (tmp_path / name).write_bytes(content)
        assert (praat_opens(tmp_path / name), praat_shows(tmp_path / name)) == (False, False), name
        write_playable_copy(tmp_path / name, tmp_path / "copy.wav")
        assert praat_shows(tmp_path / "copy.wav")
        assert len(decode(tmp_path / "copy.wav")[0]) == len(decode(tmp_path / name)[0])


def test_a_file_that_was_just_decoded_is_not_opened_again(data, monkeypatch):
    decode(data / "audio/clean.wav")
    monkeypatch.delattr(av, "open")
    assert praat_opens(data / "audio/clean.wav")


def test_a_copy_too_large_for_wav_is_mono_at_16_khz(data, tmp_path, monkeypatch):
    monkeypatch.setattr(playable, "_MAX_WAV_BYTES", 500_000)
    write_playable_copy(data / "audio/browser.webm", tmp_path / "a.wav")
    copy = parselmouth.Sound(str(tmp_path / "a.wav"))
    assert (copy.sampling_frequency, copy.duration) == (16_000, pytest.approx(7.72, abs=0.05))
