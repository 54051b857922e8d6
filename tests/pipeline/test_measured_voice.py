"""An interview under the default preset: whose row it is, and how corrections change that."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

import phonoflu
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier
from phonoflu.corrections.history import History
from phonoflu.measures.voices import Conversation
from phonoflu.pipeline.measured_voice import Measured, choice_of, choose_voice
from phonoflu.plugin.requests import answer
from tests.conftest import Study

TURN = 9  # seconds: the woman asks, the man answers, and both again, she for longer
TWO = {"turns.speakers": 2}  # counting the voices has tests of its own


def write_interview(data, path, gain=1.0):
    woman, man = (Audio.from_file(data / f"reference/{name}_16k.flac").samples for name in ("female", "male"))
    parts = [np.pad(part[: TURN * RATE], (0, max(TURN * RATE - len(part), 0))) for part in (woman * gain, man)]
    samples = np.concatenate([*parts, *parts, parts[0]])
    soundfile.write(path, samples + 1e-5 * np.random.default_rng(0).standard_normal(len(samples)), RATE, "PCM_24")


@pytest.fixture(scope="module")
def first_run(data, tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("interview")
    write_interview(data, folder / "talk.wav")
    study = Study(folder / "study", folder / "talk.wav")
    study.run(TWO, preset="default")
    return study


@pytest.fixture
def interview(first_run, tmp_path):
    study = Study(tmp_path / "study", first_run.inputs / "a.wav")
    shutil.copytree(first_run.out, study.out)
    return study


def run(study, settings=None, **options):
    return study.run(settings, preset=None, **options)


def voices(study):
    return pd.read_csv(study.out / "measures.voices.csv", index_col="voice")


def test_two_voices_need_a_choice_and_then_measure_as_true_turns_do(interview, command):
    row = run(interview)
    assert (row["status"], row["n_speakers"], row["measured_voice"]) == ("partial", 2, "S1")
    assert "phonoflu voice" in row["message"]
    assert voices(interview).n_syllables.sum() == len(interview.tiers()["nuclei"].items)
    command("voice", interview.out, "a", "s2")
    row = run(interview)
    assert (row["status"], row["measured_voice"], row["measured_share"] < 0.5) == ("ok", "S2", True)
    events = pd.read_csv(phonoflu.export(interview.out, "events").written[0])
    assert [(events.event == name).sum() for name in ("nucleus", "silent_pause")] == [
        row["n_syllables"],
        row["n_silent_pauses"],
    ]
    assert (
        f", {row['n_syllables']}, {row['n_silent_pauses']}, "
        in phonoflu.export(interview.out, "dejong2021").written[-1].read_text()
    )

    who = IntervalTier("who", [Interval(TURN * n, TURN * (n + 1), "IL"[n % 2]) for n in range(5)])
    write_textgrid(Grid(0, 5 * TURN, [who]), interview.own)
    true = run(interview, {"labels.turns": "L"}, use={"turns": "who"})
    assert (true["measured_voice"], true["n_speakers"], "turns" in interview.tiers()) == ("L", 2, False)
    for name in ("speech_rate", "articulation_rate", "n_silent_pauses", "mean_silent_pause_s", "segment_time_s"):
        assert row[name] == pytest.approx(true[name], rel=0.05), name


def test_the_tables_choice_survives_new_numbers_and_an_unchosen_row_is_not_pooled(interview):
    table = interview.inputs / "list.csv"
    table.write_text("id,audio,speaker,Measured voice\na,a.wav,1,S2\nb,a.wav,2,\nc,a.wav,3,S5\n")
    analysis = phonoflu.analyze(table, interview.out, jobs=0)
    assert list(analysis.measures.status) == ["ok", "partial", "partial"]
    assert list(analysis.tables["measures.speakers.csv"].speaker) == ["1"]
    swapped = [
        turn._replace(label={"S1": "S2", "S2": "S1"}[turn.label]) for turn in interview.tiers()["turns"].labelled
    ]
    interview.edit("turns", items=swapped)
    row = phonoflu.analyze(table, interview.out, jobs=0).rows[0]
    assert (row["measured_voice"], row["n_syllables"]) == ("S1", analysis.rows[0]["n_syllables"])


def test_a_choice_outlasts_a_run_on_a_stretch_without_that_voice(interview):
    phonoflu.choose_voice(interview.out, "a", "S2")
    row = run(interview, {"audio.end": TURN, "turns.speakers": "auto"})
    assert (row["status"], "you chose" in row["message"]) == ("partial", True)
    row = run(interview, {"audio.end": 0, **TWO})
    assert (row["status"], row["measured_voice"]) == ("ok", "S2")


def test_a_choice_holds_on_any_stretch_in_which_that_voice_speaks():
    speech = [Interval(10 * at, 10 * at + 1 + at / 4, "S2" if at % 2 else "S1") for at in range(30)]
    history = History(voice=choice_of(Conversation(speech), "S2", "", "audio"))
    start = Conversation([part._replace(label={"S1": "S2", "S2": "S1"}[part.label]) for part in speech[:4]])
    assert choose_voice(start, (history, "", "audio"), dict, has_samples=False, take_most=False) == Measured("S1")


@pytest.mark.parametrize("names", [("S1", "S2"), ("learner", "teacher")])
def test_voices_keep_their_checked_labels_where_the_stretch_has_grown(interview, names):
    man = voices(interview).n_syllables["S2"]
    run(interview, {"audio.end": 2 * TURN})
    turns = interview.tiers()["turns"].labelled
    interview.edit("turns", items=[turn._replace(label=names[turn.middle < TURN]) for turn in turns])
    phonoflu.accept(interview.out, tiers=["turns"])
    run(interview, unset=["audio.end"])
    assert set(voices(interview).index) == set(names)
    assert voices(interview).n_syllables[names[0]] == pytest.approx(man, abs=1)


def test_phrases_of_one_voice_alone_are_named_until_a_person_stands_by_the_others_turns(interview):
    before = run(interview, {"turns.measured": "most"})
    interview.edit(
        "phrases", items=[each for each in interview.tiers()["phrases"].labelled if each.middle // TURN % 2 == 0]
    )
    assert "accept turns" in run(interview)["message"]
    row = phonoflu.accept(interview.out, tiers=["turns"]).rows[0]
    assert (row["status"], "accept turns" in row["message"]) == ("ok", False)
    assert (row["n_silent_pauses"], row["total_time_s"]) == (before["n_silent_pauses"], before["total_time_s"])


def test_who_speaks_most_an_interviewers_sample_and_one_voice(interview, data, monkeypatch):
    assert run(interview, {"turns.measured": "most"})["status"] == "ok"
    man = voices(interview).n_syllables["S2"]
    monkeypatch.chdir(data / "reference")
    row = run(interview, {"turns.interviewer": "female_16k.flac"}, unset=["turns.measured"])
    assert (row["status"], row["measured_voice"], row["n_syllables"]) == ("ok", "S1", man)
    monkeypatch.undo()
    row = run(interview, {"turns.speakers": 1})
    assert (row["n_speakers"], row["n_syllables"]) == (1, len(interview.tiers()["nuclei"].items))


def test_a_far_softer_voice_is_not_the_one_to_measure(interview, data):
    write_interview(data, interview.inputs / "a.wav", gain=0.07)
    row = run(interview)
    assert (row["status"], row["n_speakers"], row["measured_voice"]) == ("ok", 2, "S1")
    assert row["measured_share"] < 0.5


def test_corrections_to_turns_and_noises_change_the_measures(interview):
    before = run(interview, {"turns.measured": "most"})
    first, *others = interview.tiers()["turns"].labelled
    interview.edit("turns", items=[first._replace(label="S2"), *others])
    row = phonoflu.choose_voice(interview.out, "a", 2.5 * TURN).rows[0]
    assert row["n_syllables"] == pytest.approx(before["n_syllables"] * 2 / 3, abs=1)
    phrase = next(phrase for phrase in interview.tiers()["phrases"].labelled if phrase.start > 2 * TURN + 2)
    interview.edit("noises", items=[Interval(phrase.start - 0.05, phrase.end + 0.05, "laugh")])
    laughed = run(interview)
    assert laughed["n_syllables"] < row["n_syllables"]
    assert laughed["total_time_s"] == pytest.approx(row["total_time_s"] - phrase.duration - 0.1, abs=0.02)


def test_checked_events_that_went_to_another_voice_are_counted(interview):
    message = phonoflu.accept(interview.out, tiers=["nuclei"]).rows[0]["message"]
    assert (
        f"{voices(interview).n_syllables['S2']} of the {voices(interview).n_syllables.sum()} checked nuclei" in message
    )


def test_the_scorer_hears_only_the_measured_voice(interview, data, scorer):
    phonoflu.choose_voice(interview.out, "a", "S2")
    score = run(interview, models=["english-l2"])["fluency_score"]
    assert phonoflu.apply_model(interview.out, "english-l2")["predictions"][0]["fluency_score"] == score
    (alone,) = phonoflu.analyze(
        data / "reference/male_16k.flac", models=["english-l2"], settings={"audio.end": TURN}
    ).rows
    assert score == pytest.approx(alone["fluency_score"], abs=0.3)


def test_our_own_turns_can_select_the_speech(interview):
    for _ in range(2):
        row = run(interview, {"labels.turns": "S2"}, use={"turns": "turns"})
        assert (row["status"], row["measured_voice"]) == ("ok", "S2")


def test_our_turns_come_back_through_the_plugin_as_a_correction(interview, tmp_path):
    grid = read_textgrid(interview.textgrid)
    shutil.copy(interview.inputs / "a.wav", tmp_path / "x.wav")
    turns = [turn._replace(label="S1") for turn in grid.find("turns").labelled]
    write_textgrid(replace(grid, tiers=[IntervalTier("turns", turns)]), tmp_path / "x.TextGrid")
    assert answer(tmp_path / "x", "selection", "a", "default", "en", "", "")["message"] == ""
    assert [tier.name for tier in read_textgrid(tmp_path / "x.reply.TextGrid").tiers][1:3] == ["turns", "turns (auto)"]


def test_a_stage_alone_gives_the_tier_of_a_full_run(first_run):
    for stage in ("turns", "nuclei"):
        alone = phonoflu.analyze(first_run.inputs, stages=[stage], settings=TWO, jobs=0).textgrid.get_tier_by_name(
            stage
        )
        assert list(alone) == list(first_run.analysis.textgrid.get_tier_by_name(stage))


def test_a_users_tier_that_had_a_new_stages_name_stays_theirs(study, encoder):
    study.run()
    theirs = IntervalTier("turns", [Interval(0, 2, "question")])
    study.save([*study.tiers().values(), theirs])
    study.run()
    for _ in range(2):
        row = study.run(preset="default")
        assert (row["n_syllables"], row["corrected_tiers"]) == (18, "")
        assert (study.tiers()["turns"].labelled, "turns (auto)" in study.tiers()) == (list(theirs.items), True)


def test_no_automatic_noise_lies_over_checked_speech(new_study, encoder):
    study = new_study("piano_then_speech.flac")
    study.run(preset="default")
    music = study.tiers()["noises"].labelled[0]
    sung = Interval(music.start, music.middle, "sung")
    study.edit("phrases", items=[sung, *study.tiers()["phrases"].labelled])
    run(study)
    assert study.tiers()["noises"].labelled[0] == music._replace(start=music.middle)


def test_the_warning_about_nuclei_in_a_pause_goes_with_its_cause(study, encoder):
    study.run(preset="default")
    first, *others = study.tiers()["phrases"].labelled
    study.edit("phrases", items=[first, others[0], *others[2:]])
    assert "has nuclei in it" in run(study)["message"]
    study.edit("noises", items=[others[1]._replace(label="laugh")])
    assert run(study)["message"] == ""
    study.delete("noises")
    assert "has nuclei in it" in run(study)["message"]
    assert phonoflu.accept(study.out, tiers=["nuclei"]).rows[0]["message"] == ""


def test_a_long_pause_of_a_lone_voice_is_named(data, encoder):
    speech = Audio.from_file(data / "audio/clean.wav").samples
    (row,) = phonoflu.analyze(np.concatenate([speech, np.zeros(6 * RATE), speech]), sample_rate=RATE).rows
    assert (row["status"], row["n_speakers"], "over 5 s counts at 7.0" in row["message"]) == ("ok", 1, True)
