"""Whose speech and where, and measures from people's own tiers."""

import shutil

import numpy as np
import parselmouth
import pytest

import phonoflu
from phonoflu.annotation.textgrid import write_textgrid
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, Point, PointTier

COUNTS = ("n_syllables", "n_silent_pauses", "n_filled_pauses")


def tier(name, *spans):
    return IntervalTier(name, [Interval(*span) for span in spans])


@pytest.fixture
def interview(data, tmp_path):
    """A quiet learner says the same twice; a loud interviewer speaks before each turn, on the other channel too."""
    learner, other = (
        parselmouth.Sound(str(data / path)).values[0] for path in ("audio/clean.wav", "reference/female_16k.flac")
    )
    learner, other = np.pad(0.03 * learner, (0, 128_000 - len(learner))), other[:128_000]
    left = np.concatenate([other, learner, other, learner])
    parselmouth.Sound(np.array([left]), 16_000).save(str(tmp_path / "a.wav"), "WAV_24")
    turns = tier("Who", *((8 * n, 8 * n + 8, label) for n, label in enumerate(["INT", "learner", "INT", "Learner "])))
    write_textgrid(Grid(0, 32, [turns]), tmp_path / "a.TextGrid")
    return tmp_path / "a.wav"


@pytest.mark.parametrize("preset", ["default", "dejong2021"])
def test_only_the_learners_turns_are_measured(interview, data, preset, encoder):
    (alone,) = phonoflu.analyze(data / "audio/clean.wav", preset=preset).rows
    analysis = phonoflu.analyze(interview, preset=preset, use={"turns": "who"}, settings={"labels.turns": "learner"})
    (row,) = analysis.rows
    assert (row["duration_s"], row["n_silent_pauses"]) == (16, 2 * alone["n_silent_pauses"])
    assert row["n_syllables"] == pytest.approx(2 * alone["n_syllables"], abs=2)
    assert row["articulation_rate"] == pytest.approx(alone["articulation_rate"], rel=0.07)
    for automatic in (each for each in analysis.textgrid.tiers if each.name not in ("Who", "noises")):
        assert {(item.start_time + item.end_time) / 2 // 8 for item in automatic} == {1, 3}, automatic.name
    intervals, speakers = (analysis.tables[f"measures.{name}.csv"] for name in ("intervals", "speakers"))
    assert (list(intervals.start_s), intervals.n_syllables.sum()) == ([8, 24], row["n_syllables"])
    assert (list(speakers.speaker), speakers.speech_rate[0]) == (["learner"], pytest.approx(row["speech_rate"]))


def test_a_time_window_keeps_the_recordings_clock(interview):
    analysis = phonoflu.analyze(
        interview, stages=["phrases"], settings={"audio.start": 24, "audio.end": 40, "phrases.min_pause": 0.35}
    )
    assert (analysis.rows[0]["duration_s"], analysis.rows[0]["n_silent_pauses"]) == (8, 3)
    assert 24 < analysis.textgrid.get_tier_by_name("phrases")[0].start_time < 25


def test_a_channel_can_be_picked(data):
    def row(channel):
        return phonoflu.analyze(
            data / "audio/stereo_right_only.flac", stages=["phrases"], settings={"audio.channel": channel}
        ).rows[0]

    assert [row(channel)["status"] for channel in (1, 2, 3)] == ["no_speech", "ok", "failed"]
    assert "the recording has 2" in row(3)["message"]


def test_a_missing_tier_is_never_passed_over_in_silence(study):
    study.give(tier("words", (1, 2, "x")))
    row = study.run(use={"filled_pauses": "fp"})
    assert (row["status"], row["manual_tiers"]) == ("partial", "")
    assert "no tier 'fp' (there are 'words')" in row["message"]
    assert study.run(use={"turns": "speaker"})["status"] == "failed"


def test_measures_from_manual_tiers_alone(study):
    study.give(
        tier("silences", (0, 1, "silent"), (1, 3, "sounding"), (3, 4, "silent"), (4, 6, "sounding")),
        tier("vowels", (1.1, 1.3, "a"), (2, 2.2, "i"), (4.1, 4.5, "@"), (5, 5.2, "o")),
        tier("words", (1, 2, "I"), (2, 3, "think"), (3, 4, "sp"), (4, 4.6, "Um"), (5, 6, "so")),
        tier("clauses", (1, 6, "1")),
        PointTier("repairs", [Point(2, "rep"), Point(5, "REP"), Point(5.5, "fs")]),
    )
    use = {
        "phrases": "silences",
        "nuclei": "vowels",
        "filled_pauses": "words",
        "clauses": "clauses",
        "events": ["repairs"],
    }
    row = study.run({"labels.filled_pauses": "uh,um"}, use=use)
    assert [row[name] for name in COUNTS] == [4, 1, 1]
    assert (row["articulation_rate"], row["n_pruned_syllables"], row["n_mid_clause_pauses"]) == (1, 3, 1)
    labels = study.analysis.tables["measures.labels.csv"].set_index("label")
    assert (dict(labels["count"]), labels.per_100_syllables["rep"]) == ({"fs": 1, "rep": 2}, 50)


def test_labels_typed_into_a_corrected_tier_are_counted(study):
    study.run()
    study.edit("filled_pauses", items=[Interval(1.4, 1.7, "um"), Interval(4.2, 4.4, "uh")])
    study.run(use={"events": "filled_pauses"}, settings={"labels.events": "uh,um,er"})
    labels = study.analysis.tables["measures.labels.csv"]
    assert dict(zip(labels.label, labels["count"], strict=True)) == {"er": 0, "uh": 1, "um": 1}


def test_measures_from_a_textgrid_of_the_2021_scripts(data, tmp_path):
    shutil.copy(data / "reference/female_16k.flac", tmp_path)
    shutil.copy(data / "reference/dejong2021/as_published/female_16k.auto.TextGrid", tmp_path)
    use = {"phrases": "Phrases", "nuclei": "Nuclei", "filled_pauses": "DFauto (English)"}
    (row,) = phonoflu.analyze(tmp_path, preset="dejong2021", use=use, settings={"nuclei.min_dip_db": 9}).rows
    assert [row[name] for name in COUNTS] == [24, 3, 6]
    assert (round(row["speech_rate"], 2), round(row["articulation_rate"], 2)) == (2.72, 4.12)


def test_the_word_count_comes_from_a_column_a_text_or_a_tier(data, tmp_path):
    audio = data / "audio/clean.wav"
    write_textgrid(Grid(0, 7, [tier("Words", (1, 2, "one"), (2, 3, "sil"), (3, 4, "two"))]), tmp_path / "w.TextGrid")
    (tmp_path / "list.csv").write_text(
        f"id,audio,textgrid,n_words,text\na,{audio},,15,x\nb,{audio},,,three - short words\n"
        f"c,{audio},w.TextGrid,,\nd,{audio},,,\n"
    )
    table = phonoflu.analyze(tmp_path / "list.csv", preset="kondo2020", jobs=0).measures
    assert list(table.n_words.fillna(-1)) == [15, 3, 2, -1]
    assert list(table.table_n_words) == ["15", "", "", ""]
    assert list(table.silent_breaks_per_word.isna()) == [False, False, False, True]
    assert table.silent_breaks_per_s.notna().all()


def test_a_lower_threshold_shows_its_pauses_in_a_tier(study):
    alone = study.run({"phrases.min_pause": 0.06})
    row = study.afresh({"measures.pause_thresholds": [0.06, 0.7]})
    assert (
        row["n_silent_pauses_60ms"] == alone["n_silent_pauses"] > row["n_silent_pauses"] > row["n_silent_pauses_700ms"]
    )
    assert len(study.tiers()["short_pauses"].labelled) == alone["n_silent_pauses"] - row["n_silent_pauses"]


def test_a_speakers_recordings_are_pooled_before_dividing(data, tmp_path):
    (tmp_path / "list.csv").write_text(f"audio,Speaker\n{data}/audio/clean.wav,01\n{data}/audio/truncated.wav,01\n")
    analysis = phonoflu.analyze(tmp_path / "list.csv", preset="dejong2021", jobs=0)
    ((_, pooled),), rows = analysis.tables["measures.speakers.csv"].iterrows(), analysis.measures
    assert (pooled.speaker, pooled.n_recordings) == ("01", 2)
    assert pooled.speech_rate == pytest.approx(rows.n_syllables.sum() / rows.total_time_s.sum())
