"""What the recogniser is asked to write, what it may write, and how that falls into words."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from phonoflu.networks.recogniser import Recogniser

PROMPTS = {
    "en": "Um, well, I, I think that, uh, it's, it's like the, the sho- shop, um, where we're, uh, we're gonna go.",
    "de": "Ähm, also, ich, ich glaube, äh, das ist, das ist der, der La- Laden, ähm, wo wir, äh, wo wir hingehen.",
    "es": "Em, bueno, yo, yo creo que, eh, es, es como la, la tien- tienda, em, donde, eh, donde vamos.",
    "fr": "Euh, ben, je, je pense que, euh, c'est, c'est comme le, le ma- magasin, euh, où on, euh, où on va.",
    "it": "Ehm, allora, io, io penso che, eh, è, è come il, il ne- negozio, ehm, dove, eh, dove andiamo.",
    "ja": "えー、その、私は、私は、えっと、それは、それはお、お店だと、えー、思います。",
    "ko": "음, 그러니까, 저는, 저는, 어, 그게, 그게 가, 가게라고, 음, 생각해요.",
    "nl": "Ehm, nou, ik, ik denk dat, eh, het is, het is de, de win- winkel, ehm, waar we, eh, waar we heen gaan.",
    "ru": "Эм, ну, я, я думаю, э, это, это как ма- магазин, эм, куда мы, э, куда мы ходим.",
    "zh": "嗯，那个，我，我觉得，呃，就是，就是那个商，商店，嗯，我们，呃，我们去的。",
}
"""Whisper takes a prompt for what was said before, and goes on in its manner: with fillers and repeats."""


_UNSPACED = {"bo", "ja", "km", "lo", "my", "th", "yue", "zh"}
_SPACED = "am ar as ba be bg bn el fa gu he hi hy ka kk kn ko mk ml mn mr ne pa ps ru sa sd si sr ta te tg tt uk ur yi"
_NOT_LATIN = {*_UNSPACED, *_SPACED.split()}
# Tokens are bytes of UTF-8, and a character's first byte stands for itself in them. Other bytes have stand-ins:
# Ġ is a space, Ċ a new line, âĻ begins a musical note, and âĢ and ãĢ begin typographic and Chinese punctuation.
_SYMBOL = r"""[0-9"#$%&()*+/:;<=>@\[\\\]^_`{|}~]|\xe2[^Ģ]|\xc2[^¡¿·]|\xf0|Ċ"""
_OTHER_SCRIPT = r"[\xcd-\xe0\xe3-\xef]|\xe1[^\xb8-\xbb]"
_REMARK = r"[\[(*]|âĻ"
_PUNCTUATION = r"^(Ġ?[-.,!?]+|âĢ[¦Ķĵ]|ãĢ[Ĥģ])$"
_LAUGH = re.compile(r"\b(?:h[ae]){2,}h?\b|\bha(?:\W+ha)+\b", re.IGNORECASE)
_COMPOUNDING = {"re", "co", "de", "pre", "so", "bye"}
_WORD = re.compile(r"L+(?:['·-]L+)*(?:-(?!-))?")  # on the kinds of the characters


class Vocabulary:
    """A recogniser's tokens for one language.

    `barred` are those with digits and symbols, so that numbers are written as they were said, and with letters that a
    language in Latin script does not have. `barred_at_start` are also those that go on with the word before.
    `remarks` begin a description of a sound.
    """

    def __init__(self, recogniser: Recogniser, language: str) -> None:
        self.recogniser, self.language, self.end = recogniser, language, recogniser.end
        self.plain_opening = recogniser.opening(language)
        self.opening = recogniser.opening(language, PROMPTS.get(language, ""))
        spellings = [recogniser.tokenizer.id_to_token(token) or "" for token in range(self.end)]

        def having(pattern: str) -> np.ndarray:
            return np.flatnonzero(list(map(bool, map(re.compile(pattern).search, spellings))))

        self.barred = having(_SYMBOL if language in _NOT_LATIN else f"{_SYMBOL}|{_OTHER_SCRIPT}")
        self.space = "" if language in _UNSPACED else " "
        self.barred_at_start = np.union1d(self.barred, having("^[^Ġ]") if self.space else self.barred)
        self.remarks = having(_REMARK)
        self.fillers = having("^Ġ[Uu][hm]$").tolist() if language == "en" else []
        self.punctuation = set(having(_PUNCTUATION).tolist())

    def words(self, tokens: Sequence[int]) -> list[tuple[str, slice]]:
        """Each word, and which of the tokens spell it. Laughs are no words. A broken-off word keeps its hyphen.

        In a script without spaces, a word is whatever Whisper writes at once.
        """
        decode = self.recogniser.tokenizer.decode
        text = _LAUGH.sub(lambda laugh: " " * len(laugh[0]), decode(list(tokens)).replace("’", "'"))
        ends = [len(decode(list(tokens[:count])).rstrip("\ufffd")) for count in range(1, len(tokens) + 1)]
        kinds = "".join("L" if unicodedata.category(each)[0] in "LM" or each == "\u200c" else each for each in text)
        words = []
        for word in _WORD.finditer(kinds):
            start, stop = word.span()
            if not self.space and not text[start:stop].isascii():
                cuts = sorted({end for end in ends if start < end < stop and unicodedata.category(text[end])[0] != "M"})
            else:
                cuts = [start + at for at in _stutters(text[start:stop].lower())]
            for first, last in zip([start, *cuts], [*cuts, stop], strict=True):
                # A character may take several tokens, and the text grows only with the last of them.
                begin = min(bisect_right(ends, first), bisect_left(ends, first) + (first > 0))
                words.append((text[first:last], slice(begin, bisect_left(ends, last) + 1)))
        return words


vocabulary_of = lru_cache(maxsize=1)(Vocabulary)


def _stutters(word: str) -> list[int]:
    """Where "th-the" and "i-i" begin again. "well-known" and "re-read" do not."""
    return [part.end() for part in re.finditer(r"(?<![^-])([^-]+)-(?=\1)", word) if part[1] not in _COMPOUNDING]
