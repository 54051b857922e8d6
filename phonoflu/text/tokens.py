"""The words that were said, out of a transcriber's text with its punctuation, remarks and codes."""

import re
import unicodedata
from collections.abc import Iterator

from phonoflu.text.fillers import is_filler
from phonoflu.text.labels import SILENCE_MARKS

MAX_LENGTH = 100
"""Characters. Anything longer between two spaces is no word."""
MAX_REPEATS = 1000
"""How many of CHAT's "[x 3]" are written out in one utterance."""

_UNINTELLIGIBLE = re.compile(r"x{2,4}|yyy|www|ggg|spn", re.IGNORECASE)
_REMARK = re.compile(
    r"\(\([^()]{0,300}\)\)|\[[^\[\]]{0,300}\]|\{[^{}]{0,300}\}|【[^【】]{0,300}】|（[^（）]{0,300}）"
    r"|(?<![^\W\d_])\([^()]{0,300}\)(?![^\W\d_])|<[^<>]{0,300}>|(?<![\w*])\*[^\W\d_][\w ]{0,40}(?<! )\*(?![\w*])"
)
_SCOPE = re.compile(r"<([^<>]{1,1000})>(?= {0,3}(?:\[[^\[\]]{0,100}\] {0,3}){0,3}\[[/<>=!?*:%xe^#-])")
_REPEATED = re.compile(r"(?:<([^<>]{1,200})>|(?<!\S)([^\s<>]{1,50})) \[x (\d\d?)\]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff⌈⌉⌊⌋↑↓ˈˌ^°∆∇◉▁▔☺♋⁎⁇∬∮§↻≠]")
_BREAKS = re.compile(r"[\s_;!?¿¡\"“”„«»‹›…—–―=~|/\\<>\[\]{}，。、！？；：「」『』،؟।♪‡]+|--+|\.\.+|(?<!\d),|,(?!\d)")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"


def spoken_words(text: str) -> list[str]:
    """Each word in the text's spelling, without punctuation. A broken-off word ends in a hyphen.

    What CHAT marks as repeated or retraced was said, and stays. What it marks as left out or unintelligible goes.
    """
    if text.strip() in SILENCE_MARKS:
        return []
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text)).replace("\u2011", "-").replace("\u2010", "-")
    text = _REPEATED.sub(lambda found: f" {found[1] or found[2]} " * int(found[3]), text, count=MAX_REPEATS)
    for _ in range(2):  # one pair of brackets may stand inside another
        text = _SCOPE.sub(r" \1 ", text)
    for _ in range(2):
        text = _REMARK.sub(_said_in_remark, text)
    text = re.sub(r"↫([^↫\s]{1,50})↫", lambda found: f" {found[1].replace('-', '- ')}- ", text)
    if not re.search(f"[{_UNSPACED}] [{_UNSPACED}]", text):  # Chinese and Japanese, unless the writer divided the words
        text = re.sub(f"[{_UNSPACED}][ぁぃぅぇぉゃゅょァィゥェォャュョー]*", r" \g<0> ", text)
    pieces = (piece for chunk in text.split() for piece in _BREAKS.split(_decoded(chunk)))
    words = (_trimmed(piece) for piece in pieces if len(piece) <= MAX_LENGTH)
    return [part for word in words if word and not _UNINTELLIGIBLE.fullmatch(word) for part in _unstuttered(word)]


def _said_in_remark(remark: re.Match[str]) -> str:
    inside = remark[0].strip("()[]{}<>*%, ")
    return f" {inside} " if is_filler(inside) else " "


def _decoded(chunk: str) -> str:
    """What stands between two spaces, without CHAT's codes and those of the Spoken Dutch Corpus."""
    if re.match(r"&[=*{}]|0[^\W\d_]{2}|0[aI]$|\+[^\w]*$|https?://", chunk):
        return ""
    chunk = re.sub(r"@[a-z]{1,4}(:[\w&+]*)?(\$[\w:]*)?(?!\w|\.\w)|(?<=\w)\*[a-z](?!\w)", "", chunk)
    chunk = re.sub(r"(?<=[^\W\d_]):+|[()]", "", chunk)  # drawn out, and "(be)cause"
    chunk = re.sub(r"(?<=[^\W\d_])\+(?=[^\W\d_])", "-", chunk)
    if code := re.match(r"&([-+~]?)([^\W\d_].*)", chunk):
        is_fragment = code[1] == "+" or not (code[1] or is_filler(code[2]))
        return _trimmed(code[2]).rstrip("-") + "-" if is_fragment else code[2].replace("_", " ")
    # "end.Next" lacks a space; "U.S" and "3.5" do not.
    return re.sub(r"(?<=[a-z]{2})\.(?=[A-Z])", " ", chunk)


def _trimmed(piece: str) -> str:
    inside = [at for at, character in enumerate(piece) if unicodedata.category(character)[0] in "LMN"]
    if not any(map(str.isalnum, piece)):
        return ""
    before, word, after = piece[: inside[0]], piece[inside[0] : inside[-1] + 1], piece[inside[-1] + 1 :]
    is_clipped = before[-1:] in ("'", "’") and word.lower() in ("cause", "em", "til", "bout", "n", "t", "s", "k")
    first = before[-1:] if is_clipped or _is_unit(before[-1:]) else ""
    last = after[:1] if after[:1] == "-" or _is_unit(after[:1]) else ""
    return (
        first
        + "".join(character for character in word if character.isprintable() or character in "\u200c\u200d")
        + last
    )


def _is_unit(character: str) -> bool:
    return bool(character) and (character == "%" or unicodedata.category(character) == "Sc")


def _unstuttered(word: str) -> Iterator[str]:
    """ "th-th-the" is three words, and "re-read" one."""
    *starts, last = word.split("-")
    is_stutter = all(
        start.isalpha()
        and last.casefold().startswith(start.casefold())
        and (len(start) == 1 or re.fullmatch("(?i)[b-df-hj-np-tv-xz]+", start))
        for start in starts
    )
    if is_stutter and not is_filler(last):
        yield from (*(start + "-" for start in starts), last)
    else:
        yield word
