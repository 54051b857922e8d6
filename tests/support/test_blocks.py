import sys

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phonoflu.acoustics.sequences import windows
from phonoflu.support import blocks
from phonoflu.support.digests import digest, lists_digest


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(1, 30_000), st.integers(0, 30))
def test_a_function_of_neighbours_gives_the_same_in_blocks(length, reach):
    values = np.random.default_rng(length).random(length)

    def highest(block):
        return windows(block, 2 * reach + 1).max(axis=1)

    padded = np.pad(values, reach, "symmetric")
    wanted = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1).max(axis=1)
    assert np.array_equal(blocks.blockwise(highest, values, reach), wanted)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take pages back only when they need them")
def test_a_large_array_keeps_what_is_written_to_it_and_stays_out_of_memory():
    process, rows, peak = psutil.Process(), 250_000, 0
    before = process.memory_info().rss
    array = blocks.collected(np.full((rows, 4), number, np.float32) for number in range(80))
    for part in blocks.parts(len(array), rows):
        array[part] += 1
        peak = max(peak, process.memory_info().rss - before)
    assert [array[part].mean() for part in blocks.parts(len(array), rows)] == list(range(1, 81))
    assert peak < array.nbytes / 3


@pytest.mark.parametrize("lists", [[[]], [[], []], [[(1, 2, 'é"')], [3]], [[(n, "a") for n in range(10_001)], []]])
def test_lists_have_the_digest_that_output_folders_store(lists):
    assert lists_digest(*map(iter, lists)) == digest(*lists)
