"""Verbatim words from speech that has no transcript.

Whisper hears nothing but the speech that our tiers have found, and a filled pause that it leaves out is put in.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.recognition_search import focus, search
from phonoflu.acoustics.recognition_text import FILLERS, HESITATION, PROMPTS, barred_tokens, split_words
from phonoflu.acoustics.recognition_times import place_words
from phonoflu.acoustics.recognition_windows import Window, windows
from phonoflu.annotation.spans import common, union, within, without
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.recogniser import Recogniser, load
from phonoflu.networks.recogniser_files import DEFAULT_MODEL
from phonoflu.text.words import Word

UNWRITTEN = 0.5
"""The confidence of a filler that Whisper did not write."""
NEAR = 0.15  # seconds from a filled pause within which Whisper's filler is the same
SHORTEST_WINDOW = 2.0


def recognise(
    audio: Audio,
    speech: Sequence[Interval],
    fillers: Sequence[Interval] = (),
    *,
    language: str = "en",
    model: str = DEFAULT_MODEL,
) -> list[Word]:
    """The words within `speech`, in order of time and without punctuation. Its labels name the voices.

    Raises `UnavailableError` if the model cannot be had, or lacks the language.
    """
    recogniser = load(model)
    return sorted(word for window in windows(audio, speech) for word in _words(recogniser, window, fillers, language))


def _words(recogniser: Recogniser, window: Window, fillers: Sequence[Interval], language: str) -> Iterator[Word]:
    opening = recogniser.opening(language, PROMPTS.get(language, ""))
    frames, times = window.frames(window.phrases)
    hearing = recogniser.hear(window.samples())
    text = search(hearing, opening, recogniser.end, barred_tokens(recogniser, language), frames)
    del hearing
    if text is None:
        if (length := window.places[-1].end) > SHORTEST_WINDOW:
            for part in windows(window.audio, window.phrases, 0.6 * length):
                yield from _words(recogniser, part, fillers, language)
        return
    filled = {
        filler: Word(*filler[:2], FILLERS.get(language, "uh"), UNWRITTEN)
        for filler in common(fillers, union(window.phrases))
    }
    written, rows = [], []
    for spelling, tokens in split_words(recogniser, text.tokens, language):
        attention = np.sum(text.attention[tokens], axis=0)
        confidence = float(np.exp(sum(text.chances[tokens])))
        time = times[focus(attention[frames])]
        near = within(list(filled), Interval(time - NEAR, time + NEAR)) if HESITATION.fullmatch(spelling) else []
        if near:
            filler = next(filler for filler in filled if filler.overlap(near[0]) > 0)
            filled[filler] = filled[filler]._replace(text=spelling, confidence=max(confidence, UNWRITTEN))
        else:
            written.append((spelling, confidence))
            rows.append(attention)
    yield from filled.values()
    if written and (pieces := without(window.phrases, list(filled))):
        frames, times = window.frames(pieces)
        numbers = np.searchsorted([piece.start for piece in pieces], times, "right") - 1
        for (spelling, confidence), span in zip(written, place_words(np.array(rows)[:, frames], numbers), strict=True):
            if span:
                piece = pieces[numbers[span[0]]]
                first, last = np.flatnonzero(numbers == numbers[span[0]])[[0, -1]]
                start, end = np.interp(span, [first, last + 1], piece[:2])
                yield Word(float(start), float(end), spelling, confidence)
