import numpy as np
import openpyxl
import pandas as pd
import pytest

from phonoflu.ratings.listeners.layouts import read_ratings
from phonoflu.ratings.listeners.matching import match_names
from phonoflu.ratings.listeners.scales import combine, cut_into_levels, parse_ratings
from phonoflu.support.errors import UsageError

# Each file says: 007 got 1 and 2, b got 3 and nothing, c got 4.5 and 5.
LAYOUTS = {
    "long": "id,rater,fluency,accent\n007,A,1,9\n007,B,2,9\nb,A,3,8\nb,B,NA,9\nc,A,4.5,9\nc,B,5,9",
    "long, raters unnamed": "File,Fluency\n007,1\n007,2\nb,3\nc,4.5\nc,5",
    "longest": "id,judge,scale,score\n007,A,Fluency,1\n007,B,fluency,2\n007,B,accent,9\nb,A,fluency,3\n"
    "c,A,fluency,4.5\nc,B,fluency,5",
    "dimension rows": "id,dimension,Ann,Ben\n007,fluency,1,2\n007,accent,9,9\nb,fluency,3,\nc,fluency,4.5,5",
    "wide": "id;Rater 1;Rater 2;mean;comment\n007;1;2;1,5;\nb;3;;3;noisy\nc;4,5;5;4,75;",
    "wide, dimension first": "id,fluency_ann,fluency_ben,fluency_mean,accent_ann\n007,1,2,0,9\nb,3,,0,9\nc,4.5,5,0,9",
    "wide, rater first": "id,R1 fluency,R1 accent,R2 fluency\n007,1,9,2\nb,3,9,-\nc,4.5,9,5",
    "wide, numbered": "utt,fluency1,fluency2\n007,1,2\nb,3,\nc,4.5,5",
    "a row for each rater": "Timestamp,Rater,007,b,c\nMonday,A,1,3,4.5\nFriday,B,2,,5",
    "a row for each rater, and their sum": "Rater,007,b,c\nA,1,3,4.5\nN,2,,5\nTotal,3,3,9.5",
    "wide, with a rater called Max": "id,fluency_ann,fluency_max,fluency_mean\n007,1,2,0\nb,3,,0\nc,4.5,5,0",
    "wide, with the range": "id,fluency_a,fluency_b,fluency_min,fluency_max\n007,1,2,0,0\nb,3,,0,0\nc,4.5,5,0,0",
}


def means(path, *arguments):
    ratings = read_ratings(path, *arguments)
    values = pd.Series(parse_ratings(ratings.cells["text"], ratings.place).values)
    return combine(values, ratings.cells["item"], ratings.cells["rater"], "mean").to_dict()


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "ratings.csv").write_text(text, encoding="utf-8")
        return tmp_path / "ratings.csv"

    return save


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_ratings(layout, saved):
    assert means(saved(LAYOUTS[layout]), "fluency") == {"007": 1.5, "b": 3, "c": 4.75}


def test_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Ratings, spring"], [], ["id", "rater1", "rater2"], ["a", 1, 2], ["b", 3, None]):
        book.active.append(row)
    book.save(tmp_path / "ratings.xlsx")
    assert means(tmp_path / "ratings.xlsx", "fluency") == {"a": 1.5, "b": 3}


def test_raters_with_plain_names_must_be_named(saved):
    path = saved("id,Ann,Ben,age\na,1,2,30\nb,3,4,40")
    with pytest.raises(UsageError, match="--rater NAME"):
        read_ratings(path, "fluency")
    assert means(path, "fluency", ["Ann", "ben"]) == {"a": 1.5, "b": 3.5}


@pytest.mark.parametrize(
    ("text", "dimensions"),
    [
        ("id,rater,rater_age,fluency,accent\na,A,20,1,2\na,B,30,2,3\nb,A,20,3,4\nb,B,30,4,4", {"fluency", "accent"}),
        ("id,fluency_r1,fluency_r2,speech_rate_r1,speech_rate_r2,age\na,1,2,3,4,20", {"fluency", "speech_rate"}),
        ("id,ann_fluency,ben_fluency\na,1,2", {"fluency"}),
        ("id,speaker,Ann,Ben,comment\na,7,1,2,fine", {"rating"}),
        ("id,Ann,Max,Mean\na,1,2,1.5", {"rating"}),
        ("id,Ann Lee,Ann Wu\na,1,2", {"rating"}),
        ("id,Fluency Ann,Fluency Ben,Accent (Ann),Accent - Ben\na,1,2,3,4", {"Fluency", "Accent"}),
        ("id,ann_fluency,ann_accent,ben_fluency,ben_accent\na,1,2,3,4", {"fluency", "accent"}),
        ("No.,id,Ann,Ben\n1,a,1,2\n2,b,3,3", {"rating"}),
        ('"","id","rater","fluency"\n"1","a","A",1\n"2","a","B",2\n"5","b","A",3\n"6","b","B",3', {"fluency"}),
    ],
)
def test_dimensions_are_found_without_a_target(text, dimensions, saved):
    cells = read_ratings(saved(text)).cells
    assert set(cells["dimension"]) == dimensions
    assert set(cells.groupby("dimension")["rater"].nunique()) == {2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,rater,fluency\na,A,1\nb,A,2\nc,A,3?", r"line 4: '3\?' is not a number"),
        ("id,rater,fluency\na,A,1\n,A,2", "line 3: the rating names no recording"),
        ("id,rater,fluncy\na,A,1", "Did you mean 'fluncy'"),
        ("id,rater,fluency", "no ratings"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(text, message, saved):
    with pytest.raises(UsageError, match=message):
        means(saved(text), "fluency")


def test_one_rater_may_be_spelled_in_several_ways(saved):
    cells = read_ratings(saved("id,rater,fluency\na,Zoé,1\nb,ZOE\u0301,2\nc,zoé.,3\nc,Zoe,3")).cells
    assert list(cells["rater"]) == ["Zoé"] * 3 + ["Zoe"]


def test_names_match_as_people_and_spreadsheets_write_them():
    known = ["007", "class1/Ana", "class1/bo", "class2/bo", "émile", "01", "001"]
    names = ["7", "ANA.wav", r"C:\study\class2\bo.mp3", "e\u0301mile", "01", "bo", "1", "class2/Ana", "zed"]
    assert match_names(names, known) == dict(
        zip(names, ["007", "class1/Ana", "class2/bo", "émile", "01"], strict=False)
    )


def test_levels_take_their_natural_order_and_one_spelling():
    parsed = parse_ratings(pd.Series(["High", "low", "NA", "high", "intermediate"]), str)
    assert parsed.levels == ("low", "intermediate", "High")
    np.testing.assert_equal(parsed.values, [2, 0, np.nan, 2, 1])
    assert not parse_ratings(pd.Series(["red", "green", "blue"]), str).ordered
    with pytest.raises(UsageError, match="no level 'hihg'"):
        parse_ratings(pd.Series(["low", "hihg"]), str, ["low", "high"])


def test_cutoffs_give_the_papers_three_classes():
    grades = np.array([5, 7, 7.5, 8.5, 9, 10])
    assert list(cut_into_levels(grades, [7.5, 9]).values) == [0, 0, 1, 1, 2, 2]


def test_standardising_puts_raters_on_one_scale():
    values, items = pd.Series([1, 2, 3, 10, 50, 90]), pd.Series(list("abcabc"))
    assert list(combine(values, items, pd.Series(list("AAABBB")), "mean", standardise=True)) == [-1, 0, 1]
