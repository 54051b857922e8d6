"""Finding the words of a transcript in the speech. docs/methods/alignment.md describes the method."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from phonoflu.acoustics.alignment_network import STEP, class_probabilities, load_network
from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.spans import union, within
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.convolutions import logistic
from phonoflu.networks.encoder import WHISPER_TINY
from phonoflu.text.spelling import spell
from phonoflu.text.words import Token, Word

VERSION = 1
"""Raise it whenever the output changes."""
MEMORY = 400 << 20
"""Bytes that aligning an hour takes, besides the audio and the encoder."""
ROUGH_S = 0.5
"""An utterance's rough times may be out by so much at no cost."""
SLIVER_S = 0.06
OWN_VOICE = 0.7
APART_S, ISLAND_GAIN = 0.15, 100.0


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
    blocks: Iterable[tuple[int, np.ndarray]],
    whole: Interval,
    tokens: Sequence[Token],
    speech: Sequence[Interval],
    fillers: Sequence[Interval],
    language: str,
    model: str = "phones",
) -> list[Word | None]:
    """As `align`, from what `class_probabilities` gives for the `whole` recording."""
    from phonoflu.acoustics import alignment_search as search
    from phonoflu.acoustics.alignment_kernel import best_path

    def steps(interval: Interval) -> slice:
        return slice(*(max(round((time - whole.start) / STEP), 0) for time in interval[:2]))

    count, voices = steps(whole).stop + 1, {"": 0}
    scene = search.Scene(np.zeros(count, int), np.zeros(count, bool))
    for phrase in speech:
        scene.voice[steps(phrase)] = voices.setdefault(f"voice {phrase.label}", len(voices))
    for filler in fillers:
        scene.is_filler[steps(filler)] = True
    spans = np.array([(token.span or whole)[:2] for token in tokens])
    when = (spans - whole.start + [-ROUGH_S, ROUGH_S]) / STEP
    words = search.lexicon(spell([token.text for token in tokens], language), when, len(voices))
    tolerance = search.ENGLISH if language == "en" else search.OTHER_LANGUAGES
    evidence = search.weigh(blocks, load_network(model)["shares"], scene, words, tolerance)
    path = best_path(evidence, words.text, search.COSTS)
    if (said_by := _own_voices(path, tokens, scene.voice, len(voices))) is not None:
        path = best_path(evidence, words.text._replace(said_by=said_by), search.COSTS)

    found: list[Word | None] = [None] * len(tokens)
    sounding = union(speech)
    for number, first, end, gain in _without_islands(path, evidence.quiet < 0, len(tokens)).tolist():
        if span := _in_speech(Interval(whole.start + first * STEP, whole.start + end * STEP), sounding):
            confidence = float(logistic(np.array(2 * gain / (end - first))))
            found[int(number)] = Word(span.start, span.end, tokens[int(number)].text, round(confidence, 3))
    return found


def _own_voices(path: np.ndarray, tokens: Sequence[Token], voice: np.ndarray, voices: int) -> np.ndarray | None:
    """Words x voices: where a speaker's words mostly went to one voice, only that. None if none went to another."""
    speakers = np.unique([token.speaker for token in tokens], return_inverse=True)[1]
    counts = np.zeros((speakers.max() + 1, voices))
    np.add.at(counts, (speakers[path[:, 0].astype(int)], voice[path[:, 1:3].mean(axis=1).astype(int)]), 1)
    counts[:, 0] = 0
    is_own = counts > OWN_VOICE * counts.sum(axis=1, keepdims=True)
    is_own |= ~is_own.any(axis=1, keepdims=True)
    is_own[:, 0] = True
    return is_own[speakers] if counts[~is_own].any() else None


def _without_islands(path: np.ndarray, is_speech: np.ndarray, tokens: int) -> np.ndarray:
    """Where text and speech part ways, a few words match by chance. Drop each run of words that gains little, and
    has on both sides words that were not found as well as speech that has none."""
    spoken = np.append(0, is_speech.cumsum())
    numbers, firsts, ends = path[:, :3].astype(int).T
    skipped = np.append(numbers, tokens) - np.append(0, numbers + 1)
    unexplained = spoken[np.append(firsts, len(is_speech))] - spoken[np.append(0, ends)]
    is_kept = np.ones(len(path), bool)
    for first, end in pairwise(np.flatnonzero((skipped > 0) & (unexplained * STEP > APART_S))):
        is_kept[first:end] = path[first:end, 3].sum() > ISLAND_GAIN
    return path[is_kept]


def _in_speech(word: Interval, sounding: Sequence[Interval]) -> Interval | None:
    """The word without its ends that lie in a pause, or just beyond one."""
    parts = within(sounding, word)
    least = min(SLIVER_S, max((part.duration for part in parts), default=0))
    parts = [part for part in parts if part.duration >= least]
    return Interval(parts[0].start, parts[-1].end) if parts else None
