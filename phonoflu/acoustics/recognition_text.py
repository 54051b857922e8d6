"""What the recogniser is asked to write, what it may write, and how that falls into words."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from phonoflu.networks.recogniser import Recogniser

PROMPTS = {
    "en": "Um, well, I, I think that, uh, it's, it's like the, the sho- shop, um, where we, uh, we go.",
}
"""Whisper takes a prompt for what was said before, and goes on in its manner: with fillers and repeats."""

FILLERS = {"de": "äh", "es": "eh", "fr": "euh", "it": "eh", "ja": "えー", "ko": "어", "nl": "eh", "ru": "э", "zh": "呃"}
"""For a filled pause that Whisper left out. Other languages get the English "uh"."""
HESITATION = re.compile(r"[aeä]+h+m*|u+[hm]+|e+r+m*|e+m+|euh|h*m+|э+м*|え[ーえ]*(っと)?|[어음呃嗯]", re.IGNORECASE)

_UNSPACED = {"bo", "ja", "km", "lo", "my", "th", "yue", "zh"}
_SPACED = "am ar as ba be bg bn el fa gu he hi hy ka kk kn ko mk ml mn mr ne pa ps ru sa sd si sr ta te tg tt uk ur yi"
_NOT_LATIN = {*_UNSPACED, *_SPACED.split()}
# Tokens are bytes of UTF-8, and a character's first byte stands for itself in them.
_SYMBOL = re.compile(r"""[0-9"#$%&()*+/:;<=>@\[\\\]^_`{|}~]|\xe2[^Ģ]|\xc2[^¡¿]|\xf0|Ċ""")
_OTHER_SCRIPT = re.compile(r"[\xcd-\xe0\xe3-\xef]|\xe1[^\xb8-\xbb]")
_WORD = re.compile(r"L+(?:['-]L+)*(?:-(?!-))?")  # on the kinds of the characters


@lru_cache(maxsize=1)
def barred_tokens(recogniser: Recogniser, language: str) -> np.ndarray:
    """Those of digits and symbols, so that numbers are written as they were said; and those of another script."""
    patterns = [_SYMBOL] if language in _NOT_LATIN else [_SYMBOL, _OTHER_SCRIPT]
    spellings = map(recogniser.tokenizer.id_to_token, range(recogniser.end))
    return np.flatnonzero([any(pattern.search(spelling or "") for pattern in patterns) for spelling in spellings])


def split_words(recogniser: Recogniser, tokens: Sequence[int], language: str) -> list[tuple[str, slice]]:
    """Each word, and which of the tokens spell it. A broken-off word keeps its hyphen, and no other punctuation stays.

    In a script without spaces, a word is whatever Whisper writes at once.
    """
    decode = recogniser.tokenizer.decode
    text = decode(list(tokens)).replace("’", "'")
    ends = [len(decode(list(tokens[:count])).rstrip("\ufffd")) for count in range(1, len(tokens) + 1)]
    kinds = "".join("L" if unicodedata.category(each)[0] in "LM" or each == "\u200c" else each for each in text)
    words = []
    for word in _WORD.finditer(kinds):
        start, stop = word.span()
        if language in _UNSPACED and not text[start:stop].isascii():
            cuts = sorted({end for end in ends if start < end < stop and unicodedata.category(text[end])[0] != "M"})
        else:
            cuts = [
                at + 1 for at in range(start, stop - 1) if text[at] == "-" and _is_stutter(text[start:stop], at - start)
            ]
        for first, last in zip([start, *cuts], [*cuts, stop], strict=True):
            begin = bisect_right(ends, first)
            if begin and ends[begin - 1] == first and text[first - 1] != " ":  # the first bytes of its first character
                begin = min(begin, bisect_left(ends, first) + 1)
            words.append((text[first:last], slice(begin, bisect_left(ends, last) + 1)))
    return words


def _is_stutter(word: str, hyphen: int) -> bool:
    """As in "th-the" and "I-I", but not in "well-known" or "re-read"."""
    before, after = word[:hyphen].rpartition("-")[2].lower(), word[hyphen + 1 :].lower()
    return after.startswith(before) and before not in ("re", "co", "de", "pre", "so", "bye")
