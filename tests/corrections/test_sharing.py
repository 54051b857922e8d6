"""Checked tiers when the analysed stretch grows, and when colleagues save over one another."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import phonoflu
from phonoflu.annotation.spans import common, union, without
from phonoflu.annotation.textgrid import as_written
from phonoflu.annotation.tiers import Interval, IntervalTier, Point
from phonoflu.corrections.stretches import fill_in, named_as_in, unchecked

FIRST, SECOND = Interval(0, 2.2, "L"), Interval(2.2, 7.7, "L")
NOTES = IntervalTier("notes", [Interval(1, 2, "B's")])


@pytest.fixture
def both_turns(new_study):
    study = new_study()
    study.give(IntervalTier("who", [FIRST, SECOND]))
    return study.run(use={"turns": "who"})


@pytest.fixture
def one_turn(study):
    study.give(IntervalTier("who", [FIRST]))
    study.run(use={"turns": "who"})
    return study


def test_a_turn_marked_after_accepting_gets_automatic_syllables(one_turn, both_turns):
    phonoflu.accept(one_turn.out, tiers=["phrases", "nuclei"])
    accepted = one_turn.tiers()["nuclei"].items
    one_turn.give(IntervalTier("who", [FIRST, SECOND]))
    row = one_turn.run()
    assert (row["n_syllables"], row["accepted_tiers"]) == (both_turns["n_syllables"], "phrases nuclei")
    assert "nuclei is automatic from 2.20 to 7.70 s" in row["message"]
    summary = phonoflu.agree(one_turn.out, "nuclei", "nuclei (auto)").summary
    assert summary["hits"] == len(accepted)

    assert one_turn.run({"nuclei.min_dip_db": 12})["n_syllables"] < row["n_syllables"]
    assert one_turn.tiers()["nuclei"].items[: len(accepted)] == accepted
    fewer = phonoflu.accept(one_turn.out, tiers=["phrases", "nuclei"]).rows[0]
    assert (fewer["message"], one_turn.run({"nuclei.min_dip_db": 2})["n_syllables"]) == ("", fewer["n_syllables"])


def test_a_new_turn_that_the_person_annotated_is_theirs(one_turn):
    own = [*one_turn.tiers()["nuclei"].items, *(Point(2.25 + n / 2) for n in range(12))][:-1]
    one_turn.edit("nuclei", items=own)
    one_turn.edit("who", items=[FIRST, SECOND])
    assert one_turn.run()["n_syllables"] == len(own)


def test_an_editor_that_was_open_while_the_stretch_grew(one_turn, both_turns):
    one_turn.edit("who", items=[FIRST, SECOND])
    in_editor = one_turn.tiers()
    one_turn.run()
    one_turn.save(in_editor.values())
    one_turn.edit("nuclei", items=in_editor["nuclei"].items[1:])
    assert one_turn.run()["n_syllables"] == both_turns["n_syllables"] - 1


spans = st.lists(st.integers(0, 100), unique=True, max_size=12).map(
    lambda cuts: [Interval(a / 10, b / 10, "x") for a, b in zip(sorted(cuts)[::2], sorted(cuts)[1::2], strict=False)]
)


@given(spans, spans, spans, spans)
def test_filling_in_adds_the_automatic_events_there_and_nothing_else(own, found, stretch, analysed):
    checked, automatic = (as_written(IntervalTier("x", items), 0, 10) for items in (own, found))
    parts = unchecked(checked, stretch, analysed)
    assert not common(stretch, parts)
    assert not without(parts, analysed)
    assert union(fill_in(checked, automatic, parts).labelled) == union(own, common(found, parts))


def test_a_voice_that_nobody_has_heard_yet_does_not_get_a_checked_voices_label():
    checked = IntervalTier("turns", [Interval(0, 4, "S1"), Interval(4, 5, "s2")])
    automatic = IntervalTier("turns", [Interval(0, 4, "S2"), Interval(4, 5, "S3"), Interval(5, 20, "S1")])
    assert [turn.label for turn in named_as_in(checked, automatic).items] == ["S1", "s2", "S3"]


@pytest.mark.parametrize("rounds", [1, 2])
def test_an_older_copy_with_a_new_tier_does_not_undo_a_correction(study, rounds):
    study.run()
    for _ in range(rounds):
        opened_by_b = study.tiers()
        corrected = study.edit("nuclei", items=opened_by_b["nuclei"].items[1:])
        study.save([*study.tiers().values(), IntervalTier(f"A's {len(corrected.items)}", [FIRST])])
        study.run()
    study.save([*opened_by_b.values(), NOTES])
    row = study.run()
    assert (row["n_syllables"], row["corrected_tiers"]) == (16 - rounds, "nuclei")
    assert (study.tiers()["nuclei"], study.tiers()["notes"].labelled) == (corrected, list(NOTES.items))
    assert f"A's {16 - rounds}" in study.tiers()
    assert "older copy" in row["message"]


def test_accepting_does_not_bless_an_older_copy(study):
    study.run()
    opened_by_b = study.tiers()
    study.edit("nuclei", items=opened_by_b["nuclei"].items[1:])
    study.run()
    study.save(opened_by_b.values())
    assert phonoflu.accept(study.out, tiers=["nuclei"]).rows[0]["n_syllables"] == 15


def test_two_people_who_correct_one_tier_both_keep_their_work(study):
    study.run()
    opened_by_b = study.tiers()
    first = study.edit("nuclei", items=opened_by_b["nuclei"].items[1:])
    study.run()
    study.save(opened_by_b.values())
    second = study.edit("nuclei", items=opened_by_b["nuclei"].items[:-2])
    assert "other version" in study.run()["message"]
    assert (study.tiers()["nuclei"], study.tiers()["nuclei (other version 1)"].items) == (second, first.items)


def test_one_person_can_go_on_in_an_open_editor_and_can_undo(study):
    study.run()
    in_editor = study.tiers()
    for removed in (1, 2, 1):
        study.save(in_editor.values())
        study.edit("nuclei", items=in_editor["nuclei"].items[removed:])
        assert (study.run()["n_syllables"], len(study.tiers())) == (16 - removed, 5)


def test_the_report_marks_a_row_whose_tiers_were_edited_since(study):
    def is_marked():
        return "Waiting for analyze" in phonoflu.update_report(study.out).read_text(encoding="utf-8")

    study.run()
    study.save([*study.tiers().values(), NOTES])
    assert not is_marked()
    study.edit("filled_pauses", items=[])
    assert is_marked()
    study.run()
    assert not is_marked()
