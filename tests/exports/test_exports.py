import csv
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import parselmouth
import pytest
from scipy.signal import lfilter

import phonoflu
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.vowels import vowel_acoustics
from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.api.demo import DATA
from phonoflu.exports.dejong2021 import fixed
from phonoflu.exports.writing import export
from phonoflu.study.analysed import Analysed
from phonoflu.study.folder import OutputFolder


def read_events(out):
    with (out / "export/events/events.csv").open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def test_the_2021_files_equal_the_published_scripts_byte_for_byte(analysed, data):
    done = export(analysed, "dejong2021")
    published = sorted((data / "reference/dejong2021/as_published").iterdir())
    assert len(published) == len(done.written) == 7
    for path in published:
        ours = done.folder / ("SyllableNuclei.txt" if path.name == "summary.csv" else path.name)
        assert ours.read_bytes() == path.read_bytes()


def test_numbers_are_written_as_praat_writes_them(praat, tmp_path):
    values = [0, 1.0005, -0.00049, 0.000999, 1e-12, 12345.678, -2.5, 0.05]
    script = tmp_path / "fixed.praat"
    script.write_text("".join(f"appendInfoLine: fixed$ ({value}, 3)\n" for value in [*values, "undefined"]))
    printed = subprocess.run([praat, "--utf8", "--run", script], capture_output=True, text=True, check=True).stdout
    assert [fixed(value, 3) for value in [*values, np.nan]] == printed.split()


def test_an_export_follows_corrections_and_never_replaces_an_edited_file(analysed, main_here):
    folder = export(analysed, "dejong2021").folder
    (folder / "female_16k.auto.TextGrid").write_text("my afternoon's work")
    for name in ("female_16k", "male_16k"):
        path = analysed / f"{name}.TextGrid"
        path.write_text(path.read_text().replace('"fp"', '""', 1))
    status, _, error = main_here("export", analysed, "--format", "dejong2021")
    assert status == 1
    assert "female_16k.auto.TextGrid has edits of yours" in error
    assert (folder / "female_16k.auto.TextGrid").read_text() == "my afternoon's work"
    assert len(read_textgrid(folder / "male_16k.auto.TextGrid").tiers[2].labelled) == 1
    assert (folder / "male_16k.auto.Table").read_text().count("fp\t") == 1
    assert (folder / "SyllableNuclei.txt").read_text().splitlines()[2].endswith(", 1, 0.120")


def test_events_add_up_to_the_measures(analysed):
    export(analysed, "events")
    rows = read_events(analysed)
    for result in OutputFolder(analysed).results():
        for event, count in (("nucleus", "n_syllables"), ("silent_pause", "n_silent_pauses"), ("phrase", "n_phrases")):
            assert sum(row["id"] == result.id and row["event"] == event for row in rows) == result.measures[count]
        pauses = [row for row in rows if row["id"] == result.id and row["event"] == "filled_pause"]
        assert sum(float(row["duration_s"]) for row in pauses) == pytest.approx(result.measures["filled_pause_time_s"])
        assert all(float(row["confidence"]) > 3.4942 and float(row["f1_hz"]) < float(row["f2_hz"]) for row in pauses)


def test_events_of_selected_turns_have_their_label_as_the_voice(study):
    study.give(IntervalTier("who", [Interval(0, 2, "Ann"), Interval(2, 7.5, "Bo")]))
    study.run(use={"turns": "who"})
    export(study.out, "events")
    nuclei = [row for row in read_events(study.out) if row["event"] == "nucleus"]
    assert {(float(row["start_s"]) < 2, row["voice"]) for row in nuclei} == {(True, "Ann"), (False, "Bo")}


def test_f0_and_formants_of_a_made_vowel():
    signal = np.zeros(2 * RATE)
    signal[RATE // 2 : RATE : RATE // 125] = 1
    signal = lfilter([1], [1, -0.98], signal)
    for formant in (520, 1480, 2500, 3500):
        radius = np.exp(-np.pi * 80 / RATE)
        signal = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * formant / RATE), radius**2], signal)
    tier = IntervalTier("fp", [Interval(0, 0.001, "edge"), Interval(0.5, 1.0, "fp"), Interval(5, 6, "beyond")])
    found = np.array(list(vowel_acoustics(Audio.from_samples(signal / abs(signal).max()), tier).values()))
    assert found[:, 1] == pytest.approx([125, 520, 1480, 2500], rel=0.04)
    assert np.isnan(found[0, [0, 2]]).all()


def test_one_bad_recording_costs_only_its_own_part(data, tmp_path):
    recordings, out = tmp_path / "in", tmp_path / "out"
    (recordings / "sub folder").mkdir(parents=True)
    for name in ("empty.wav", "digital_silence.flac", "short_50ms.flac"):
        shutil.copy(data / "audio" / name, recordings)
    for name in ("sub folder/é#1.flac", "moved.flac"):
        shutil.copy(data / "reference/male_16k.flac", recordings / name)
    phonoflu.analyze(recordings, out, preset="dejong2021", jobs=0)
    (recordings / "moved.flac").unlink()
    inputs = sorted(recordings.rglob("*"))

    done = export(out, "dejong2021")
    assert done.failed.keys() == {"empty", "moved"}
    summary = (done.folder / "SyllableNuclei.txt").read_text(encoding="utf-8").splitlines()
    assert [line.split(", ")[:2] for line in summary[1:]] == [
        ["digital_silence", "0"],
        ["short_50ms", "0"],
        ["sub_folder_é_1", "16"],
    ]
    assert "No F0 or formants" in export(out, "events").failed["moved"]
    assert [row["f0_hz"] for row in read_events(out) if (row["id"], row["event"]) == ("moved", "filled_pause")] == [
        "",
        "",
    ]

    eaf = export(out, "elan").folder / "sub folder/é#1.eaf"
    media = ElementTree.parse(eaf).find("HEADER/MEDIA_DESCRIPTOR").get("RELATIVE_MEDIA_URL")
    assert parselmouth.Sound(str((eaf.parent / media).resolve())).duration == pytest.approx(7.72, abs=0.01)
    assert sorted(recordings.rglob("*")) == inputs


@pytest.mark.parametrize("name", ["study/s2_weekend", "course/s1_before_work"], ids=["one voice", "two voices"])
def test_a_compressed_file_is_decoded_for_its_events_only_after_a_correction(encoder, tmp_path, monkeypatch, name):
    def fillers():
        assert not export(tmp_path, "events").failed
        return [row for row in read_events(tmp_path) if row["event"] == "filled_pause"]

    phonoflu.analyze(DATA / f"{name}.opus", tmp_path, settings={"turns.measured": "most"})
    with monkeypatch.context() as patched:
        patched.delattr(Audio, "from_file")
        ahead = fillers()
    shutil.rmtree(tmp_path / ".phonoflu/vowel_acoustics")
    assert ahead
    assert fillers() == ahead

    (result,) = OutputFolder(tmp_path).results()
    grid, own = result.grid(), Analysed.read(result).tiers
    last = own["syllables"].labelled[-1]
    added = IntervalTier("filled_pauses", [*grid.find("filled_pauses").labelled, last._replace(label="fp")])
    write_textgrid(replace(grid, tiers=[added if t.name == added.name else t for t in grid.tiers]), result.textgrid)
    phonoflu.analyze(out=tmp_path)
    assert [float(row["f1_hz"]) > 100 for row in fillers()] == [True] * (len(ahead) + 1)


def test_an_analysis_leaves_the_vowels_of_a_wav_file_to_the_export(encoder, study):
    assert study.run(preset="default")["n_filled_pauses"]
    assert not (study.out / ".phonoflu/vowel_acoustics").exists()
