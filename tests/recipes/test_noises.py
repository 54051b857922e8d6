import numpy as np
import pytest
from scipy import signal

from phonoflu.acoustics.audio import RATE, Audio
from recipes.degrade import whispered
from recipes.fillers.hesitations import median_pitch
from recipes.noises.pieces import LAUGH, SILENCE, SPEECH, Noise
from recipes.noises.scenes import Scene
from recipes.recorded import bursts, frame_power


def tone(seconds):
    return np.sin(np.arange(round(seconds * RATE)))


def test_speech_outranks_a_noise_and_a_sounds_echo_may_be_silence():
    scene = Scene(400)
    scene.add_speech(tone(1), 50, gain=1)
    scene.add_noise(Noise(tone(2), LAUGH), 100)
    wanted = {20: SILENCE, 70: SPEECH, 120: SPEECH, 155: SPEECH | LAUGH, 250: LAUGH, 305: LAUGH | SILENCE, 350: SILENCE}
    assert {frame: scene.targets[frame] for frame in wanted} == wanted
    assert np.flatnonzero(frame_power(scene.samples))[[0, -1]].tolist() == [50, 299]


def test_a_clip_is_cut_at_its_long_silences_only():
    clip = np.concatenate([tone(0.5), np.zeros(RATE // 10), tone(0.4), np.zeros(RATE), tone(0.3), np.zeros(RATE)])
    assert [len(burst) / RATE for burst in bursts(clip)] == pytest.approx([1, 0.3], abs=0.07)


def test_a_whisper_has_the_speechs_rhythm_and_formants_but_no_voice(data):
    speech = Audio.from_file(data / "audio/clean.wav").samples
    whisper = whispered(speech, np.random.default_rng(0))
    uh = slice(int(4.22 * RATE), int(4.4 * RATE))
    assert np.isfinite(median_pitch(speech[uh]))
    assert np.isnan(median_pitch(whisper[uh]))
    assert np.corrcoef(*(frame_power(x) ** 0.25 for x in (speech, whisper)))[0, 1] > 0.9
    assert np.corrcoef(*(np.log(signal.welch(x[uh], nperseg=64)[1]) for x in (speech, whisper)))[0, 1] > 0.85
