"""The errors that phonoflu raises on purpose. Each message names the cause and, where there is one, the way out."""

from collections.abc import Iterable
from difflib import get_close_matches


class PhonofluError(Exception):
    """The root of phonoflu's errors."""


class UsageError(PhonofluError):
    """The call is wrong: a setting, a name, a table or a path. The command exits with status 2."""


class MissingError(UsageError):
    """An input is not there. A study that has it already goes on without it."""


class InputError(PhonofluError):
    """One recording or TextGrid cannot be used. It costs one failed row, and a batch goes on."""


class UnavailableError(PhonofluError):
    """A stage lacks something that it needs. Its columns stay empty, and the other stages finish."""


def unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a name that is not among `known`, with the likeliest spelling."""
    choices = {choice.casefold(): choice for choice in known}
    wanted = name.casefold()
    close = [choice for choice in choices if choice.endswith(f".{wanted}")] or get_close_matches(wanted, choices, n=1)
    if close:
        return UsageError(f"There is no {kind} '{name}'. Did you mean {' or '.join(repr(choices[c]) for c in close)}?")
    return UsageError(f"There is no {kind} '{name}'. Choose from: {', '.join(choices.values()) or '(none)'}.")
