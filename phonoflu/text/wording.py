"""Lists in messages."""

from collections.abc import Iterable

from phonoflu.annotation.tiers import Interval


def some(names: Iterable[str], most: int = 3) -> str:
    """The first few, and how many more there are."""
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def places(times: Iterable[float]) -> str:
    return some(f"{time:.2f} s" for time in times)


def starts(intervals: Iterable[Interval]) -> str:
    return places(interval.start for interval in intervals)
