import numpy as np
import pytest
import soundfile

import phonoflu
from phonoflu.acoustics.speech_track import speech_track
from tests.corpus.containers import clean_speech, decode, encode


def test_the_track_with_the_speech_is_analysed_named_and_copied(data, tmp_path):
    """The first track has the first phrase of the recording, and the second all from 2.3 s on."""
    video = data / "faults/two_tracks.mp4"

    def analyse(track):
        (row,) = phonoflu.analyze(video, tmp_path, stages=["nuclei"], settings={"audio.track": track}, jobs=0).rows
        return row, decode(tmp_path / "two_tracks.wav")[0]

    row, copy = analyse(0)
    assert row["n_syllables"] == pytest.approx(14, abs=2)
    assert "2 audio tracks. Track 2" in row["message"]
    assert copy == pytest.approx(decode(video, 2)[0], abs=1e-4)
    row, copy = analyse(1)
    assert (row["n_syllables"], row["message"]) == (3, "")
    assert copy == pytest.approx(decode(video, 1)[0], abs=1e-4)
    row, _ = analyse(3)
    assert row["status"] == "failed"
    assert "has only tracks 1, 2" in row["message"]


def test_music_noise_silence_and_a_distant_microphone_are_passed_over(data, tmp_path):
    speech = clean_speech(data)
    piano = np.resize(soundfile.read(data / "audio/piano_only.flac", dtype="float32")[0], len(speech))
    noise = np.random.default_rng(0).normal(0, 0.2, len(speech)).astype(np.float32)
    tracks = [piano, noise, 0 * speech, 0.05 * speech, speech, speech[:50]]
    assert speech_track(encode(tmp_path / "a.mkv", tracks, "pcm_s16le"), [1, 2, 3, 4, 5, 6]) == 5


def test_samples_in_memory_are_one_track(data):
    (row,) = phonoflu.analyze(
        clean_speech(data), sample_rate=16_000, stages=["phrases"], settings={"audio.track": 1}
    ).rows
    assert row["status"] == "ok"
