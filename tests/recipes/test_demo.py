"""The bundled recordings are what their tables and reference tiers say."""

import re
from pathlib import Path

import pytest

import phonoflu
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.corpus.recordings import find_recordings

STUDY = Path(phonoflu.__file__).parent / "demo_data" / "study"


@pytest.mark.parametrize("recording", find_recordings([STUDY / "recordings.csv"]), ids=lambda each: each.id)
def test_the_reference_tiers_fit_the_text_and_the_sound(recording):
    audio, grid = Audio.from_file(recording.audio), read_textgrid(recording.textgrid)
    assert grid.end == pytest.approx(audio.end, abs=0.001)
    assert len(grid.find("fp_reference").labelled) == len(re.findall(r"\bu[hm]\b", recording.columns["text"]))
    for start, end, label in grid.find("speech_reference").items:
        loudness = audio.samples[round(start * RATE) : round(end * RATE)].std() / audio.samples.std()
        assert loudness > 0.3 if label else loudness < 0.03
