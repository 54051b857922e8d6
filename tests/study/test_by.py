"""`--by`: pooling the recordings that share some columns of the user's table."""

import numpy as np
import pandas as pd
import pytest

import phonoflu
from phonoflu.measures.catalog import compute_measures
from phonoflu.measures.spread import Spread
from phonoflu.pipeline import format1
from phonoflu.study.options import NAME

BY = "measures.by.csv"
ROWS = [
    ("a", "female_16k", "Zoë", "pre"),
    ("b", "male_16k", "zoe\u0308 ", "Pre"),
    ("c", "male_16k", "Zoë", "post"),
    ("d", "male_16k", "", "post"),
    ("e", "missing", "Bo", "post"),
]


@pytest.fixture
def table(data, tmp_path):
    rows = [(name, data / f"reference/{audio}.flac", *cells) for name, audio, *cells in ROWS]
    pd.DataFrame(rows, columns=["id", "audio", "Speaker", "status"]).to_csv(tmp_path / "list.csv", index=False)
    return tmp_path / "list.csv"


def analyze(*arguments, **options):
    return phonoflu.analyze(*arguments, preset="dejong2021", jobs=0, **options)


def test_counts_are_added_before_dividing(table, tmp_path):
    said = []
    analysis = analyze(table, tmp_path / "out", by="speaker, status", say=said.append)
    pooled, parts = pd.read_csv(tmp_path / "out" / BY), analysis.measures[:2]
    keys = pooled[["Speaker", "table_status", "n_recordings"]]
    assert keys.to_numpy().tolist() == [["Zoë", "pre", 2], ["Zoë", "post", 1]]
    assert pooled.speech_rate[0] == pytest.approx(parts.n_syllables.sum() / parts.total_time_s.sum())
    events = pd.read_csv(phonoflu.export(tmp_path / "out", "events").folder / "events.csv")
    pauses = events.query("id in ('a', 'b') and event == 'silent_pause'").duration_s
    assert pooled.median_silent_pause_s[0] == pytest.approx(pauses.median(), abs=1e-5)
    assert pooled.mean_log_silent_pause[0] == pytest.approx(np.log(pauses).mean(), abs=1e-5)
    assert said == [f"{BY} leaves out d: the column 'speaker' is blank.", f"{BY} leaves out e: nothing was measured."]


def test_the_study_remembers_it_and_analyses_nothing_anew(table, tmp_path, main_here):
    out = tmp_path / "out"
    analyze(table, out)
    assert analyze(out=out, by=["speaker"]).updated == ["e"]
    assert 'by = ["speaker"]' in (out / NAME).read_text()
    assert len(analyze(out=out).tables[BY]) == len(phonoflu.accept(out, ["a"], tiers=["nuclei"]).tables[BY]) == 1
    assert BY in analyze(table, tmp_path / "other", config=out / NAME).tables
    assert "Changed by: speaker -> status, speaker." in main_here("analyze", "-o", out, "--by", "status,speaker")[2]
    analyze(out=out, unset=["by"])
    assert not (out / BY).exists()


def test_an_unknown_column_is_refused_before_any_work(table, tmp_path, data):
    with pytest.raises(phonoflu.UsageError, match=r"no column 'time'.*Speaker, status"):
        analyze(table, tmp_path / "out", by="speaker,time")
    with pytest.raises(phonoflu.UsageError, match="List the recordings in a table"):
        analyze(data / "reference/male_16k.flac", tmp_path / "out", by="speaker")
    assert not (tmp_path / "out").exists()


def test_a_tally_of_format_1_still_gives_its_pause_locations():
    stored = {"time": [1, 30, 0], "syllables": [50, 0, 0], "pauses": [5, 3, 1], "mid_clause": [2, 1, 0]}
    found = compute_measures({part: Spread(*values) for part, values in format1.tally(stored).items()})
    assert (found["n_mid_clause_pauses"], found["mid_clause_pauses_per_100_syllables"]) == (2, 4)
    assert np.isnan(found["median_silent_pause_s"])
