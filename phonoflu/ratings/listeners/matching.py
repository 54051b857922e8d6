"""Which recording a ratings file means by a name."""

import unicodedata
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

import pandas as pd

from phonoflu.corpus.recordings import AUDIO_SUFFIXES


def match_names(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each name that means one of `known`, that one.

    Case, an audio extension, leading zeros and folders are ignored in turn, for as long as only one candidate fits.
    """
    known, open_names = set(known), set(names)
    matched: dict[str, str] = {}
    spellings: tuple[Callable[[str], str], ...] = (str, _plain, _without_zeros)
    for spell in spellings:
        index = _unique((spell(each), each) for each in known)
        matched |= {name: index[spell(name)] for name in open_names if spell(name) in index}
        open_names -= matched.keys()
    # Folders that only one side gives are ignored; folders that contradict each other are not.
    whole = _unique((_plain(each), each) for each in known)
    tails = _unique((tail, each) for each in known for tail in _tails(each))
    for name in open_names:
        if found := tails.get(_plain(name)) or next(filter(None, map(whole.get, _tails(name))), None):
            matched[name] = found
    return matched


def one_spelling(names: pd.Series) -> pd.Series:
    """Names that differ only in case, spacing, Unicode form or a final full stop all get their first spelling."""
    first: dict[str, str] = {}
    keys = {name: " ".join(unicodedata.normalize("NFKC", name).casefold().split()) for name in names.unique()}
    return names.map({name: first.setdefault(key.removesuffix("."), name) for name, key in keys.items()})


def _plain(name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip().replace("\\", "/")).casefold()
    suffix = PurePosixPath(name).suffix
    return name.removesuffix(suffix) if suffix in AUDIO_SUFFIXES or suffix == ".textgrid" else name


def _without_zeros(name: str) -> str:
    """What a spreadsheet makes of a name such as 007."""
    digits = _plain(name).removesuffix(".0")
    return digits.lstrip("0") if digits.isdigit() else _plain(name)


def _tails(name: str) -> list[str]:
    parts = _plain(name).split("/")
    return ["/".join(parts[at:]) for at in range(1, len(parts))]


def _unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for key, value in pairs:
        found[key] = "" if key in found else value
    return {key: value for key, value in found.items() if value}
