"""`find_repairs` and `find_clauses`. The sentences are made up, and so is the truth about them."""

import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import phonoflu
from benchmarks.clauses import end_scores, read_stories
from benchmarks.common import MANIFESTS
from benchmarks.repairs import scores as repair_scores
from benchmarks.repairs import whole
from phonoflu import find_clauses, find_repairs
from phonoflu.annotation.tiers import Interval
from phonoflu.text import tagger
from phonoflu.text.counting import count_words
from phonoflu.text.repairs import kind_of
from phonoflu.text.spoken import bare, lexical, single_words
from recipes.learner_text.corpus import read_interviews

STORY = "Last week I, I didn't go to the, uh, to a shop, because it's far. And, um, my brother said that he was tired."
WORDS = st.lists(
    st.sampled_from([*STORY.split(), "sho-", "", "...", "[laugh]", "42"]) | st.text(max_size=6), max_size=30
)


def taken_back(text, **options):
    words = text.split()
    return [(" ".join(words[start:stop]), kind) for start, stop, kind in find_repairs(words, **options)]


def clauses(text):
    words = text.split()
    return [" ".join(words[start:stop]) for start, stop in find_clauses(words)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I went to the, to a shop", [("to the,", "correction")]),
        ("I went to the um to the shop", [("to the", "repetition")]),
        ("I I I went home", [("I", "repetition")] * 2),
        ("she bought a uh a uh a zucchini", [("a", "repetition")] * 2),
        ("and he go uh he went to school", [("he go", "correction")]),
        ("we saw a sm- large dog", [("sm-", "correction")]),
        ("the quokka quokka was sleeping", [("quokka", "repetition")]),
        ("I like it and I think it is a good idea", []),
        ("there is a cat on the bed and there is a dog on the floor", []),
    ],
)
def test_what_is_taken_back(text, expected):
    assert taken_back(text) == expected


def test_other_languages_have_exact_repetitions_only():
    assert taken_back("ik ik ging naar de eh naar een winkel", language="nl") == [("ik", "repetition")]
    assert taken_back("er ist äh er ist um um acht da", language="de") == [
        ("er ist", "repetition"),
        ("um", "repetition"),
    ]
    assert taken_back("私 は えー 私 は 行く", language="ja") == [("私 は", "repetition")]


@pytest.mark.parametrize(
    "expected",
    [
        ["when I came home", "my sister was cooking dinner", "so I helped her"],
        ["he went to the station", "to buy a ticket"],
        ["I think", "she has a dog", "that barks at night"],
        ["we bought apples and oranges and some bread"],
        ["I have to clean my room"],
    ],
)
def test_a_clause_is_a_verb_with_its_dependents(expected):
    assert clauses(" ".join(expected)) == expected


def test_fillers_and_words_taken_back_start_no_clause():
    text = "um I went to the uh to the shop uh because because it was uh cheap um"
    assert clauses(text) == ["I went to the uh to the shop", "because it was uh cheap"]


def test_case_apostrophes_and_punctuation_make_no_difference():
    for other in (STORY.upper(), STORY.replace("'", "’"), " ".join(map(bare, STORY.split()))):
        assert find_repairs(other.split()) == find_repairs(STORY.split()) != []
        assert find_clauses(other.split()) == find_clauses(STORY.split())
    assert [kind for _, kind in taken_back(STORY.replace(",", " ,"))] == [kind for _, kind in taken_back(STORY)]


def test_hardly_any_words():
    for words in ([], ["uh"], ["Um,", "er", "uh", "uh"], ["", " ", "?!", "\x00", "😀", "\ud800", "<unk>"]):
        assert find_repairs(words) == find_clauses(words) == []
    assert (find_repairs(["yes"]), find_clauses(["uh", "yes"])) == ([], [(1, 2)])
    assert find_clauses(np.array(["(" * 10**6 + "a", "e" + "\u0301\u0323" * 10**6])) == [(1, 2)]


@pytest.mark.parametrize("words", ["a whole sentence", ["I", None], [b"I"]])
def test_what_is_no_list_of_words_is_refused(words):
    for find in (find_repairs, find_clauses):
        with pytest.raises(phonoflu.UsageError, match="list of strings"):
            find(words)


@given(WORDS)
@settings(max_examples=60, deadline=None, derandomize=True)
def test_any_words_give_a_sound_result(words):
    repairs, found, spoken = find_repairs(words), find_clauses(words), lexical(words)
    for spans in (repairs, found):
        assert all(left[1] <= right[0] for left, right in pairwise(spans))
        assert all({start, stop - 1} <= {*spoken} and start < stop for start, stop, *_ in spans)
    for start, stop, kind in repairs:
        said, rest = ([bare(words[at]) for at in spoken if a <= at < b] for a, b in ((start, stop), (stop, len(words))))
        assert (kind == "repetition") == (rest[: len(said)] == said)
    kept = {*spoken}.difference(*(range(start, stop) for start, stop, _ in repairs))
    assert kept <= {at for span in found for at in range(*span)}
    assert all({start, stop - 1} <= kept for start, stop in found)


def test_a_long_text_is_read_in_blocks_that_change_nothing(monkeypatch):
    words = STORY.split() * 20
    expected = find_repairs(words), find_clauses(words)
    lengths, log_odds = [], tagger.Tagger._log_odds
    monkeypatch.setattr(tagger, "BLOCK", 100)
    monkeypatch.setattr(tagger.Tagger, "_log_odds", lambda *given: lengths.append(len(given[1])) or log_odds(*given))
    assert (find_repairs(words), find_clauses(words)) == expected
    assert max(lengths) == 100 + 2 * tagger.CONTEXT


def test_neither_needs_pytorch():
    script = "import sys, phonoflu; phonoflu.find_clauses('I I went'.split()); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


@given(st.text("ab [](),-", max_size=20))
@settings(derandomize=True)
def test_an_interval_is_divided_among_the_words_that_are_counted(label):
    words = single_words([Interval(1, 2, label)])
    assert len(words) == count_words(label)
    assert [word.start for word in words] + [2] == [1, *(word.end for word in words)] or not words


def test_the_labels_of_repairs():
    assert {kind_of(label) for label in ("Repetition", "rep", "repeat", "[/]")} == {"repetition"}
    assert {kind_of(label) for label in ("correction", "repair", "replacement", "[//]")} == {"correction"}


def test_repairs_of_speakers_that_were_not_trained_on(corpora):
    _, _, f1, *_ = repair_scores(whole(read_interviews(MANIFESTS, "dev")[::4]))
    assert f1 >= 0.83


def test_clause_ends_in_the_stories(corpora):
    *_, f1 = end_scores(story.words for story in read_stories())
    assert f1 >= 0.845
