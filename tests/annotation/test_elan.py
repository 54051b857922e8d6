from datetime import UTC, datetime
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonoflu.annotation.elan import format_eaf
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, Point, PointTier
from phonoflu.support.links import link

DATE = datetime(2024, 1, 1, tzinfo=UTC)


def as_pympi_reads(grid, folder):
    path = folder / "a.eaf"
    path.write_text(format_eaf(grid, folder / "a & b.wav", "./a%20%26%20b.wav", DATE), encoding="utf-8")
    eaf = pytest.importorskip("pympi").Eaf(str(path))
    return {name: sorted(eaf.get_annotation_data_for_tier(name)) for name in eaf.get_tier_names()}


def test_an_independent_reader_gets_the_labels_and_the_rounded_times(tmp_path):
    label = '<uh> & "ə" ]]>\nsecond line'
    words = IntervalTier('w<"&">', [Interval(0.0, 1.001), Interval(1.001, 2.0, label), Interval(2.0, 3.0, "a\x07")])
    grid = Grid(0, 3, [words, PointTier("p", [Point(0.5, "1"), Point(0.504)]), PointTier("p"), IntervalTier("")])
    assert as_pympi_reads(grid, tmp_path) == {
        'w<"&">': [(1001, 2000, label), (2000, 3000, "a\ufffd")],
        "p": [(500, 504, "1"), (504, 514, "")],
        "p 2": [],
        "tier": [],
    }


def test_odd_textgrids_keep_every_event_without_overlap(data, tmp_path):
    paths = sorted((data / "textgrids").glob("*.TextGrid"))
    assert paths
    for path in paths:
        grid = read_textgrid(path)
        for tier, found in zip(grid.tiers, as_pympi_reads(grid, tmp_path).values(), strict=True):
            assert len(found) == len(tier.labelled if isinstance(tier, IntervalTier) else tier.items)
            assert all(0 <= start < end for start, end, _ in found)
            assert all(left[1] <= right[0] for left, right in pairwise(found))


def test_media_addresses_are_plain_paths_as_elan_reads_them(tmp_path):
    media = tmp_path / "my study" / "é 100%20 & #1.wav"
    text = format_eaf(Grid(0, 1), media, link(tmp_path, media), DATE)
    found = ElementTree.fromstring(text.encode()).find("HEADER/MEDIA_DESCRIPTOR")
    assert found.get("MEDIA_URL") == "file:///" + media.as_posix().lstrip("/")
    assert found.get("RELATIVE_MEDIA_URL") == "./my study/é 100%20 & #1.wav"


@given(name=st.text(), label=st.text())
def test_any_text_gives_well_formed_xml(data, name, label):
    text = format_eaf(Grid(0, 1, [PointTier(name, [Point(0.5, label)])]), data / "a.wav", "./a.wav", DATE)
    value = ElementTree.fromstring(text.encode()).find(".//ANNOTATION_VALUE").text or ""
    assert value == label or not label.isprintable()
