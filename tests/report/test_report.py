"""What goes into report.html."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import parselmouth
import pytest
from scipy.io import wavfile

import phonoflu
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.report import details
from phonoflu.report.flags import find_flags
from phonoflu.report.page import write_report
from phonoflu.report.transcript import running_text
from phonoflu.report.voices import Voices
from phonoflu.study.analysed import Pause
from phonoflu.study.folder import OutputFolder


def test_an_outlier_gets_one_sentence_however_many_measures_show_it(analysed_once):
    result = OutputFolder(analysed_once).results()[0]
    rows = [(rate, rate + 1, 0.25 * rate) for rate in np.linspace(3, 3.5, 21).tolist()] + [(1, 2.5, 4), [np.nan] * 3]
    names = ("speech_rate", "articulation_rate", "mean_silent_pause_s")
    flags = find_flags([replace(result, measures=dict(zip(names, row, strict=True))) for row in rows], {})
    sentence = (
        "It has very slow speech (1.0 syllables a second; usually 3.2), "
        "and very long pauses (4.0 s on average; usually 0.8)."
    )
    assert {k: found for k, found in enumerate(flags) if found} == {21: [("Outlier", sentence)]}


def test_a_backchannel_is_no_part_of_the_repair_and_clause_around_it():
    said = ["he", "mm", "go", "he", "goes", "uh", "home"]
    turns = [Interval(0, 1, "S1"), Interval(1.2, 1.8, "S2"), Interval(2, 7, "S1")]
    tiers = {
        "words": IntervalTier("words", [Interval(k, k + 1, word) for k, word in enumerate(said)]),
        "repairs": IntervalTier("repairs", [Interval(0, 3, "false start")]),
        "clauses": IntervalTier("clauses", [Interval(3, 7, "he goes home")]),
    }
    pause = Pause(Interval(4.9, 5.2), 0.3, False, "mid_clause", "goes", "uh")
    text = running_text(tiers, [pause], Voices(["S1", "S2"], {"S1"}, turns), "en")
    assert [(voice, [token[2:] for token in tokens]) for voice, tokens in text] == [
        (0, [("he", "correction")]),
        (1, [("mm", "filler")]),
        (
            0,
            [
                ("go", "correction"),
                ("he", ""),
                ("goes", ""),
                ("0.30", "pause mid_clause"),
                ("uh", "filler"),
                ("home", "clause_end"),
            ],
        ),
    ]


def test_the_page_shows_the_silent_pauses_that_were_counted(analysed_once):
    for result in OutputFolder(analysed_once).results():
        pauses = next(tier for tier in details._detail(result)["tiers"] if tier["role"] == "silent_pauses")
        assert len(pauses["events"]) == result.measures["n_silent_pauses"] > 0


def test_speech_is_copied_only_when_asked_and_what_is_missing_or_changed_is_named(data, tmp_path, main_here):
    inputs, out = tmp_path / "in", tmp_path / "out"
    inputs.mkdir()
    for name, source in {"same": "clean.wav", "gone": "float32.wav", "edited": "telephone_mulaw.wav"}.items():
        shutil.copy(data / "audio" / source, inputs / f"{name}.wav")
    phonoflu.analyze(inputs, out, preset="dejong2021", stages=["phrases"], jobs=0)
    assert not (out / "report_audio").exists()
    (inputs / "gone.wav").unlink()
    shutil.copy(inputs / "same.wav", inputs / "edited.wav")
    status, _, said = main_here("report", out, "--copy-audio")
    assert status == 1
    assert said.splitlines() == [
        f"edited: {inputs / 'edited.wav'} has changed since it was analysed. It was not copied.",
        f"gone: {inputs / 'gone.wav'} is missing. It was not copied.",
    ]
    (inputs / "same.wav").unlink()
    assert "same.wav is missing. Its earlier copy is kept." in main_here("report", out, "--copy-audio")[2]
    assert len(list((out / "report_audio").iterdir())) == 1


def test_only_a_changed_textgrid_is_read_again(analysed, monkeypatch):
    write_report(analysed)
    read, original = [], details._detail
    monkeypatch.setattr(details, "_detail", lambda result: read.append(result.id) or original(result))
    path = analysed / "male_16k.TextGrid"
    path.write_text(path.read_text().replace('"fp"', '"hmm"'))
    assert "hmm" in write_report(analysed).read_text(encoding="utf-8")
    assert read == ["male_16k"]
    assert len(list((analysed / details.FOLDER).iterdir())) == 3


def test_the_report_loads_no_heavy_library(analysed):
    code = "import sys, json, phonoflu.report.page as p; p.write_report(sys.argv[1]); print(json.dumps([*sys.modules]))"
    loaded = json.loads(subprocess.run([sys.executable, "-c", code, analysed], capture_output=True, check=True).stdout)
    assert not {"pandas", "matplotlib", "scipy", "sklearn"}.intersection(loaded)


def test_praat_reads_a_copy_of_several_blocks_as_the_sound_that_was_analysed(tmp_path):
    signal = 2 * np.sin(np.arange(300_001) / 10)
    wavfile.write(tmp_path / "loud.wav", 16_000, signal.astype(np.float32))
    phonoflu.analyze(tmp_path / "loud.wav", tmp_path / "out", preset="dejong2021", stages=["phrases"])
    phonoflu.update_report(tmp_path / "out", copy_audio=True)
    (copy,) = (tmp_path / "out").glob("report_audio/*.flac")
    assert parselmouth.Sound(str(copy)).values[0] == pytest.approx(signal / 2, abs=2e-4)
