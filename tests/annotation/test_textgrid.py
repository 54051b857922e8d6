import os
from pathlib import Path

import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

import phonoflu
from phonoflu.annotation.textgrid import as_written, read_textgrid, to_tgt, write_textgrid
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, Point, PointTier
from tests.conftest import need

LABELS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\x0c\x85\u2028\u2029"), max_size=12)
TIMES = st.lists(st.floats(0, 10), max_size=12, unique_by=lambda time: round(time, 6)).map(sorted)


@st.composite
def tiers(draw):
    name, times = draw(LABELS), draw(TIMES)
    if draw(st.booleans()):
        return PointTier(name, [Point(time, draw(LABELS)) for time in times])
    return IntervalTier(name, [Interval(*span, draw(LABELS)) for span in zip(times[::2], times[1::2], strict=False)])


@given(st.lists(tiers(), min_size=1, max_size=4))
def test_any_tiers_survive_writing_and_reading(tmp_path, tiers):
    write_textgrid(Grid(0, 10, tiers), tmp_path / "a.TextGrid")
    assert list(read_textgrid(tmp_path / "a.TextGrid").tiers) == [as_written(tier, 0, 10) for tier in tiers]


def as_praat_sees_it(path):
    """Field by field, without our parser."""
    grid, tiers = parselmouth.read(str(path)), []
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        if call(grid, "Is interval tier", tier):
            queries, count = ("start time of interval", "end time of interval", "label of interval"), "intervals"
        else:
            queries, count = ("time of point", "label of point"), "points"
        items = range(1, call(grid, f"Get number of {count}", tier) + 1)
        fields = [tuple(call(grid, f"Get {query}", tier, item) for query in queries) for item in items]
        tiers.append((call(grid, "Get tier name", tier), fields))
    return tiers


def carry_through_analysis(sources, audio, folder, run_praat):
    (folder / "in").mkdir()
    for source in sources:
        (folder / "in" / source.name).write_bytes(source.read_bytes())
        (folder / "in" / f"{source.stem}.flac").write_bytes(audio.read_bytes())
    analysis = phonoflu.analyze(folder / "in", folder / "out", preset="dejong2021", jobs=0)
    failed = {row["id"]: row["message"] for row in analysis.rows if row["status"] == "failed"}
    written = [folder / "out" / source.name for source in sources if source.stem not in failed]
    for path in written:
        theirs = as_praat_sees_it(folder / "in" / path.name)
        assert as_praat_sees_it(path)[: len(theirs)] == theirs, path.name
        assert len(to_tgt(read_textgrid(path)).tiers) == len(theirs) + 4
    assert run_praat("".join(f'Read from file: "{path}"\nappendInfo: "."\n' for path in written)).count(".") == len(
        written
    )
    before = [path.read_bytes() for path in written]
    phonoflu.analyze(folder / "in", folder / "out", preset="dejong2021", settings={"measures.text": "again"}, jobs=0)
    assert [path.read_bytes() for path in written] == before
    return failed


def test_users_tiers_are_carried_over_untouched(data, tmp_path, run_praat):
    sources = sorted((data / "textgrids").iterdir())
    assert len(sources) > 10
    assert not carry_through_analysis(sources, data / "audio/short_400ms.flac", tmp_path, run_praat)


def test_textgrids_from_other_programs_are_carried_over_untouched(data, tmp_path, run_praat):
    folder = Path(need(os.environ.get("PHONOFLU_TEXTGRIDS"), "set PHONOFLU_TEXTGRIDS to a folder of TextGrids"))
    failed = carry_through_analysis(
        sorted(folder.glob("*.TextGrid")), data / "audio/short_400ms.flac", tmp_path, run_praat
    )
    for name, message in failed.items():
        with pytest.raises(parselmouth.PraatError):
            parselmouth.read(str(folder / f"{name}.TextGrid"))
        assert name in message
        assert "line" in message


def test_the_format_is_the_one_that_praat_saves(data, tmp_path):
    source = data / "reference/dejong2021/english/male_16k.auto.TextGrid"
    write_textgrid(read_textgrid(source), tmp_path / "copy.TextGrid")
    assert (tmp_path / "copy.TextGrid").read_text().split()[:60] == source.read_text().split()[:60]
