"""How the words of a transcript may have been said."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from phonoflu.text.fillers import is_filler
from phonoflu.text.spelling_espeak import phonemes
from phonoflu.text.spelling_tables import CURRENCIES, OTHER_FORMS, VOICES, WITHOUT_VOWELS

PAUSE, SOME_VOWEL = " ", "·"
"""In a reading, what may be there or not."""
ANY_VOWEL = "V"
MAX_LENGTH = 60
"""Characters of a word that are read."""

_LATIN = {
    "tch": "tʃ", "sch": "ʃ", "ch": "tʃ", "sh": "ʃ", "zh": "ʒ", "kh": "x", "gh": "ɣ", "ph": "p", "th": "t", "ng": "ŋ",
    "ck": "k", "j": "dʒ", "y": "j", "c": "k", "q": "k", "x": "ks",
}  # fmt: skip
_CONSONANTS = re.compile("[b-df-hj-np-tv-xz]+-?")
_VOWELS = "[aeiouæɑɒɔəɛɜɪʊʌɐyœøː]+"
_SIGN = re.compile(r"(?:[cpstw]h|ck|ng|[aeiou]+(?:gh)?|bb|dd|ff|gg|ll|mm|nn|pp|rr|ss|tt|zz|.)[\u0300-\u036f]*", re.I)
_HAN = re.compile("[\u3400-\u9fff]")
_SYLLABLE = re.compile(".[ぁぃぅぇぉゃゅょーっん]*")
_AT_ONCE = 100  # Japanese words whose reading is looked up together


class Spelling(NamedTuple):
    """`readings` are in IPA, the likeliest first. `is_open` if the word may well have been said in some other way."""

    readings: tuple[str, ...]
    is_open: bool = False
    is_hesitation: bool = False


def spell(words: Sequence[str], language: str) -> list[Spelling]:
    """For each word, in a language that Whisper has this code for."""
    plain = [unicodedata.normalize("NFKC", word).lower().replace("’", "'")[:MAX_LENGTH] for word in words]
    written = list(zip(plain, _in_kana(plain) if language == "ja" else plain, strict=True))
    known = {pair: _spelling(*pair, language) for pair in dict.fromkeys(written)}
    return [known[pair] for pair in written]


def broken_off(word: str, share: float) -> str:
    """How to write about this share of a word's sounds: "sho-" for two thirds of "shop"."""
    signs = _SIGN.findall(word.rstrip("-"))
    sounding = len(signs) - bool(len(signs) > 2 and signs[-1].lower() == "e")
    return "".join(signs[: max(min(round(share * sounding), sounding - 1), 1)]).rstrip("-'’") + "-"


def _spelling(word: str, text: str, language: str) -> Spelling:
    from anyascii import anyascii

    latin = anyascii(re.sub("(?<=[ぁ-ゟ])[ゃゅょ]", r"_\g<0>", text)).replace("i_", "")
    is_broken_off = word.endswith("-")
    is_hesitation = not is_broken_off and is_filler(word, language)
    texts = [text]
    if (is_broken_off or is_hesitation) and _CONSONANTS.fullmatch(latin):  # eSpeak would name the letters
        texts, latin = [], latin.replace("th", "θ")
    elif language == "en":
        texts = list(_in_english(latin.lower() if text.isalpha() else text))
    elif language in ("zh", "yue") and _HAN.search(text):  # eSpeak knows only the commoner characters
        texts.append(" ".join(f"{anyascii(sign).lower()}1" for sign in _HAN.findall(text)))
    read = [(each, _read(each, voice)) for each in texts for voice in VOICES.get(language, ())]
    readings = [form for each, reading in read for form in (_with_dark_l(reading, anyascii(each)), reading)]
    readings += OTHER_FORMS.get(language, {}).get(word, ())
    is_lettered = all(unicodedata.category(sign)[0] in "LM" or sign in "'-\u200c\u200d" for sign in text)
    if is_lettered and (language != "en" or is_broken_off or is_hesitation or not any(readings)):
        readings.append(_by_letters(latin.lower(), language in WITHOUT_VOWELS))
    if is_broken_off:  # its letters do not say which vowel the whole word has
        readings += [re.sub(_VOWELS, ANY_VOWEL, reading) for reading in readings]
    readings = list(filter(None, dict.fromkeys(readings)))
    is_open = not readings or not is_lettered or is_broken_off or (language == "ja" and bool(_HAN.search(word)))
    return Spelling(tuple(readings), is_open, is_hesitation)


def _read(text: str, voice: str) -> str:
    """There may be a pause wherever the text has a space, a hyphen or a sign."""
    parts = re.findall(r"\d+(?:[.,]\d+)*[^\W\d_]*|[^\s\d.:/_-]+\d?(?!\d)|[^\s\d.:/_-]+", text)
    return PAUSE.join(filter(None, ("".join(phonemes(part, voice)) for part in parts if not _is_mute(part))))


def _with_dark_l(reading: str, latin: str) -> str:
    """Praat does not report the l of "tell". Put each that is missing after the vowel nearest to its letter."""
    letters = [found.start() / len(latin) for found in re.finditer("(?<=[aeiouyr'])l+(?![aiouyl])", latin)]
    vowels = [found.end() for found in re.finditer(_VOWELS, reading)]
    if not vowels or len(re.findall("[lɫɭʎ]+", reading)) >= len(re.findall("l+", latin)):
        return reading
    for end in sorted({min(vowels, key=lambda end: abs(end / len(reading) - at)) for at in letters}, reverse=True):
        reading = f"{reading[:end]}l{reading[end:].removeprefix('l')}"
    return reading


def _is_mute(part: str) -> bool:
    return not any(sign.isalnum() or sign in "%&+@€£$" for sign in part)


def _in_english(word: str) -> Iterator[str]:
    """The ways to read an amount, a year, a time of day or a string of digits."""
    if money := re.fullmatch(r"([£$€¥]?)(\d[\d,]*)(?:\.(\d\d))?([£$€¥]?)", word):
        sign, amount, cents = money[1] or money[4], money[2], money[3] or ""
        if sign:
            yield f"{amount} {CURRENCIES[sign]}{'s' * (amount != '1')} {cents}"
            word = f"{amount} {cents}".strip()
    if halves := re.fullmatch(r"(\d\d?)[:.]?(\d\d)('?s)?", word):
        rest = "hundred" if halves[2] == "00" else re.sub("^0", "oh ", halves[2])
        yield f"{halves[1]} {rest}{'s' * bool(halves[3])}"
    yield word.replace(":00", "")
    if re.fullmatch(r"\d[\d-]{2,}", word):
        yield from (" ".join(word), " ".join(word).replace("0", "oh"))
    if re.fullmatch(r"[a-z]{2,4}s?", word) and not re.search("[aeiouy]", word[1:]) and word[0] not in "aeiou":
        yield " ".join(word)


def _by_letters(latin: str, lacks_vowels: bool) -> str:
    """Each Latin letter with the sound that most languages give it."""
    letters = re.findall("|".join([*_LATIN, "[a-zθ]"]), re.sub(r"([a-z])\1+", r"\1", latin))
    return (SOME_VOWEL * lacks_vowels).join(_LATIN.get(letter, letter) for letter in letters)


def _in_kana(words: Sequence[str]) -> list[str]:
    """Japanese words as they are read among their neighbours. The characters of a compound share its syllables."""
    read = []
    for first in range(0, len(words), _AT_ONCE):
        for is_japanese, run in groupby(words[first : first + _AT_ONCE], lambda w: bool(re.fullmatch("[々-鿿]+", w))):
            pieces = list(run)
            signs = iter(_kana_of_each("".join(pieces)) if is_japanese else "".join(pieces))
            read += ["".join(next(signs, "") for _ in piece) for piece in pieces]
    return read


def _kana_of_each(text: str) -> Iterator[str]:
    for segment in _kakasi().convert(text):
        written, kana = segment["orig"], segment["hira"]
        ending = re.search("[ぁ-ゟ]*$", written)[0] if _HAN.search(written) else written  # type: ignore[index]
        stem, syllables = len(written) - len(ending), _SYLLABLE.findall(kana.removesuffix(ending))
        for at in range(stem):
            yield "".join(syllables[at * len(syllables) // stem : (at + 1) * len(syllables) // stem])
        yield from ending


@cache
def _kakasi() -> Any:
    from pykakasi import kakasi

    return kakasi()
