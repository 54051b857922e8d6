"""Options that take one value or several."""

import os
from collections.abc import Sequence
from typing import Any


def as_list(values: Any) -> list[Any]:
    """A single name or path is a list of one."""
    return [values] if isinstance(values, str | os.PathLike) else list(values)


def split_commas(options: str | Sequence[str] | None) -> list[str]:
    """The items of an option that may be repeated, or list them with commas between."""
    return [part.strip() for text in as_list(options or ()) for part in text.split(",") if part.strip()]
