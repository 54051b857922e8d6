import random
from collections import Counter

import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Fault
from phonoflu.support.errors import InputError
from tests.annotation.test_textgrid import as_praat_sees_it


def short_text(*tiers, stated=None):
    """Each tier is its stated size and its items."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "0 5 <exists>", str(stated or len(tiers))]
    for size, items in tiers:
        lines.append(f'"{"TextTier" if items and len(items[0]) == 2 else "IntervalTier"}" "t" 0 5 {size}')
        lines += [" ".join([*map(str, times), f'"{label}"']) for *times, label in items]
    return "\n".join(lines) + "\n"


def read(text, folder):
    (folder / "a.TextGrid").write_text(text)
    return read_textgrid(folder / "a.TextGrid")


@pytest.mark.parametrize(
    ("name", "fault", "labels"),
    [
        ("zero_length_word", Fault(4.19, "zero-length"), {"and", "uh"}),
        ("reversed", Fault(2.5, "reversed"), {"a", "b"}),
        ("overlapping", Fault(2.5, "overlapping"), {"a", "b"}),
    ],
)
def test_a_faulty_tier_keeps_its_labels_in_real_praat(data, tmp_path, run_praat, name, fault, labels):
    grid = read_textgrid(data / f"faults/{name}.TextGrid")
    assert list(grid.tiers[0].faults) == [fault]
    write_textgrid(grid, tmp_path / "a.TextGrid")
    shown = run_praat(f"""
        Read from file: "{tmp_path / "a.TextGrid"}"
        count = Get number of intervals: 1
        for interval to count
            label$ = Get label of interval: 1, interval
            appendInfoLine: label$
        endfor
    """).split()
    assert labels <= set(shown)
    assert shown == [item.label for item in grid.tiers[0].labelled]


def test_what_lies_beyond_the_stated_sizes_is_read(tmp_path):
    grid = read(short_text((1, [(0, 1, "a"), (1, 5, "b")]), (1, [(2, "p")]), stated=1), tmp_path)
    assert [[item.label for item in tier.items] for tier in grid.tiers] == [["a", "b"], ["p"]]
    assert list(grid.tiers[0].faults) == [Fault(1, "uncounted")]


def test_decimal_commas_nesting_and_rounding(tmp_path):
    (tier,) = read(short_text((3, [(0, "3,5", "a"), (1, 2, "b"), (3.4999999, 5, "c")])), tmp_path).tiers
    assert tier.items[0].end == 3.5
    assert list(tier.faults) == [Fault(1, "nested")]


TIME, LABEL = st.sampled_from([0, 1, 1.00001, 2, 5]), st.sampled_from(["", "a", "b", "c"])


@given(st.lists(st.tuples(TIME, TIME, LABEL), max_size=8) | st.lists(st.tuples(TIME, LABEL), max_size=8))
def test_any_items_reach_praat_and_stay_as_they_are_from_then_on(tmp_path, items):
    grid = read(short_text((len(items), items)), tmp_path)
    write_textgrid(grid, tmp_path / "b.TextGrid")
    ((_, shown),) = as_praat_sees_it(tmp_path / "b.TextGrid")
    assert Counter(item[-1] for item in shown if item[-1]) == Counter(item[-1] for item in items if item[-1])
    assert shown == list(grid.tiers[0].items)
    assert read_textgrid(tmp_path / "b.TextGrid") == grid


def test_a_damaged_file_is_read_as_praat_reads_it_or_refused(data, tmp_path):
    chance, path, compared = random.Random(0), tmp_path / "a.TextGrid", 0
    sources = [(data / f"textgrids/made__{name}.TextGrid").read_bytes() for name in ("latin1", "gaps", "ipa_utf8_bom")]
    for _ in range(400):
        content = bytearray(chance.choice(sources))
        at = chance.randrange(60, len(content))
        content[at : at + chance.choice([0, 1, 9, 999])] = bytes(chance.choices(b'"! \n\r<x=', k=chance.randrange(3)))
        path.write_bytes(content)
        try:
            ours = read_textgrid(path).tiers
        except InputError:
            with pytest.raises(parselmouth.PraatError):
                parselmouth.read(str(path))
            continue
        try:
            theirs = as_praat_sees_it(path)
        except parselmouth.PraatError:
            continue
        compared += 1
        for tier, (name, items) in zip(ours, theirs, strict=False):
            assert tier.name == name
            is_mended = getattr(tier, "faults", None) or any(item[0] == item[1] for item in items)
            assert is_mended or list(tier.items) == items, bytes(content)
    assert compared > 100
