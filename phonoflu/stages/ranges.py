"""Limits on a setting, written as `Annotated[float, Range(0, 1)]` in a method's signature."""

from typing import NamedTuple


class Range(NamedTuple):
    """Both ends are allowed."""

    low: float
    high: float
