"""People's work is never lost."""

import os
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import phonoflu
from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier, Point
from phonoflu.study import editing, job

STAGES = ["phrases", "nuclei", "syllables", "filled_pauses"]
ONE_FILLER = [Interval(1.0, 1.5, "fpfp")]
STRICTER = {"filled_pauses.cut_multiplier": 3, "nuclei.min_dip_db": 8}


def test_a_correction_made_in_real_praat_is_kept_and_measured(study, run_praat, command):
    def analyze():
        return command("analyze", study.inputs, "-o", study.out, "--preset", "dejong2021").stdout

    analyze()
    automatic = study.tiers()
    run_praat(f"""
        Text writing preferences: "UTF-16"
        Read from file: "{study.textgrid}"
        Remove point: 2, 1
        Insert interval tier: 1, "ɪpa"
        Set interval text: 1, 1, "ðə ""x"" "
        Duplicate tier: 5, 1, "filled_pauses"
        Remove tier: 6
        Save as text file: "{study.textgrid}"
    """)
    assert study.textgrid.read_bytes()[:2] == b"\xfe\xff"
    analyze()
    tiers, (row,) = study.tiers(), phonoflu.analyze(study.inputs, study.out, preset="dejong2021").rows
    assert list(tiers) == ["filled_pauses", "ɪpa", "phrases", "nuclei", "nuclei (auto)", "syllables"]
    assert tiers["ɪpa"].items[0].label == 'ðə "x" '
    assert tiers["nuclei"].items == automatic["nuclei"].items[1:]
    assert tiers["nuclei (auto)"].items == automatic["nuclei"].items
    assert (len(tiers["syllables"].labelled), row["n_syllables"], row["corrected_tiers"]) == (15, 15, "nuclei")
    assert study.computed() == ["syllables", "filled_pauses"]
    assert "Nothing had changed" in analyze()
    assert run_praat(f'Read from file: "{study.textgrid}"\nn = Get number of tiers\nwriteInfo: n').strip() == "6"


def test_only_what_depends_on_a_change_runs_again(study):
    study.afresh()
    study.edit("filled_pauses", items=ONE_FILLER)
    assert (study.afresh()["n_filled_pauses"], study.computed()) == (1, [])
    study.afresh({"filled_pauses.cut_multiplier": 1.2})
    assert study.computed() == ["filled_pauses"]
    os.utime(study.inputs / "a.wav")
    study.afresh({"filled_pauses.cut_multiplier": 1.2})
    assert study.computed() == []


def test_an_unchanged_run_writes_nothing(study):
    def dates():
        return {path: path.stat().st_mtime_ns for path in study.out.rglob("*.*") if path.is_file()}

    study.afresh()
    before = dates()
    study.afresh()
    assert (dates(), study.analysis.updated) == (before, [])


def test_deleting_a_corrected_tier_gives_the_automatic_one_back(study):
    first, automatic = study.afresh(), study.textgrid.read_bytes()
    study.edit("filled_pauses", items=[])
    assert study.afresh()["n_filled_pauses"] == 0
    study.delete("filled_pauses")
    assert (study.afresh(), study.textgrid.read_bytes()) == (first, automatic)


def test_a_correction_that_a_later_result_happens_to_equal_stays_one(study):
    study.afresh()
    study.edit("filled_pauses", items=[])
    for changes in ({}, {"filled_pauses.cut_multiplier": 50}, {}):
        row = study.afresh(changes)
        assert (row["n_filled_pauses"], row["corrected_tiers"]) == (0, "filled_pauses")


@pytest.mark.parametrize("run_first", [False, True])
def test_without_records_only_the_edited_tier_is_corrected(study, run_first):
    study.afresh()
    edited = study.edit("nuclei", items=study.tiers()["nuclei"].items[2:])
    if run_first:
        study.afresh()
    study.forget()
    assert study.afresh()["corrected_tiers"] == "nuclei"
    assert list(study.tiers()) == ["phrases", "nuclei", "nuclei (auto)", "syllables", "filled_pauses"]
    assert study.tiers()["nuclei"] == edited
    assert len(study.tiers()["syllables"].labelled) == 14


def test_saving_from_an_editor_that_was_open_during_a_run(study):
    study.afresh()
    in_editor = study.tiers()
    stricter = study.afresh(STRICTER)
    study.save([*list(in_editor.values())[:3], IntervalTier("filled_pauses", ONE_FILLER)])
    row = study.afresh(STRICTER)
    assert (row["corrected_tiers"], row["n_syllables"]) == ("filled_pauses", stricter["n_syllables"])
    assert "earlier run" in row["message"]


def test_an_accepted_tier_is_kept_like_a_corrected_one(study):
    study.afresh()
    checked = study.tiers()["filled_pauses"]
    assert phonoflu.accept(study.out, ["a"], tiers=["filled_pauses"]).rows[0]["accepted_tiers"] == "filled_pauses"
    study.forget()
    study.afresh()
    assert study.afresh({"filled_pauses.cut_multiplier": 50})["accepted_tiers"] == "filled_pauses"
    study.afresh(preset="kondo2020")
    assert study.afresh({"filled_pauses.cut_multiplier": 50})["n_filled_pauses"] == 2
    assert (study.tiers()["filled_pauses"], study.tiers()["filled_pauses (auto)"].labelled) == (checked, [])
    study.delete("filled_pauses")
    assert study.afresh()["accepted_tiers"] == ""
    with pytest.raises(phonoflu.UsageError, match="Did you mean 'filled_pauses'"):
        phonoflu.accept(study.out, tiers=["filled_pause"])


def test_a_tier_with_a_stages_name_is_not_used_for_that_alone(study):
    study.give(IntervalTier("filled_pauses", ONE_FILLER))
    row = study.afresh()
    assert list(study.tiers()) == ["filled_pauses", "phrases", "nuclei", "syllables", "filled_pauses (auto)"]
    assert row["n_filled_pauses"] == 2
    assert "--use filled_pauses=filled_pauses" in row["message"]
    study.edit("filled_pauses (auto)", items=[])
    assert (study.afresh()["n_filled_pauses"], len(study.tiers()["filled_pauses (auto)"].labelled)) == (0, 2)
    row = study.afresh(use={"filled_pauses": "filled_pauses"})
    assert (row["n_filled_pauses"], row["manual_tiers"]) == (1, "filled_pauses")


def test_a_users_tier_follows_whichever_side_changed_and_a_clash_keeps_both(study):
    def notes(label):
        return IntervalTier("notes", [Interval(1, 2, label)])

    def state():
        message = study.afresh()["message"]
        return {name: t.labelled[0].label for name, t in study.tiers().items() if "notes" in name}, "both" in message

    study.give(notes("first"))
    study.afresh()
    study.give(notes("second"))
    assert state() == ({"notes": "second"}, False)
    study.edit("notes", items=notes("in output").items)
    assert state() == ({"notes": "in output"}, False)
    study.give(notes("third"))
    assert state() == ({"notes": "in output", "notes (input)": "third"}, True)
    study.delete("notes (input)")
    assert state() == ({"notes": "in output"}, False)


def test_half_a_phrase_left_unlabelled_is_flagged(study):
    study.afresh()
    first, *rest = study.tiers()["phrases"].labelled
    study.edit("phrases", items=[first._replace(end=first.start + 0.3), *rest])
    assert "a silent pause has nuclei in it" in study.afresh()["message"]


def test_new_audio_under_a_correction_is_flagged(study, data):
    study.afresh()
    study.edit("filled_pauses", items=ONE_FILLER)
    study.afresh()
    shutil.copyfile(data / "audio/truncated.wav", study.inputs / "a.wav")
    assert "The audio has changed since filled_pauses was corrected" in study.afresh()["message"]


def test_a_textgrid_that_praat_cannot_read_is_left_alone(study):
    study.afresh()
    half = study.textgrid.read_bytes()[:2000]
    study.textgrid.write_bytes(half)
    assert study.afresh(STRICTER)["status"] == "failed"
    assert study.textgrid.read_bytes() == half


@pytest.mark.parametrize("moment", ["while computing", "between the last look and the swap"])
def test_a_save_during_a_run_is_kept(study, monkeypatch, moment):
    study.afresh()
    grid = read_textgrid(study.textgrid)
    write_textgrid(
        replace(grid, tiers=[*grid.tiers[:3], IntervalTier("filled_pauses", ONE_FILLER)]), study.inputs / "saved"
    )
    module, name, call = (
        (job, "analyze_recording", 1) if moment == "while computing" else (editing, "read_if_present", 2)
    )
    original, calls = getattr(module, name), []

    def save_in_place_after(*arguments, **options):
        result = original(*arguments, **options)
        calls.append(name)
        if len(calls) == call:
            study.textgrid.write_bytes((study.inputs / "saved").read_bytes())
        return result

    monkeypatch.setattr(module, name, save_in_place_after)
    assert study.afresh(STRICTER)["corrected_tiers"] == "filled_pauses"
    assert study.tiers()["filled_pauses"].labelled == ONE_FILLER


def test_an_interrupted_run_leaves_no_false_correction(study, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    first = study.afresh()
    with monkeypatch.context() as patch:
        patch.setattr(editing, "_swap", interrupt)
        with pytest.raises(KeyboardInterrupt):
            study.afresh(STRICTER)
    assert study.afresh() | {"message": ""} == first


def test_compared_tiers_stand_beside_and_their_edits_are_kept(study):
    study.afresh({"segments.order": 4}, preset="kondo2020", compare=["dejong2021"])
    assert list(study.tiers())[2:] == [f"{stage} (dejong2021)" for stage in STAGES]
    assert study.analysis.tables["measures.dejong2021.csv"].n_syllables[0] == 16
    study.edit("filled_pauses (dejong2021)", items=ONE_FILLER)
    study.afresh(preset="kondo2020", compare=["dejong2021"])
    assert study.analysis.tables["measures.dejong2021.csv"].n_filled_pauses[0] == 2
    study.afresh(preset="kondo2020")
    assert [tier.labelled for name, tier in study.tiers().items() if "dejong" in name] == [ONE_FILLER]
    assert not (study.out / "measures.dejong2021.csv").exists()


def test_a_changed_table_is_backed_up(study):
    study.afresh()
    mine = (study.out / "measures.csv").read_bytes() + b"my own row\n"
    (study.out / "measures.csv").write_bytes(mine)
    study.afresh()
    assert [path.read_bytes() for path in (study.out / ".phonoflu/backups").glob("*.csv")] == [mine]


STEPS = st.one_of(
    st.tuples(st.just("run"), st.sampled_from([{}, {"phrases.min_pause": 0.1}, STRICTER]), st.integers(0, 3)),
    st.tuples(st.just("edit"), st.integers(0, 20)),
    st.tuples(st.just("rename"), st.integers(0, 20), st.sampled_from(["mine", "nuclei", "phrases (auto)", "notes"])),
    st.tuples(st.just("give"), st.sampled_from(["notes", "phrases", "phrases (auto)", "filled_pauses"])),
    st.tuples(st.sampled_from(["accept", "forget", "reverse", "take back"])),
)


@settings(max_examples=150)
@given(st.lists(STEPS, min_size=3, max_size=12))
def test_no_sequence_of_edits_and_runs_loses_an_edit(new_study, steps):
    """Each edit leaves a mark that no other has; every mark must still be there after the last run."""
    study, marks = new_study("short_400ms.flac"), []
    study.afresh()
    for number, (action, *arguments) in enumerate(steps):
        tiers = list(read_textgrid(study.textgrid).tiers)
        if action == "run":
            options = [{}, {"stages": ["phrases"]}, {"compare": ["dejong2021"]}, {"use": {"phrases": "notes"}}]
            study.afresh(arguments[0], **options[arguments[1]])
        elif action in ("edit", "rename"):
            at = arguments[0] % len(tiers)
            items = list(tiers[at].items) or [Point(0.1)]
            if action == "edit":
                marks.append(f"<mark {number}>")
                items[0] = items[0]._replace(label=items[0].label + marks[-1])
                tiers[at] = replace(tiers[at], items=items)
            else:
                tiers[at] = replace(tiers[at], name=arguments[1])
            study.save(tiers)
        elif action == "give":
            study.give(IntervalTier(arguments[0], [Interval(0.1, 0.3, f"version {number}")]))
        elif action == "accept" and (study.out / ".phonoflu").exists():
            phonoflu.accept(study.out, tiers=["phrases"])
        elif action == "forget" and (study.out / ".phonoflu").exists():
            study.forget()
        elif action == "reverse":
            study.save(reversed(tiers))
        elif action == "take back":
            study.own.unlink(missing_ok=True)
    study.afresh()
    study.afresh({"measures.text": "words"})
    text = study.textgrid.read_text(encoding="utf-8")
    assert [mark for mark in marks if mark not in text] == []
    study.afresh({"measures.text": "nothing that reaches a tier"})
    assert study.textgrid.read_text(encoding="utf-8") == text


def test_a_folder_in_format_1_still_tells_its_tiers_apart(study, data):
    """It was made with another dip, and its filled pauses were accepted. Never make this fixture anew."""
    shutil.copytree(data / "format1", study.out, ignore=shutil.ignore_patterns("study"))
    accepted = study.tiers()["filled_pauses"]
    row = study.afresh()
    assert (row["corrected_tiers"], row["accepted_tiers"], row["n_syllables"]) == ("", "filled_pauses", 16)
    assert study.tiers()["filled_pauses"] == accepted
