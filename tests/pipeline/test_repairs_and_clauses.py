"""The stages `repairs` and `clauses` in a study. The words come from test_words.py's stand-ins."""

import pytest

import phonoflu
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.pipeline import graph
from phonoflu.pipeline.from_words import words_by_turn
from phonoflu.stages.clauses import mark_clauses
from phonoflu.stages.repairs import mark_repairs
from tests.pipeline.test_words import SAID, VERBATIM, StandIns, run, said

THE = Interval(0.9, 1.11, "repetition")


@pytest.fixture(autouse=True)
def networks(monkeypatch):
    return StandIns(monkeypatch)


def timed(text, start=0.0):
    return [Interval(start + at / 2, start + (at + 1) / 2, word) for at, word in enumerate(text.split())]


def conversation(*parts):
    """Each part is a voice and its words, at two words a second."""
    words, turns = timed(" ".join(text for _, text in parts)), []
    for voice, text in parts:
        start = turns[-1].end if turns else 0
        turns.append(Interval(start, start + len(text.split()) / 2, voice))
    tiers = {"turns": IntervalTier("turns", turns), "words": IntervalTier("words", words)}
    spoken = words_by_turn(tiers, [Interval(0, 99)], 1.0)
    repairs = mark_repairs(spoken)
    return repairs.labelled, [clause.label for clause in mark_clauses(spoken, repairs).labelled]


def test_an_echo_of_another_voice_is_no_repetition():
    parts = ("S2", "did you go to the"), ("S1", "to the zoo with my"), ("S2", "with your son"), ("S1", "my son")
    assert conversation(*parts) == ([], [text for _, text in parts])


def test_a_backchannel_breaks_neither_a_repair_nor_a_clause():
    repairs, clauses = conversation(("S1", "we went to the"), ("S2", "yeah"), ("S1", "to the zoo"))
    assert (repairs, clauses) == ([Interval(1, 2, "repetition")], ["we went to the to the zoo"])


def test_selected_turns_are_taken_one_by_one():
    tiers = {"words": IntervalTier("words", [*timed("to the to the"), Interval(2, 3, "big [cough] zoo")])}
    turns = words_by_turn(tiers, [Interval(0, 1), Interval(1, 2.5)], 1.0)
    assert [[word.label for word in words] for words in turns] == [["to", "the"], ["to", "the", "big"]]


def test_pauses_play_no_part():
    words = timed("I I went home because it was it is late and I slept")
    slow = [Interval(word.start**2, word.start**2 + 0.1, word.label) for word in words]
    first, second = (mark_clauses([each], mark_repairs([each])).labelled for each in (words, slow))
    assert [clause.label for clause in first] == [clause.label for clause in second]


def test_the_threshold_keeps_what_it_rejects_as_candidates():
    turns = [timed("I went to the to a shop")]
    usual, strict = mark_repairs(turns), mark_repairs(turns, threshold=1)
    assert [each[:2] for each in usual.candidates] == [each[:2] for each in usual.labelled] == [(1, 2)]
    assert (strict.labelled, [each.score for each in strict.candidates]) == ([], [usual.candidates[0].score])


def test_they_follow_a_retyped_word_without_the_audio_being_decoded(study, monkeypatch):
    run(study, text=VERBATIM)
    assert study.tiers()["repairs"].labelled == [THE]
    assert said(study, "clauses") == VERBATIM.replace("the um ", "")
    words = study.tiers()["words"].labelled
    study.edit("words", items=[words[0]._replace(label="I, I"), *words[1:]])
    monkeypatch.setattr(graph.Graph, "audio", None)
    assert run(study)["n_repetitions"] == 2
    assert study.computed() == ["repairs", "clauses"]
    first, second = study.tiers()["repairs"].labelled
    assert (first.start, second) == (words[0].start, THE)
    assert study.tiers()["clauses"].labelled[0].start == first.end < words[0].end


def test_they_follow_a_retyped_word_while_the_audio_is_away(study):
    run(study, text=VERBATIM)
    study.inputs.rename(study.inputs.with_name("unplugged"))
    words = study.tiers()["words"].labelled
    study.edit("words", items=[words[0]._replace(label="I, I"), *words[1:]])
    row = phonoflu.analyze(out=study.out, jobs=0).rows[0]
    assert (row["n_repetitions"], row["message"]) == (2, "")
    study.edit("phrases", items=study.tiers()["phrases"].labelled[1:])
    assert "Run analyze" in phonoflu.analyze(out=study.out, jobs=0).rows[0]["message"]
    assert "Run analyze" in phonoflu.accept(study.out, tiers=["clauses"]).rows[0]["message"]


def test_they_can_be_corrected_and_accepted(study):
    run(study, text=VERBATIM)
    study.edit("repairs", items=[Interval(0.46, 1.11, "correction")])
    row = run(study)
    assert (row["corrected_tiers"], row["n_corrections"], row["n_repetitions"]) == ("repairs", 1, 0)
    assert study.tiers()["repairs (auto)"].labelled == [THE]
    assert said(study, "clauses").startswith("the most")
    assert phonoflu.accept(study.out, tiers=["clauses"]).rows[0]["accepted_tiers"] == "clauses"
    study.delete("repairs")
    assert run(study)["n_repetitions"] == 1
    assert (said(study, "clauses")[:8], said(study, "clauses (auto)")[:7]) == ("the most", "I think")


def test_a_users_clauses_stay_theirs_when_words_are_added(study):
    study.run()
    study.save([*study.tiers().values(), IntervalTier("clauses", [Interval(0.4, 7.2, "all")])])
    before = study.run(use={"clauses": "clauses"})
    row = run(study, text=VERBATIM)
    assert (row["status"], row["manual_tiers"], said(study, "clauses")) == ("ok", "clauses", "all")
    assert row["n_mid_clause_pauses"] == before["n_mid_clause_pauses"] > 0
    assert said(study, "clauses (auto)").startswith("I think")
    assert run(study, words=False)["n_mid_clause_pauses"] == before["n_mid_clause_pauses"]


def test_one_stage_gives_the_tier_of_a_full_run(study):
    study.give(IntervalTier("words", SAID[:15]))
    notes = []
    study.run({"words.model": "tiny"}, stages=["repairs"], say=notes.append)
    assert notes == []
    assert (study.tiers()["repairs"].labelled, "clauses" in study.tiers()) == ([THE], False)


def test_another_language_gets_repetitions_and_an_empty_tier(study):
    row = run(study, text=VERBATIM, preset="dejong2021", language="nl")
    assert (row["status"], said(study, "clauses"), "exact repetitions" in row["message"]) == ("ok", "", True)
    assert not {"n_corrections", "n_mid_clause_pauses"} & {name for name, value in row.items() if value == value}
