"""Results in the form that `--json` prints."""

import math
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """The value as JSON can hold it: Python's own numbers and lists, and None for what is undefined."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value
