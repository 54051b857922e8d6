"""Tiers from other tools are checked before a measure uses them."""

import math
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import phonoflu
from phonoflu.annotation.textgrid import write_textgrid
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, Point, PointTier
from phonoflu.text.counting import count_words


def tier(name, *spans):
    return IntervalTier(name, [Interval(*span) for span in spans])


def overlapping(name, *spans):
    return IntervalTier(name, [Interval(*span) for span in spans], (0, 7.7211875))


@pytest.fixture
def beside(study, data):
    def run(name, settings=None, **use):
        shutil.copyfile(data / f"faults/{name}.TextGrid", study.own)
        return study.afresh(settings, use=use)

    return run


@pytest.mark.parametrize(
    ("name", "said", "words"),
    [
        ("bracketed_tags", "", 15),
        ("fillers_brackets", "", 15),
        ("fillers_chat", "", 15),
        ("zero_length_word", "'words' has zero-length intervals at 4.19 s", 16),
        ("overlapping", "'words' has overlapping intervals at 2.50 s", None),
        ("reversed", "'words' has reversed intervals at 2.50 s", None),
        ("word_in_pause", "'words' has a word inside a silent pause at 4.60 s", None),
        ("blank_over_speech", "'words' is blank over speech at 2.65 s", None),
    ],
)
def test_a_words_tier_is_checked_unless_it_is_only_carried_along(beside, study, name, said, words, encoder):
    assert (beside(name)["status"], study.analysis.rows[0]["message"]) == ("ok", "")
    row = study.run(preset="default")
    assert (row["status"], row.get("n_words")) == ("ok" if words else "partial", words)
    assert (said in row["message"], bool(row["message"]), row["n_filled_pauses"]) == (True, bool(said), 2)


@pytest.mark.parametrize("name", ["fillers_commas", "fillers_brackets", "fillers_chat"])
def test_labels_match_whatever_their_marks(beside, study, name):
    row = beside(name, {"labels.filled_pauses": "uh,um"}, filled_pauses="words", events="words")
    assert (row["n_filled_pauses"], row["message"]) == (2, "")
    assert {"uh", "um"} < set(study.analysis.tables["measures.labels.csv"].label)
    assert phonoflu.agree(study.out, "words", "filled_pauses", labels=["uh", "um"]).summary["hits"] == 2


def test_signs_that_tell_labels_apart_stay(study):
    study.give(PointTier("tones", [Point(1, "H*"), Point(2, "H%"), Point(3, "h*,")]))
    study.run({"labels.events": "H*"}, use={"events": "tones"})
    assert study.analysis.tables["measures.labels.csv"][["label", "count"]].values.tolist() == [["h*", 2]]


def test_a_label_that_matches_nothing_is_named_with_those_that_exist(beside):
    message = beside("fillers_commas", {"labels.filled_pauses": "uh,ehm"}, filled_pauses="words")["message"]
    assert all(part in message for part in ("'ehm'", "um,", "think"))


def test_a_label_or_a_clause_tier_that_only_some_recordings_have_is_no_fault(study):
    shutil.copy(study.inputs / "a.wav", study.inputs / "b.wav")
    write_textgrid(Grid(0, 7.72, [tier("fp", (1.4, 1.7, "uh"))]), study.inputs / "b.TextGrid")
    study.give(tier("fp", (1.4, 1.7, "um")), tier("clauses", (0.4, 2.2, "1"), (2.2, 7.2, "2")))
    study.run({"labels.filled_pauses": "uh,um"}, use={"clauses": "clauses", "filled_pauses": "fp"})
    table = study.analysis.measures
    assert (list(table.status), list(table.message)) == (["ok", "ok"], ["", ""])
    assert (table.n_mid_clause_pauses[0], math.isnan(table.n_mid_clause_pauses[1])) == (2, True)
    row = study.run(use={"clauses": "cluases"})
    assert (row["status"], "'cluases'" in row["message"]) == ("partial", True)


def test_a_tier_can_be_chosen_by_its_number(beside, study):
    row = beside("two_tiers_one_name", filled_pauses="A")
    assert (row["status"], "n_filled_pauses" in row, "1 or 2" in row["message"]) == ("partial", False, True)
    assert beside("two_tiers_one_name", filled_pauses="2")["n_filled_pauses"] == 1
    assert "a,filled_pause,A,manual,3," in phonoflu.export(study.out, "events").written[0].read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("role", "given", "said", "column"),
    [
        ("phrases", overlapping("x", (0.4, 3, "a"), (2.5, 7, "b")), "overlapping intervals at 2.50", "n_silent_pauses"),
        (
            "clauses",
            overlapping("x", (0.4, 7.2, "a"), (2.3, 3.7, "b")),
            "nested intervals at 2.30",
            "n_mid_clause_pauses",
        ),
        ("clauses", tier("x", (0.4, 3.7, "a")), "blank over speech at 5.2", "n_mid_clause_pauses"),
        ("filled_pauses", tier("x", (1, 5, "um")), "many seconds at 1.00", "n_filled_pauses"),
        ("words", tier("x", (0.4, 7.2, "think")), "many seconds at 0.40", "n_words"),
        ("nuclei", PointTier("x", [Point(0.5), Point(0.8), Point(1.5)]), "blank over speech", "n_syllables"),
        ("turns", IntervalTier("x", [Interval(0, 21, "L")], (0, 21)), "ends at 21.00 s", "n_syllables"),
        ("filled_pauses", IntervalTier("x", [Interval(0, 2)], (0, 2)), "ends at 2.00 s", "n_filled_pauses"),
    ],
)
def test_a_fault_empties_the_measures_that_it_would_falsify(study, role, given, said, column):
    study.give(given)
    row = study.run(use={role: "x"})
    assert (row["status"], column in row, said in row["message"], "'x'" in row["message"]) == (
        "partial",
        False,
        True,
        True,
    )


@pytest.mark.parametrize("labels", ["A", ""])
def test_a_turn_stays_whole_around_anothers_short_one(study, labels):
    whole = study.run()
    study.give(overlapping("who", (0, 7.7211875, "A"), (3.0, 3.3, "B")))
    row = study.run({"labels.turns": labels}, use={"turns": "who"})
    assert (row["status"], row["n_syllables"]) == ("ok", whole["n_syllables"])


def test_a_nucleus_on_the_boundary_of_two_turns_counts_once(study):
    points = [Point(time / 2) for time in range(1, 15)]
    study.give(tier("who", (0, 3, "A"), (3, 7.7, "B")), PointTier("vowels", points))
    assert study.run(use={"turns": "who", "nuclei": "vowels"})["n_syllables"] == len(points)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("*PAR:\t&-um I [/] I want (.) <to the> [//] a ball [: word] &=laughs 0is xxx +... \x15120_3400\x15", 8),
        ("@Begin\n*PAR:\t(be)cause it's late .\n%mor:\tconj|because pro|it adj|late .\n@End", 3),
        ("so [door slams] we left (laughs) <unk> {spn}", 3),
        ("in 2016 I paid 13 pounds - 0 more", 8),
    ],
)
def test_tags_and_codes_are_not_words(text, count):
    assert count_words(text) == count


@given(st.text("ab [](){}<>&=*%@:\t\n0.", max_size=60))
def test_marks_never_make_more_words_than_there_are_letters(text):
    assert 0 <= count_words(text) <= sum(map(str.isalnum, text))


def test_a_file_name_is_no_text_and_a_count_has_no_decimals(data, tmp_path):
    audio = data / "audio/short_400ms.flac"
    (tmp_path / "list.csv").write_text(f"id;audio;text;n_words\na;{audio};texts/P01 task 1.docx;\nb;{audio};;1,200\n")
    first, second = phonoflu.analyze(tmp_path / "list.csv", preset="kondo2020", jobs=0).rows
    assert ("n_words" in first, "file's name" in first["message"], second["n_words"]) == (False, True, 1200)


def test_the_2021_method_says_when_little_is_voiced(data):
    (row,) = phonoflu.analyze(data / "audio/whispered.flac", preset="dejong2021").rows
    assert (row["n_syllables"] < 6, "Little is voiced" in row["message"]) == (True, True)
