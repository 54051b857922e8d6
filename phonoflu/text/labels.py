"""Labels as people and other programs write them."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from phonoflu.annotation.tiers import fold

SILENCE_MARKS = frozenset({"sil", "sp", "<sil>", "<p:>", "<eps>", "h#", "pau", "#"})
"""How the aligners label silence."""

_PUNCTUATION = " .,;!?…\"'“”‘’«»¿¡。、，！？()[]{}<>"
_CHAT_MARKS = re.compile(r"^&[-+=~]?(?=\w)|(?<=\w)@[a-z:]+$")


@lru_cache(maxsize=1 << 14)
def plain_label(label: str) -> str:
    """Without regard to case, and without the punctuation, brackets and CHAT marks around it: `&-Um,` is `um`.

    Signs that tell labels apart stay, as in `H*` and `H%`, or `a` and `a:`.
    """
    return _CHAT_MARKS.sub("", fold(label).strip(_PUNCTUATION)) or fold(label)


@lru_cache(maxsize=1 << 14)
def readings(label: str) -> frozenset[str]:
    """The names under which a user may ask for a label. `um` finds `%um` and `u:m` too, but `H*` does not find `H%`."""
    plain = plain_label(label)
    bare = re.sub(r"^[\W_]+|[\W_]+$|[:ː]", "", plain)
    return frozenset({fold(label), plain, bare or plain})


def one_of(wanted: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether a label is one of those that a user has named."""
    names = frozenset(map(plain_label, wanted))
    return lambda label: not names.isdisjoint(readings(label))


def first_spellings() -> Callable[[str], str]:
    """A function that spells each label as it first met it, of those that differ only in case and outer spaces."""
    seen: dict[str, str] = {}
    return lambda label: seen.setdefault(fold(label), label.strip())
