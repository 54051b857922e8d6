"""Counting the words of a label or of a table's cell."""

import re

from phonoflu.text.fillers import is_filler

_NOT_SPEECH = re.compile(
    r"""^[@%]\w[\w ]*(:\t.*|$)       # CHAT's headers and dependent tiers
      | (?<!\S)%\w+:\s.*$
      | (?<!\S)\*\w+:                # its speaker codes
      | [\x15•][\d_]*[\x15•]          # its time marks
      | (?<!\S)(&=\S+|0[^\W\d]\S*|xxx|yyy|www|spn)(?![^\s.,?!])   # events, omitted words, what nobody understood
    """,
    re.VERBOSE | re.MULTILINE,
)
# A tag stands apart, unlike the brackets of "(be)cause". CHAT's "<to the> [/]" has words in it.
_TAG = re.compile(r"(?<!\w)(\[[^][]*\]+|\{[^{}]*\}+|\([^()]*\)+|<[^<>]*>(?!\s*\[))(?!\w)")


def count_words(text: str) -> int:
    return len(words_in(text))


def words_in(text: str) -> list[str]:
    """Words stand between spaces and have a letter or digit. Tags such as `[laughter]` and CHAT's codes are none."""
    spoken = _TAG.sub(lambda tag: tag[0] if is_filler(tag[0]) else " ", _NOT_SPEECH.sub(" ", text))
    return [token for token in spoken.split() if any(map(str.isalnum, token))]
