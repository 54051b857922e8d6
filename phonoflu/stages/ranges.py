"""Limits on a setting, written as `Annotated[float, Range(0, 1)]` in a method's signature."""

from msgspec import Meta


def Range(low: float, high: float) -> Meta:
    """Both ends are allowed."""
    return Meta(ge=low, le=high)
