"""How hesitations are spelled."""

import re
import unicodedata
from functools import lru_cache

from phonoflu.text.labels import plain_label

_ANYWHERE = re.compile(
    r"[aeäöøu]+h+m*|euh+m*|hm+|mm+|mh+m+|u+mm+|u{2,}m|e+r+m+|ää+m*|э+м*|え[ーえ]+(っと)?|えっと|[어음呃嗯]"
)
_ONLY_IN = {
    "en": "u+m|[eu]+r+m*|em",
    "es": "em+",
    "fi": "öö+",
    **dict.fromkeys(("bs", "et", "hr", "pl", "sr", "tr"), "ee+m*"),
}
"""These are words elsewhere, as "er" is in Dutch and "um" in Portuguese."""
_USUAL = {"de": "äh", "es": "eh", "fr": "euh", "it": "eh", "ja": "えー", "ko": "어", "nl": "eh", "ru": "э", "zh": "呃"}
_LONGEST = 100  # characters


@lru_cache(maxsize=1 << 14)
def is_filler(word: str, language: str = "en") -> bool:
    """Whether it is a hesitation such as "uh", in any spelling and with any marks."""
    form = "".join(filter(str.isalnum, plain_label(unicodedata.normalize("NFKC", word[:_LONGEST]))))
    return bool(_ANYWHERE.fullmatch(form) or (language in _ONLY_IN and re.fullmatch(_ONLY_IN[language], form)))


def usual_filler(language: str) -> str:
    """How to write a filled pause that the text lacks."""
    return _USUAL.get(language, "uh")
