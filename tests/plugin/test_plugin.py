"""The plug-in's scripts, run by real Praat."""

import csv
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from platformdirs import user_cache_path

from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.plugin.install import install_plugin, preferences_folders
from phonoflu.plugin.requests import answer
from phonoflu.study.folder import OutputFolder


def quoted(text):
    return '"' + str(text).replace('"', '""') + '"'


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë's home"
    folder.mkdir()
    monkeypatch.setenv("PHONOFLU_CACHE", os.environ.get("PHONOFLU_CACHE") or str(user_cache_path("phonoflu")))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return folder


@pytest.fixture
def run_praat(praat, home, tmp_path):
    """Run a script in a Praat that has found the plug-in by itself. `scripts$` is the plug-in's folder of scripts."""
    install_plugin()
    has_trust = "--FULL-TRUST" in subprocess.run([praat, "--help"], capture_output=True, text=True).stdout

    def run(text, fails=False):
        script = tmp_path / "test.praat"
        script.write_text(f'scripts$ = preferencesDirectory$ + "/plugin_phonoflu/scripts/"\n{text}', encoding="utf-8")
        options = ["--utf8", *["--FULL-TRUST"] * has_trust]
        done = subprocess.run([praat, *options, "--run", script], capture_output=True, encoding="utf-8", timeout=600)
        assert bool(done.returncode) == fails, done.stderr
        assert not list(home.glob(".phonoflu-*"))
        return done.stdout + done.stderr if fails else done.stdout

    return run


def test_a_selection_gives_the_scripts_tiers_on_its_own_clock_and_follows_a_correction(run_praat, data, tmp_path):
    output = run_praat(f"""
sound = Read from file: {quoted(data / "reference/male_16k.flac")}
Shift times by: 100
Multiply: 4
runScript: scripts$ + "analyse_selection.praat", "dejong2021", "en", "phrases.min_pause=0,3; nuclei.min_dip_db=2", ""
grid = selected ("TextGrid")
selectObject: grid
Save as text file: {quoted(tmp_path / "first.TextGrid")}
Set interval text: 4, 2, ""
Insert interval tier: 1, "wörds"
plusObject: sound
runScript: scripts$ + "analyse_selection.praat", "dejong2021", "en", "", ""
minusObject: sound
Save as text file: {quoted(tmp_path / "second.TextGrid")}
select all
tables# = selected# ("Table")
for k to size (tables#)
    appendInfoLine: object$ [tables# [k], 1, "id"], " ", object [tables# [k], 1, "n_filled_pauses"]
endfor
""")
    assert output.splitlines()[-2:] == ["male_16k 2", "male_16k 1"]
    published = read_textgrid(data / "reference/dejong2021/as_published/male_16k.auto.TextGrid")
    nuclei = read_textgrid(tmp_path / "first.TextGrid").find("nuclei").times
    assert nuclei == pytest.approx([time + 100 for time in published.find("Nuclei").times], abs=1e-4)
    assert read_textgrid(tmp_path / "second.TextGrid").tiers[0].name == "wörds"


def test_a_folder_is_analysed_and_then_checked_one_recording_at_a_time(run_praat, data, tmp_path):
    recordings, out = tmp_path / "my $(recordings); é", tmp_path / 'the "out" folder'
    recordings.mkdir()
    for name in ("a, 'first'", "b"):
        shutil.copy(data / "reference/male_16k.flac", recordings / f"{name}.flac")
    output = run_praat(f"""
runScript: scripts$ + "analyse_folder.praat", {quoted(recordings)}, {quoted(out)}, "dejong2021", "en", "", ""
appendInfoLine: object$ [selected ("Table"), 1, "id"], "|", object [selected ("Table"), 2, "n_syllables"]
runScript: scripts$ + "check_recordings.praat", {quoted(out)}, "filled_pauses"
sound = selected ("Sound")
minusObject: sound
Set interval text: 4, 2, ""
Set interval text: 4, 4, "ə"
plusObject: sound
runScript: scripts$ + "save_checked.praat"
runScript: scripts$ + "save_checked.praat"
select all
appendInfoLine: "objects: ", numberOfSelected ()
""")
    assert "a, 'first'|16" in output
    assert "All are checked.\nobjects: 1\n" in output
    first, second = OutputFolder(out).results()
    assert (first.checked, second.checked) == ({"filled_pauses": "corrected"}, {"filled_pauses": "accepted"})
    assert [pause.label for pause in first.grid().find("filled_pauses").labelled] == ["ə"]
    with (out / "measures.csv").open(encoding="utf-8-sig") as table:
        assert [row["n_filled_pauses"] for row in csv.DictReader(table)] == ["1", "2"]


def test_the_folder_form_keeps_a_studys_options_and_says_what_changes(run_praat, study, data):
    (model,) = (data / "format1").rglob("glm.model")
    study.run(language="nl", models=[model])
    call = f'runScript: scripts$ + "analyse_folder.praat", {quoted(study.inputs)}, {quoted(study.out)}, '
    before = OutputFolder(study.out).options
    run_praat(call + '"as before", "as before", "", ""')
    assert OutputFolder(study.out).options == before
    output = run_praat(call + '"as before", "as before", "phrases.min_pause=0.4", "none"')
    after = OutputFolder(study.out).options
    assert (after.preset, after.settings["language"], list(after.models)) == ("dejong2021", "nl", [])
    assert "phrases.min_pause" in output


def test_a_recording_waits_again_when_more_of_it_is_analysed(study, tmp_path):
    stem, asked = tmp_path / "request", (str(study.out), "nuclei")

    def check_next():
        reply = answer(stem, "next", *asked, "")
        if reply["id"]:
            shutil.move(tmp_path / "request.reply.TextGrid", tmp_path / "request.TextGrid")
            answer(stem, "save", *asked, reply["id"], reply["opened"])
        return reply["id"]

    for turns in ([Interval(0, 3.7, "L")], [Interval(0, 3.7, "L"), Interval(4.5, 7.7, "L")]):
        study.give(IntervalTier("who", turns))
        study.run(use={"turns": "who"})
        assert [check_next(), check_next()] == ["a", ""]


def test_the_voice_at_the_cursor_is_measured_after_the_edits(encoder, study, run_praat):
    study.run(preset="default")
    at = list(study.tiers()).index("turns") + 1
    for folder in install_plugin().folders:  # the editor's script, but for the cursor
        includes = "include ../procedures/phonoflu.proc\ninclude ../procedures/checking.proc\n"
        (folder / "scripts/voice.praat").write_text(f'@measureVoice: selected ("TextGrid"), 5.5\n{includes}')
    output = run_praat(f"""
runScript: scripts$ + "check_recordings.praat", {quoted(study.out)}, "filled_pauses"
selectObject: selected ("TextGrid")
Remove tier: {at}
Insert interval tier: {at}, "turns"
Insert boundary: {at}, 4
Set interval text: {at}, 1, "S1"
Set interval text: {at}, 2, "S2"
runScript: scripts$ + "voice.praat"
appendInfoLine: "open: ", selected$ ("TextGrid")
""")
    assert "The measured voice is now S2.\nopen: a\n" in output
    (result,) = OutputFolder(study.out).results()
    assert (result.measures["measured_voice"], result.checked) == ("S2", {"turns": "corrected"})


def test_errors_reach_praat_in_words(run_praat, home, data):
    script = f"""Read from file: {quoted(data / "reference/male_16k.flac")}
runScript: scripts$ + "analyse_selection.praat", "dejong2021", "en", "phrases.min_pose=1", ""
"""
    assert "Did you mean 'phrases.min_pause'?" in run_praat(script, fails=True)
    for interpreter in home.rglob("python.txt"):
        interpreter.write_text(str(home / "gone"), encoding="utf-16")
    assert 'run "phonoflu praat install" again' in run_praat(script, fails=True)


@pytest.mark.parametrize(
    ("fault", "expected"),
    [("raise ImportError('a broken library')", "ImportError: a broken library"), ("os._exit(9)", "phonoflu crashed")],
)
def test_a_fault_reaches_praat_whatever_is_printed(run_praat, tmp_path, monkeypatch, fault, expected):
    (broken := tmp_path / "broken").mkdir()
    (broken / "numpy.py").write_text(f"import os\nos.write(1, b'noise')\nos.write(2, b'noise' * 100_000)\n{fault}")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(broken), *sys.path]))
    output = run_praat(f'runScript: scripts$ + "check_recordings.praat", {quoted(tmp_path)}, "phrases"', fails=True)
    assert expected in output
    assert "noise" not in output


@pytest.mark.parametrize("encoding", ["try ISO Latin-1, then UTF-16", "UTF-8"])
def test_any_text_reaches_phonoflu_whatever_the_text_preferences(run_praat, encoding):
    typed = 'é "a" %PATH% & \\"b\\'
    script = f"""Text writing preferences: "{encoding}"
runScript: scripts$ + "check_recordings.praat", {quoted(typed)}, "phrases"
"""
    assert f"'{typed}' is not a full path" in run_praat(script, fails=True)


def test_saving_keeps_what_someone_else_saved_meanwhile(analysed, tmp_path):
    stem, path = tmp_path / "request", analysed / "female_16k.TextGrid"
    opened = answer(stem, "next", str(analysed), "filled_pauses", "")["opened"]
    grid = read_textgrid(path)

    def with_pause(label, *more):
        return replace(grid, tiers=[*grid.tiers[:3], IntervalTier("filled_pauses", [Interval(1, 2, label)]), *more])

    write_textgrid(with_pause("theirs", IntervalTier("notes", [Interval(0, 1, "loud")])), path)
    write_textgrid(with_pause("mine"), stem.with_suffix(".TextGrid"))
    reply = answer(stem, "save", str(analysed), "filled_pauses", "female_16k", opened)
    saved = read_textgrid(path)
    names = ("filled_pauses", "filled_pauses (other version)", "notes")
    assert [saved.find(name).labelled[0].label for name in names] == ["mine", "theirs", "loud"]
    assert "changed on disk" in reply["message"]


def test_installing_again_sets_a_changed_script_aside(main_here, tmp_path):
    main_here("praat", "install", "--preferences", tmp_path)
    setup = tmp_path / "plugin_phonoflu/setup.praat"
    original = setup.read_bytes()
    for edit in ("mine", "mine again"):
        setup.write_text(edit)
        status, printed, _ = main_here("praat", "install", "--preferences", tmp_path)
        assert (status, setup.read_bytes()) == (0, original)
        assert "setup.praat.yours-" in printed
    assert [path.read_text() for path in sorted(setup.parent.glob("*.yours-*"))] == ["mine", "mine again"]
    assert not install_plugin(tmp_path).backups


def test_both_preferences_folders_get_the_plugin(home):
    folders = preferences_folders(sys.platform, Path.home(), os.environ)
    folders[0].mkdir(parents=True)
    install_plugin()
    assert [(folder / "plugin_phonoflu/setup.praat").is_file() for folder in folders] == [True, True]
