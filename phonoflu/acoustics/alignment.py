"""Finding the words of a transcript in the speech. docs/methods/alignment.md describes the method."""

from collections.abc import Sequence

import numpy as np

from phonoflu.acoustics.alignment_network import STEP, class_probabilities, load_network
from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.spans import union, within
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.encoder import WHISPER_TINY
from phonoflu.text.spelling import spell
from phonoflu.text.words import Token, Word

VERSION = 6
"""Raise it whenever the output changes, or that of `revision`."""
MEMORY = 600 << 20
"""Bytes that aligning an hour takes, besides the audio and the encoder."""
ROUGH_S = 0.5
"""An utterance's rough times may be out by so much at no cost."""
SLIVER_S = 0.06


def prepare(language: str = "en", model: str = "phones", encoder_folder: str = "") -> None:
    """Get what `align` needs, which is the same for each language. Raises `UnavailableError` if it cannot be had."""
    load_network(model)
    WHISPER_TINY.prepare(encoder_folder)


def align(
    audio: Audio,
    tokens: Sequence[Token],
    speech: Sequence[Interval],
    fillers: Sequence[Interval] = (),
    *,
    language: str = "en",
    model: str = "phones",
    encoder_folder: str = "",
) -> list[Word | None]:
    """For each token its word, or None if it was not said. Words do not overlap, and start and end within `speech`.

    `speech` has the phrases, labelled with their voice, and `fillers` the filled pauses that were found.
    """
    if not tokens or not speech:
        return [None] * len(tokens)
    blocks = class_probabilities(audio, model, encoder_folder)
    return place(blocks, Interval(audio.start, audio.end), tokens, speech, fillers, language, model)


def place(
    blocks: Sequence[tuple[int, np.ndarray]],
    whole: Interval,
    tokens: Sequence[Token],
    speech: Sequence[Interval],
    fillers: Sequence[Interval],
    language: str,
    model: str = "phones",
) -> list[Word | None]:
    """As `align`, from what `class_probabilities` gives for the `whole` recording."""
    from phonoflu.acoustics.alignment_evidence import Scene  # which loads numba
    from phonoflu.acoustics.alignment_search import search

    spans = np.array([(token.span or whole)[:2] for token in tokens])
    path = search(
        blocks,
        load_network(model)["shares"],
        Scene.of(blocks, whole, speech, fillers),
        spell([token.text for token in tokens], language),
        speakers=np.unique([token.speaker for token in tokens], return_inverse=True)[1],
        when=(spans - whole.start + [-ROUGH_S, ROUGH_S]) / STEP,
    )
    found: list[Word | None] = [None] * len(tokens)
    sounding = union(speech)
    for number, first, end, confidence in path:
        if span := in_speech(Interval(whole.start + first * STEP, whole.start + end * STEP), sounding):
            found[number] = Word(span.start, span.end, tokens[number].text, round(confidence, 3))
    return found


def in_speech(word: Interval, sounding: Sequence[Interval]) -> Interval | None:
    """The word without its ends that lie in a pause, or just beyond one."""
    parts = within(sounding, word)
    least = min(SLIVER_S, max((part.duration for part in parts), default=0))
    parts = [part for part in parts if part.duration >= least]
    return Interval(parts[0].start, parts[-1].end) if parts else None
