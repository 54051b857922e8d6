"""Keeping Python's garbage collector from going through the same objects again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """For a process of our own. Tiers are many small tuples, which the collector would keep going through."""
    gc.set_threshold(100_000)


@contextmanager
def without_collecting() -> Iterator[None]:
    """For work that piles up small objects and frees no cycles: the collector would go through the pile many times."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
