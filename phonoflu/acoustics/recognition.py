"""Verbatim words from speech that has no transcript.

Whisper hears nothing but the speech that our tiers have found, and a filled pause that it leaves out is put in.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.recognition_search import Text, focus, log_softmax, search
from phonoflu.acoustics.recognition_text import Vocabulary, vocabulary_of
from phonoflu.acoustics.recognition_times import place_words
from phonoflu.acoustics.recognition_windows import LONGEST, Frames, Window, windows
from phonoflu.annotation.spans import common, within
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.recogniser import Hearing, load
from phonoflu.networks.recogniser_files import DEFAULT_MODEL
from phonoflu.text.fillers import is_filler, usual_filler
from phonoflu.text.words import Word

UNWRITTEN = 0.5  # the confidence of a filler that Whisper did not write
NEAR = 10  # frames of speech from a filled pause without a word, within which Whisper's filler is that one
SHORTEST_FILLER = 0.12  # seconds; a shorter one outside the filled pauses comes from the search's favour alone
REMARK = 0.3  # the probability of a remark, such as "[music]" or "(laughs)", above which a phrase is no speech
SHORTEST_WINDOW = 2.0  # seconds; no speech fills Whisper's longest text in less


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
    vocabulary = vocabulary_of(load(model), language)
    speech = within(speech, Interval(audio.start, audio.end))
    words = sorted(word for window in windows(audio, speech, fillers) for word in _words(window, vocabulary))
    found = [Interval(word.start, word.end) for word in words]
    unwritten = (each for each in common(fillers, speech) if not within(found, each))
    return sorted(words + [Word(start, end, usual_filler(language), UNWRITTEN) for start, end, _ in unwritten])


def _words(window: Window, vocabulary: Vocabulary, *, sifted: bool = False) -> Iterator[Word]:
    """The window is heard again without the phrases that are no speech, and in parts if its text is too long."""
    hearing = vocabulary.recogniser.hear(window.samples())
    phrases, longest = window.phrases, LONGEST
    if not sifted:
        phrases = [each for each in phrases if not _is_noise(hearing.only(window.around(each)), vocabulary)]
    if len(phrases) == len(window.phrases):
        if text := search(hearing, vocabulary, window.frames):
            yield from _timed(text, window.frames, vocabulary)
            return
        longest = 0.6 * window.duration
    del hearing
    if longest >= SHORTEST_WINDOW:
        for part in windows(window.audio, phrases, window.fillers, longest):
            yield from _words(part, vocabulary, sifted=True)


def _is_noise(hearing: Hearing, vocabulary: Vocabulary) -> bool:
    """Without a prompt, Whisper begins a remark in brackets where it hears music, laughter or the like."""
    logits, _ = hearing.after([vocabulary.plain_opening])
    return bool(np.exp(log_softmax(logits[0]))[vocabulary.remarks].sum() > REMARK)


def _timed(text: Text, frames: Frames, vocabulary: Vocabulary) -> Iterator[Word]:
    """A filler takes the times of the filled pause that it was heard in. The other words share the rest."""
    fillers: dict[int, Word] = {}
    words: list[tuple[str, float]] = []
    attention, favoured = [], []
    for spelling, tokens in vocabulary.words(text.tokens):
        row = np.sum(text.attention[tokens], axis=0)[frames.numbers]
        confidence = float(np.exp(sum(text.chances[tokens])))
        away = np.abs(np.arange(len(row)) - focus(row))
        near = frames.filled & (away <= np.where(np.isin(frames.pieces, list(fillers)), 0, NEAR))
        if is_filler(spelling, vocabulary.language) and near.any():
            piece = frames.pieces[near][away[near].argmin()]
            start, end = frames.edges[frames.pieces == piece].flat[[0, -1]].tolist()
            fillers.setdefault(piece, Word(start, end, spelling, max(confidence, UNWRITTEN)))
        else:
            if text.tokens[tokens.stop - 1] in vocabulary.fillers:
                favoured.append(len(words))
            words.append((spelling, confidence))
            attention.append(row)
    yield from fillers.values()
    placed = _placed(words, attention, frames)
    brief = {at for at in favoured if at in placed and placed[at].end - placed[at].start < SHORTEST_FILLER}
    if brief:
        kept = [at for at in range(len(words)) if at not in brief]
        placed = _placed([words[at] for at in kept], [attention[at] for at in kept], frames)
    yield from placed.values()


def _placed(words: Sequence[tuple[str, float]], attention: Sequence[np.ndarray], frames: Frames) -> dict[int, Word]:
    """Those of the words for which there is room outside the filled pauses, by their indices."""
    edges, pieces = frames.edges[~frames.filled], frames.pieces[~frames.filled]
    spans = place_words(np.array(attention)[:, ~frames.filled], pieces) if words and len(pieces) else []
    return {
        at: Word(float(edges[span[0], 0]), float(edges[span[1] - 1, 1]), *words[at])
        for at, span in enumerate(spans)
        if span
    }
