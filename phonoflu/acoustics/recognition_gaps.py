"""The few words in a short gap of a text. Whisper is made to write the words around it, and chooses what lies between.

Alone, a short word is no more than a noise to it, and in a sentence of its own making it would tidy the gap away.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.recognition_search import BEAMS, FILLER_BONUS, log_softmax
from phonoflu.acoustics.recognition_text import Vocabulary, vocabulary_of
from phonoflu.acoustics.recognition_windows import windows
from phonoflu.annotation.spans import common, containing, hull, longest, within
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.convolutions import logistic
from phonoflu.networks.recogniser import Hearing, load
from phonoflu.networks.recogniser_files import DEFAULT_MODEL
from phonoflu.text.fillers import is_filler
from phonoflu.text.words import Word

LONGEST = 1.5  # seconds of speech in a short gap
TOKENS, TOKENS_MORE = 2, 4  # that may be written for it, and so many more for each second
CONTEXT = 3  # words on each side that are heard too
NEXT_TOKENS = 2  # of those after the gap, which a text must lead on to
EDGE = 6  # frames that are heard beyond those words
NEEDED, NEEDED_LESS = 2.5, 8.0  # nats by which a text must beat an empty gap, and so many fewer for each second

Tokens = tuple[int, ...]


def by_place(gaps: Sequence[Interval], words: Sequence[Interval]) -> Iterator[tuple[int, list[Interval]]]:
    """The gaps that no word parts, with the number of the word after them."""
    for at, parts in groupby(gaps, lambda gap: bisect_left(words, gap.middle, key=lambda word: word.middle)):
        yield at, list(parts)


def fill(
    audio: Audio,
    speech: Sequence[Interval],
    words: Sequence[Interval],
    gaps: Sequence[Interval],
    fillers: Sequence[Interval] = (),
    *,
    language: str = "en",
    model: str = DEFAULT_MODEL,
) -> list[Word]:
    """What is said in the gaps between the words, with rough times. Raises as `recognise` does.

    `speech` holds both. The `fillers` lie outside the gaps, and get no word.
    """
    vocabulary, found = vocabulary_of(load(model), language), list[Word]()
    for window in windows(audio, speech, ()):
        known, frames = words_in(window.phrases, words), window.frames
        hearing = vocabulary.recogniser.hear(window.samples())
        for at, parts in by_place(common(gaps, window.phrases), known):
            before, after = known[max(at - CONTEXT, 0) : at], known[at : at + CONTEXT]
            first, last = frames.numbers[np.searchsorted(frames.edges[:-1, 1], hull([*before, *parts, *after])[:2])]
            around = hearing.only(np.arange(max(first - EDGE, 0), last + EDGE))
            texts, confidence = _between(around, vocabulary, before, after, sum(part.duration for part in parts))
            if within(fillers, hull([*before[-1:], *parts, *after[:1]])):
                texts = [text for text in texts if not is_filler(text, language)]
            found += _spread(texts, parts, confidence)
    return found


def words_in(phrases: Sequence[Interval], words: Sequence[Interval]) -> list[Interval]:
    return [word for word in within(words, hull(phrases)) if containing(phrases, word.middle)]


def _between(
    hearing: Hearing, vocabulary: Vocabulary, before: Sequence[Interval], after: Sequence[Interval], seconds: float
) -> tuple[list[str], float]:
    """The words of a gap of this length, and how likely they are."""
    most = TOKENS + int(TOKENS_MORE * seconds)
    text, chance, lead = _best(hearing, vocabulary, _tokens(before, vocabulary), _tokens(after, vocabulary), most)
    lead -= NEEDED - NEEDED_LESS * seconds
    return [word for word, _ in vocabulary.words(text) if lead > 0], float(np.exp(chance) * logistic(np.array(lead)))


def _tokens(words: Sequence[Interval], vocabulary: Vocabulary) -> Tokens:
    """Some corpora write all in capitals."""
    texts = (text.lower() if text[1:].isupper() else text for _, _, text in words)
    return tuple(vocabulary.recogniser.tokens("".join(vocabulary.space + text for text in texts)))


def _best(
    hearing: Hearing, vocabulary: Vocabulary, before: Tokens, after: Tokens, most: int
) -> tuple[Tokens, float, float]:
    """The best text for the gap, its log probability, and by how much it beats none when the next words follow."""
    opening, following = vocabulary.plain_opening + before, (*after, vocabulary.end)[:NEXT_TOKENS]
    unwritten = list(vocabulary.punctuation.difference(following))
    going: list[tuple[float, Tokens]] = [(0.0, ())]
    ended: list[tuple[float, Tokens, float]] = []
    while going and len(going[0][1]) <= most:
        logits, _ = hearing.after([opening + text + following[:n] for _, text in going for n in range(len(following))])
        logits[:, unwritten] = -np.inf
        logits[:, vocabulary.fillers] += FILLER_BONUS
        longer = []
        chances = log_softmax(logits[:, : vocabulary.end + 1]).reshape(len(going), len(following), -1)
        for (score, text), rows in zip(going, chances, strict=True):
            ended.append((score + float(rows[range(len(following)), following].sum()), text, score))
            rows[0, vocabulary.barred if text else vocabulary.barred_at_start] = -np.inf
            longer += [
                (score + float(rows[0, t]), (*text, int(t))) for t in np.argpartition(-rows[0, :-1], BEAMS)[:BEAMS]
            ]
        best = max(ended[1:], default=(-np.inf, (), 0.0))
        going = [each for each in sorted(longer, reverse=True)[:BEAMS] if each[0] > best[0]]
    return best[1], best[2], best[0] - ended[0][0]


def _spread(texts: Sequence[str], parts: Sequence[Interval], confidence: float) -> Iterator[Word]:
    """Each word gets a share of the parts' time by its letters, and lies within one of them."""
    spoken = np.cumsum([0, *(part.duration for part in parts)]).repeat(2)[1:-1]
    letters = np.cumsum([0, *map(len, texts)])
    edges = np.interp(letters / max(letters[-1], 1) * spoken[-1], spoken, np.ravel([part[:2] for part in parts]))
    for text, start, end in zip(texts, edges.tolist(), edges[1:].tolist(), strict=False):
        if span := longest(within(parts, Interval(start, end))):
            yield Word(span.start, span.end, text, round(confidence, 3))
