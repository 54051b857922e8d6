"""Recordings come, go and get new names, and their rows and corrections follow."""

import json
import os
import shutil

import pytest

import phonoflu
from phonoflu.annotation.tiers import Interval

ONE_FILLER = [Interval(1.0, 1.5, "fp")]


@pytest.fixture
def corrected(study, data):
    """`a` has a correction that a run has seen; `b` is other audio."""
    shutil.copy(data / "audio/truncated.wav", study.inputs / "b.wav")
    study.run()
    study.edit("filled_pauses", items=ONE_FILLER)
    study.run()
    return study


def run(study, *inputs, **options):
    """The whole table as {id: corrected tiers}, and what was said."""
    said = []
    study.analysis = phonoflu.analyze(inputs, study.out, jobs=0, say=said.append, **options)
    study.table = study.analysis.tables["measures.csv"].set_index("id")
    return dict(study.table.corrected_tiers), " ".join(said)


@pytest.mark.parametrize("name", ["c", "A", "wave 2/a"])
@pytest.mark.parametrize("run_between", [False, True])
def test_corrections_follow_a_renamed_recording(corrected, tmp_path, name, run_between):
    corrected.edit("nuclei", items=corrected.tiers()["nuclei"].items[1:])
    aside = shutil.move(corrected.inputs / "a.wav", tmp_path)
    if run_between:
        assert run(corrected)[0] == {"b": ""}
        assert corrected.textgrid.exists()
    (corrected.inputs / name).parent.mkdir(exist_ok=True)
    shutil.move(aside, corrected.inputs / f"{name}.wav")
    rows, said = run(corrected)
    assert rows == {name: "nuclei filled_pauses", "b": ""}
    assert f"a -> {name}" in said
    assert {path.stem for path in corrected.out.rglob("*.TextGrid") if ".phonoflu" not in str(path)} == {name[-1], "b"}


def test_swapped_names_swap_the_textgrids(corrected):
    for old, new in ("ax", "ba", "xb"):
        (corrected.inputs / f"{old}.wav").rename(corrected.inputs / f"{new}.wav")
    assert run(corrected)[0] == {"a": "", "b": "filled_pauses"}
    assert "audio has changed" not in corrected.table.message["b"]
    assert sorted(path.name for path in corrected.out.glob("*.TextGrid")) == ["a.TextGrid", "b.TextGrid"]


def test_a_recording_that_takes_anothers_name_leaves_that_ones_work_whole(corrected):
    theirs = corrected.textgrid.read_bytes()
    (corrected.inputs / "b.wav").replace(corrected.inputs / "a.wav")
    assert run(corrected)[0] == {"a": ""}
    assert (corrected.out / "a (earlier 1).TextGrid").read_bytes() == theirs


def test_a_textgrid_that_was_renamed_along_keeps_its_record(corrected):
    phonoflu.accept(corrected.out, ["a"], tiers=["nuclei"])
    (corrected.inputs / "a.wav").rename(corrected.inputs / "c.wav")
    corrected.textgrid.rename(corrected.out / "c.TextGrid")
    assert run(corrected, settings={"intensity.threshold_db": -30})[0] == {"b": "", "c": "filled_pauses"}
    assert corrected.table.accepted_tiers["c"] == "nuclei"


def test_a_moved_folder_takes_the_old_ones_place(corrected, tmp_path):
    shutil.move(corrected.inputs, tmp_path / "elsewhere")
    assert run(corrected, tmp_path / "elsewhere")[0] == {"a": "filled_pauses", "b": ""}
    assert run(corrected)[1] == ""


def test_equal_audio_in_two_files_and_two_rows_for_one_file_stay_apart(corrected):
    shutil.copy(corrected.inputs / "a.wav", corrected.inputs / "copy.wav")
    assert run(corrected)[0] == {"a": "filled_pauses", "b": "", "copy": ""}
    (corrected.inputs / "pairs.csv").write_text("id,audio,speaker\nleft,b.wav,1\nright,b.wav,2\n")
    assert set(run(corrected, corrected.inputs / "pairs.csv")[0]) == {"a", "copy", "left", "right"}


@pytest.mark.parametrize("file_first", [False, True])
def test_a_file_reached_through_two_inputs_has_one_row(study, file_first):
    (study.inputs / "sub").mkdir()
    file = (study.inputs / "a.wav").rename(study.inputs / "sub/a.wav")
    inputs = [file, study.inputs] if file_first else [study.inputs, file]
    for given in ([inputs[0]], [inputs[1]], []):
        assert (
            list(run(study, *given, preset="dejong2021")[0]) == study.analysis.ids == ["a" if file_first else "sub/a"]
        )


def test_a_table_brings_its_ids_and_columns_to_a_folders_recordings(corrected):
    (corrected.inputs / "list.csv").write_text("id,audio,participant\nP01,a.wav,7\n")
    assert run(corrected, corrected.inputs / "list.csv")[0] == {"b": "", "P01": "filled_pauses"}
    assert list(corrected.analysis.tables["measures.speakers.csv"].speaker) == ["7"]


def test_a_deleted_file_loses_its_row_however_it_was_named(corrected, data, tmp_path):
    run(corrected, shutil.copy(data / "audio/quiet.flac", tmp_path), corrected.inputs / "a.wav")
    (tmp_path / "quiet.flac").unlink()
    (corrected.inputs / "a.wav").unlink()
    rows, said = run(corrected)
    assert (rows, "a, quiet" in said, corrected.textgrid.exists()) == ({"b": ""}, True, True)


@pytest.mark.parametrize("through_table", [False, True])
def test_an_unplugged_drive_keeps_its_rows_and_never_mixes_settings(corrected, data, tmp_path, through_table):
    if through_table:
        (tmp_path / "list.csv").write_text(f"audio\n{corrected.inputs}/a.wav\n{corrected.inputs}/b.wav\n")
        run(corrected, tmp_path / "list.csv")
    run(corrected, data / "audio/quiet.flac")
    before = (corrected.out / "measures.csv").read_bytes()
    shutil.move(corrected.inputs, tmp_path / "unplugged")
    assert "is missing" in run(corrected)[1]
    assert (corrected.out / "measures.csv").read_bytes() == before

    corrected.edit("filled_pauses", items=[])
    run(corrected)
    assert (corrected.table.n_filled_pauses["a"], corrected.table.n_syllables["a"]) == (0, 16)
    run(corrected, settings={"phrases.min_pause": 2})
    assert dict(corrected.table.status) == {"a": "partial", "b": "partial", "quiet": "ok"}
    assert corrected.table.n_silent_pauses.count() == 1
    shutil.move(tmp_path / "unplugged", corrected.inputs)
    assert run(corrected)[0]["a"] == "filled_pauses"
    assert list(corrected.table.n_silent_pauses) == [0, 0, 0]


def test_another_sessions_recording_never_gets_the_corrections(corrected, data, tmp_path):
    shutil.copy(data / "audio/float32.wav", tmp_path / "a.wav")
    for _ in ("present", "unplugged"):
        with pytest.raises(phonoflu.UsageError, match="would share the id 'a'"):
            run(corrected, tmp_path / "a.wav")
        shutil.rmtree(corrected.inputs, ignore_errors=True)


@pytest.mark.parametrize("named", [False, True])
def test_a_copied_project_takes_a_replaced_recording_as_changed_audio(corrected, data, tmp_path, named):
    copy = shutil.copytree(corrected.out.parent, tmp_path / "copy")
    corrected.out, inputs = copy / corrected.out.name, copy / corrected.inputs.name
    shutil.copy(data / "audio/float32.wav", inputs / "a.wav")
    assert run(corrected, *[inputs] * named)[0] == {"a": "filled_pauses", "b": ""}
    assert "The audio has changed" in corrected.table.message["a"]


def test_an_output_folder_can_move_alone(corrected, tmp_path):
    corrected.out = shutil.move(corrected.out, tmp_path / "alone")
    for _ in range(2):
        assert run(corrected) == ({"a": "filled_pauses", "b": ""}, "")


def test_a_correction_under_a_name_that_nothing_reads_is_named(study):
    (study.inputs / "a.wav").rename(study.inputs / "P01 task 1.wav")
    study.run()
    strays = [
        study.out / "P01_task_1.TextGrid",
        study.out / "P01 task 1 (conflicted copy 2027-01-04).TextGrid",
        study.out / "mystery.TextGrid",
        study.inputs / "P01_task_1.TextGrid",
    ]
    for path in (*strays, study.inputs / "unrelated.TextGrid"):
        shutil.copy(study.out / "P01 task 1.TextGrid", path)
    phonoflu.export(study.out, "dejong2021")
    said, report = run(study)[1], (study.out / "report.html").read_text(encoding="utf-8")
    assert (said.count("is not read"), said.count("save them as P01 task 1.TextGrid")) == (4, 3)
    assert all(path.name in report for path in strays)


def test_recordings_and_results_can_leave_their_folder_together(corrected, tmp_path):
    for folder in (corrected.inputs, corrected.out):
        shutil.move(folder, tmp_path)
    corrected.out = tmp_path / corrected.out.name
    assert run(corrected) == ({"a": "filled_pauses", "b": ""}, "")


def test_a_colleague_on_another_system_finds_the_recordings(corrected):
    path = corrected.out / ".phonoflu/run.json"
    here = json.dumps(str(corrected.out.parent))[1:-1]
    path.write_text(path.read_text().replace(here, "Z:" if os.name == "posix" else "/Volumes"))
    assert run(corrected) == ({"a": "filled_pauses", "b": ""}, "")
