"""Measure the fluency of speech without a transcript. docs/python.md describes these names."""

from importlib import import_module
from typing import Any

from phonoflu.errors import InputError, PhonofluError, UnavailableError, UsageError
from phonoflu.version import __version__

# Imported on first use, so that the command starts quickly.
_MODULE_OF = {
    "Analysis": "api",
    "accept": "api",
    "analyze": "api",
    "fbds": "acoustics.fbds",
}

__all__ = ["InputError", "PhonofluError", "UnavailableError", "UsageError", "__version__"]
__all__ += list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'phonoflu' has no attribute '{name}'")
    return getattr(import_module(f"phonoflu.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
