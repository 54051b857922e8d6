import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn.metrics import roc_auc_score

import phonoflu
from phonoflu.agreement.comparison import Comparison
from phonoflu.agreement.files import list_files
from phonoflu.agreement.marks import mark_disagreements
from phonoflu.agreement.score import agree, compare
from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Candidate, Grid, Interval, IntervalTier, Point, PointTier
from phonoflu.support.errors import UsageError


def save(path, end=10, **tiers):
    """A tier is a list of times (points), or of (start, end) with perhaps a label."""

    def tier(name, items):
        if items and not isinstance(items[0], tuple):
            return PointTier(name, [Point(time) for time in items])
        return IntervalTier(name, [Interval(*(*item, "fp")[:3]) for item in items])

    write_textgrid(Grid(0, end, [tier(*pair) for pair in tiers.items()]), path)


def counts(agreement):
    return tuple(agreement.summary[name] for name in ("hits", "misses", "false_alarms"))


def change_tier(path, name, change):
    grid = read_textgrid(path)
    tiers = [replace(tier, items=change(tier.items)) if tier.name == name else tier for tier in grid.tiers]
    write_textgrid(replace(grid, tiers=tiers), path)


def test_table_3_of_the_paper_gives_its_table_4(tmp_path, main_here):
    kinds = [(1, 1)] * 107 + [(0, 1)] * 223 + [(1, 0)] * 58 + [(0, 0)] * 1596
    spans = [(0.25 * k, 0.25 * k + 0.2) for k in range(len(kinds))]
    manual = [(start - 0.03, end + 0.06) for (start, end), kind in zip(spans, kinds, strict=True) if kind[0]]
    found = [span for span, kind in zip(spans, kinds, strict=True) if kind[1]]
    save(tmp_path / "a.TextGrid", 500, manual=manual, filled_pauses=found, syllables=spans)
    status, printed, _ = main_here("agree", tmp_path, "--reference", "manual", "--tier", "filled_pauses", "--json")
    figures = json.loads(printed)["per_syllable"]
    assert (status, figures["syllables"]) == (0, 1984)
    measures = [round(figures[name], 2) for name in ("accuracy", "sensitivity", "specificity", "precision")]
    assert measures == [0.86, 0.65, 0.88, 0.32]


def test_the_second_annotator_against_the_first(corpora):
    agreement = agree(corpora / "parlaspeech", "fp_manual", "fp_annotator2")
    assert (agreement.precision, agreement.recall, agreement.summary["recordings"]) == (41 / 49, 41 / 41, 64)
    assert len(agreement.summary["skipped"]) == 600 - 64


def test_counts_are_pooled_and_a_missing_tier_is_listed_not_scored(tmp_path, main_here):
    save(tmp_path / "a.TextGrid", mine=[(1, 2)], auto=[(1.1, 2.3)])
    save(tmp_path / "deep/b.TextGrid", mine=[(1, 2), (3, 4)], auto=[(2, 3), (5, 6), (7, 8)])
    save(tmp_path / "none_heard.TextGrid", mine=[], auto=[(1, 2)])
    save(tmp_path / "unlabelled.TextGrid", auto=[(1, 2)])
    (tmp_path / "broken.TextGrid").write_text("not a TextGrid")
    before = sorted(tmp_path.rglob("*"))
    summary = json.loads(main_here("agree", tmp_path, "--reference", "mine", "--tier", "auto", "--json")[1])
    assert (summary["precision"], summary["recall"], summary["f1"]) == (1 / 5, 1 / 3, 2 / 8)
    assert [one["id"] for one in summary["skipped"]] == ["broken", "unlabelled"]
    assert [summary["errors"][edge]["bias_s"] for edge in ("onset", "offset")] == pytest.approx([0.1, 0.3])
    assert sorted(tmp_path.rglob("*")) == before
    assert "no tier 'mine': unlabelled" in main_here("agree", tmp_path, "--reference", "mine", "--tier", "auto")[1]


@pytest.mark.parametrize(
    ("reference", "tier", "options", "expected"),
    [
        ("words", "auto", {"labels": ["uh", "um"]}, (2, 0, 1)),
        ("words", "auto", {"labels": ["u*"]}, (2, 1, 1)),
        ("words", "auto", {"labels": ["uh", "um"], "tolerance": 0.1}, (1, 1, 2)),
        ("words", "auto", {"labels": ["uh", "um"], "min_overlap": 0.5}, (1, 1, 2)),
        ("words", "auto", {"match": "boundaries", "tolerance": 0.1}, (3, 3, 3)),
        ("words", "auto", {"labels": ["(blank)"]}, (1, 0, 2)),
        ("words", "peaks", {}, (2, 2, 1)),
        ("marks", "peaks", {}, (1, 1, 2)),
        ("marks", "peaks", {"tolerance": 0.2}, (2, 0, 1)),
        (["first", "second"], "auto", {}, (2, 0, 1)),
        ("*s*", "auto", {"labels": ["fp"]}, (2, 0, 1)),
    ],
)
def test_ways_of_matching(tmp_path, reference, tier, options, expected):
    words = [(1, 2, "Uh,"), (2, 3, "up"), (5, 6, " um"), (6, 7, "yes")]
    tiers = {"words": words, "auto": [(1.1, 1.9), (3.5, 4), (5, 5.2)], "peaks": [1.5, 4.0, 7.05], "marks": [1.55, 4.2]}
    if "first" in reference or "*" in reference:
        tiers = {"auto": tiers["auto"], "first": [(1, 2)], "second": [(1.2, 2.1), (3.4, 4)]}
    save(tmp_path / "a.TextGrid", **tiers)
    assert counts(agree(tmp_path, reference, tier, **options)) == expected


def test_correlations_are_scipys(tmp_path):
    random = np.random.default_rng(0)
    manual, speech = random.integers(0, 6, 12), random.uniform(6, 10, 12)
    found = np.minimum(6, manual + random.integers(0, 3, 12))
    for k in range(12):
        spans = [(start, start + 0.2 + start / 10) for start in range(6)]
        save(tmp_path / f"{k:02}.TextGrid", a=spans[: manual[k]], b=spans[: found[k]], phrases=[(0, speech[k])])
    correlations = agree(tmp_path, "a", "b").summary["correlations"]
    time = np.cumsum([0, *(0.2 + np.arange(6) / 10)])
    pairs = (manual, found), (manual / speech, found / speech), (time[manual] / speech, time[found] / speech)
    assert [one["r"] for one in correlations.values()] == pytest.approx([pearsonr(*pair)[0] for pair in pairs])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--reference", "manul", "--tier", "auto"], "Did you mean 'manual'?"),
        (["--reference", "manual", "--tier", "atuo"], "Did you mean 'auto'?"),
        (["--reference", "manual", "--tier", "manual"], "two different tiers"),
        (["--reference", "manual", "--tier", "auto", "--labels", "uh"], "Choose from: fp"),
        (["--reference", "manual", "--tier", "auto", "--tier-labels", "uh"], "Choose from: fp"),
        (["--reference", "manual", "--tier", "auto", "--tolerance", "50"], "in seconds"),
        (["--reference", "manual", "--tier", "auto", "--group", "speaker"], "no column 'speaker'"),
        (["--reference", "manual", "--tier", "auto", "--mark"], "inputs are never changed"),
    ],
)
def test_a_wrong_call_says_what_to_do(tmp_path, main_here, options, message):
    save(tmp_path / "a.TextGrid", manual=[(1, 2)], auto=[(1, 2)])
    status, _, error = main_here("agree", tmp_path, *options)
    assert status == 2
    assert message in error


def test_only_checked_recordings_score_the_detector_and_its_auc_is_that_of_the_scripts_scores(analysed, data):
    with pytest.raises(UsageError, match="Correct or accept 'filled_pauses'"):
        agree(analysed, "filled_pauses", "filled_pauses (auto)")
    path = analysed / "female_16k.TextGrid"
    change_tier(
        path, "filled_pauses", lambda items: [item._replace(label=item.label * (item.start > 2)) for item in items]
    )
    phonoflu.accept(analysed, ["male_16k"], tiers=["filled_pauses"])
    agreement = agree(analysed, "filled_pauses", "filled_pauses (auto)")
    assert counts(agreement) == (4 + 2, 0, 2)
    assert [one["id"] for one in agreement.summary["skipped"]] == ["male_44k_stereo"]

    truth, scores = [], []
    for name in ("female_16k", "male_16k"):
        with (data / f"reference/dejong2021/english/{name}.auto.Table").open() as table:
            for row in csv.DictReader(table, delimiter="\t"):
                truth.append(row["type"] == "fp" and (name == "male_16k" or float(row["ts"]) > 2))
                scores.append(float(row["score"]))
    assert agreement.summary["per_syllable"]["auc"] == pytest.approx(roc_auc_score(truth, scores))


def test_a_recording_in_which_the_detector_weighed_nothing_does_not_cost_the_auc(tmp_path):
    syllables = [(1, 2), (3, 4)]
    save(tmp_path / "a.TextGrid", mine=[(1, 2)], filled_pauses=[(1, 2)], syllables=syllables)
    save(tmp_path / "b.TextGrid", mine=[], filled_pauses=[], syllables=syllables)
    sources = list_files(tmp_path)
    assert agree(tmp_path, "mine", "filled_pauses").summary["per_syllable"]["auc"] is None
    sources[0] = replace(sources[0], candidates={"filled_pauses": [Candidate(1, 2, 0.9), Candidate(3, 4, 0.2)]})
    assert compare(tmp_path, sources, Comparison(("mine",), "filled_pauses")).summary["per_syllable"]["auc"] == 1


def test_speech_outside_the_analysed_window_is_not_missed_and_speakers_are_resampled(data, tmp_path):
    for name in "abc":
        shutil.copy(data / "reference/male_16k.flac", tmp_path / f"{name}.flac")
        save(tmp_path / f"{name}.TextGrid", 7.7, speech=[(0.5, 1.7), (5.3, 7)])
    (tmp_path / "list.csv").write_text("audio,Speaker,task\na.flac,01a,x\nb.flac,01A,x\nc.flac,1a,Y\n")
    options = {"preset": "dejong2021", "stages": ["phrases"], "settings": {"audio.end": 2}, "jobs": 0}
    phonoflu.analyze(tmp_path / "list.csv", tmp_path / "out", **options)
    agreement = agree(tmp_path / "out", "speech", "phrases (auto)")
    assert (counts(agreement), agreement.summary["groups"]) == ((3, 0, 0), 2)
    assert [row["id"] for row in agree(tmp_path / "out", "speech", "phrases", where="task=y").rows] == ["c"]


def test_the_scripts_own_textgrids_are_scored_per_syllable(data, tmp_path):
    grid = read_textgrid(data / "reference/dejong2021/as_published/male_16k.auto.TextGrid")
    write_textgrid(
        replace(grid, tiers=[*grid.tiers, IntervalTier("mine", [Interval(4.2, 4.4, "uh")])]), tmp_path / "a.TextGrid"
    )
    figures = agree(tmp_path, "mine", "DFauto (English)").summary["per_syllable"]
    assert [figures[name] for name in ("syllables", "true_positives", "false_positives")] == [16, 1, 1]


def test_marks_go_into_copies_of_inputs(tmp_path):
    save(tmp_path / "in/a.TextGrid", mine=[(1, 2), (3, 4)], auto=[(1, 1.8), (1.9, 2.5)])
    agreement = agree(tmp_path / "in", "mine", "auto")
    with pytest.raises(UsageError, match="another folder"):
        mark_disagreements(agreement, tmp_path / "in")
    mark_disagreements(agreement, tmp_path / "marked")
    assert read_textgrid(tmp_path / "marked/a.TextGrid").tiers[-1].labelled == [
        (1, 1.9, "hit"),
        (1.9, 2, "hit + false alarm"),
        (2, 2.5, "false alarm"),
        (3, 4, "miss"),
    ]
    save(tmp_path / "marked/a.TextGrid", mine=[])
    assert mark_disagreements(agreement, tmp_path / "marked") == [tmp_path / "marked/a.TextGrid"]
    assert len(read_textgrid(tmp_path / "marked/a.TextGrid").tiers) == 1


def test_marks_of_points_are_points(tmp_path):
    save(tmp_path / "in/a.TextGrid", vowels=[(1, 2), (3, 4)], nuclei=[1.2, 5.0])
    mark_disagreements(agree(tmp_path / "in", "vowels", "nuclei"), tmp_path / "marked")
    marks = read_textgrid(tmp_path / "marked/a.TextGrid").tiers[-1]
    assert marks.items == ((1.5, "hit"), (3.5, "miss"), (5, "false alarm"))


def test_marks_in_an_output_folder_are_renewed_unless_someone_edited_them(analysed, main_here):
    call, name = (
        ["agree", analysed, "--reference", "phrases", "--tier", "filled_pauses"],
        "agreement: filled_pauses against phrases",
    )
    edited, other = analysed / "female_16k.TextGrid", analysed / "male_16k.TextGrid"
    main_here(*call)
    assert not read_textgrid(edited).find(name)
    main_here(*call, "--mark")
    change_tier(edited, name, lambda items: [items[0]._replace(label="ask about this"), *items[1:]])
    phonoflu.accept(analysed, ["male_16k"], tiers=["nuclei"])  # a run in between keeps the tier
    assert "hit" in [mark.label for mark in read_textgrid(other).find(name).items]
    printed = main_here(*call, "--mark", "--min-overlap", "0.99")[1]
    assert f"{edited} has edits of yours" in printed
    assert read_textgrid(edited).find(name).items[0].label == "ask about this"
    assert "hit" not in [mark.label for mark in read_textgrid(other).find(name).items]
