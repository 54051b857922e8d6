"""Our queries and block-wise contours against Praat's own."""

import numpy as np
import pytest
from parselmouth.praat import call

from phonoflu.acoustics import engines
from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.tracks import quantile
from phonoflu.annotation.tiers import Interval
from phonoflu.pipeline.graph import analyze_audio


@pytest.fixture
def audio(data):
    return Audio.from_file(data / "reference/female_16k.flac")


def test_queries_give_praats_numbers(audio):
    intensity, pitch = audio.sound.to_intensity(50), engines.sound_pitch(audio.sound, 450)
    praat_pitch = call(audio.sound, "To Pitch (ac)", 0.02, 30, 4, "no", 0.03, 0.25, 0.01, 0.35, 0.25, 450)
    track, random = engines.sound_intensity(audio.sound, 50), np.random.default_rng(0)
    for start, length in zip(random.uniform(0.1, 8, 200), random.uniform(0.03, 0.6, 200), strict=True):
        span = (start, start + length)
        for ours, word in ((track.minimum(*span), "minimum"), (track.maximum(*span), "maximum")):
            theirs = [call(intensity, f"Get {what}", *span, "Parabolic") for what in (f"time of {word}", word)]
            assert ours == pytest.approx(theirs, abs=1e-9)
        ours = pitch.value(start), quantile(pitch.defined(*span), 0.95), pitch.mean(*span)
        theirs = (
            call(praat_pitch, "Get value at time", start, "Hertz", "Linear"),
            call(praat_pitch, "Get quantile", *span, 0.95, "Hertz"),
            call(praat_pitch, "Get mean", *span, "Hertz"),
        )
        assert ours == pytest.approx(theirs, abs=1e-8, nan_ok=True)


def test_blocks_leave_no_seams(audio, monkeypatch):
    def contours():
        fresh = Audio.from_samples(audio.samples)
        return engines.intensity(fresh, 100), engines.formants(fresh, [Interval(0, audio.end)])[0]

    whole = contours()
    monkeypatch.setattr(engines, "BLOCK_FRAMES", 57)
    (intensity, f1), loud = contours(), np.interp(whole[1].times, whole[0].times, whole[0].values) > 50
    np.testing.assert_allclose(intensity.values, whole[0].values, atol=1e-6)
    np.testing.assert_allclose(f1.values[loud], whole[1].values[loud], atol=1)


def test_blocks_keep_praats_clock(audio):
    ours, theirs = engines.intensity(audio, 100), audio.sound.to_intensity(100, 0.001)
    loud = [(time, level) for time, level in zip(ours.times, ours.values, strict=True) if level > 50]
    assert np.median([abs(theirs.get_value(time) - level) for time, level in loud]) < 0.02

    f1, formant = engines.formants(audio, [Interval(0, audio.end)])[0], audio.sound.to_formant_burg(0.001)
    times = [time for time in f1.times if ours.value(time) > 60]
    assert np.nanmedian([abs(formant.get_value_at_time(1, time) - f1.value(time)) for time in times]) < 10


def test_a_long_recording_counts_what_its_parts_do(data, encoder):
    """Each part fits into one block of every stage. Together they span many, at ever different offsets."""
    part = np.pad(Audio.from_file(data / "reference/female_16k.flac").samples, (0, 4321))
    one, many = (analyze_audio(Audio.from_samples(np.tile(part, times)))[1] for times in (1, 20))
    for name in ("n_syllables", "n_phrases", "n_filled_pauses"):
        assert many[name] == pytest.approx(20 * one[name], rel=0.01), name
