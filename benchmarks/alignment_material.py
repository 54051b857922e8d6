"""Real sentences joined into recordings, and transcripts of them with the faults that people's have."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from benchmarks.common import by_speaker, corpus, reference
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.tiers import Interval
from phonoflu.corpus.recordings import Recording
from phonoflu.networks.encoder_input import speech_gain
from phonoflu.text.tokens import spoken_words
from recipes.degrade import add_noise, coloured_noise
from recipes.phones.sources import is_held_out, prompts

LONGEST_GAP_S, FLOOR_DB = 3.0, 45
Sentence = list[Interval]
"""Its words. If the corpus has no times for them, each has those of the whole sentence."""


class Joined(NamedTuple):
    samples: np.ndarray
    sentences: list[Sentence]


def join(parts: Iterable[tuple[np.ndarray, Sentence]], longest_gap: float = LONGEST_GAP_S) -> Joined:
    """At one level, over a faint noise."""
    rng, pieces, sentences, at = np.random.default_rng(0), [], [], 0.0
    for samples, words in parts:
        pieces.append(np.pad(samples * speech_gain([samples]), (0, round(rng.uniform(0, longest_gap) * RATE))))
        sentences.append([Interval(at + start, at + end, text) for start, end, text in words])
        at += len(pieces[-1]) / RATE
    samples = np.concatenate(pieces)
    return Joined(add_noise(samples, coloured_noise(len(samples), 1, rng), FLOOR_DB), sentences)


def _untimed(samples: np.ndarray, words: Sequence[str]) -> tuple[np.ndarray, Sentence]:
    return samples, [Interval(0, len(samples) / RATE, word) for word in words]


def timit() -> Iterator[Joined]:
    """Each speaker's ten sentences."""
    for group in by_speaker(corpus("timit_sample")):
        yield join((Audio.from_file(each.audio).samples, reference(each, "words")) for each in group)


def learners(is_chosen: Callable[[Mapping[str, str]], bool], speakers: int) -> Iterator[Joined]:
    """Up to ten sentences of each speaker of speechocean762 who has at least five of the chosen ones."""
    groups = by_speaker(each for each in corpus("speechocean762") if is_chosen(each.columns))
    for group in islice((group for group in groups if len(group) >= 5), speakers):
        parts = (_untimed(Audio.from_file(each.audio).samples, each.columns["text"].split()) for each in group[:10])
        yield join(parts, 0.5)


def callers() -> Iterator[Joined]:
    """The speakers of phone_sentences whom the network has not heard, without sentences that begin alike."""
    calls = [r for r in corpus("phone_sentences") if is_held_out(r.columns["speaker"]) and "((" not in _verbatim(r)]
    by_start = {" ".join(spoken_words(_verbatim(call))[:2]).lower(): call for call in calls}
    calls = [call for call in calls if any(call is kept for start, kept in by_start.items() if " " in start)]
    for first in range(0, len(calls) - 9, 10):
        group = calls[first : first + 10]
        yield join(
            (_untimed(Audio.from_file(call.audio).samples, spoken_words(_verbatim(call))) for call in group), 0.5
        )


def _verbatim(call: Recording) -> str:
    return re.sub("[+*^]", "", call.columns["verbatim"])


def studio(language: str, recordings: int) -> Iterator[Joined]:
    """Asterisk's prompts of five to twenty words, ten to a recording."""
    worded = ((samples, spoken_words(text)) for samples, text in prompts(language))
    parts = [_untimed(samples, words) for samples, words in worded if 5 <= len(words) <= 20]
    order = np.random.default_rng(0).permutation(len(parts))
    for number in range(recordings):
        yield join((parts[at] for at in order[10 * number :][:10]), 1.0)


class Transcript(NamedTuple):
    """The words that were not said have no times. `left_out` is the speech that it lacks."""

    words: list[Interval]
    left_out: list[Interval]


Fault = Callable[[Sequence[Sentence], Sequence[Sentence], np.random.Generator], Transcript]
"""Makes a transcript from a recording's sentences and those of another."""


def _unsaid(words: Iterable[Interval]) -> list[Interval]:
    return [Interval(np.nan, np.nan, word.label) for word in words]


def _lacking(sentences: Sequence[Sentence], missing: Iterable[int]) -> Transcript:
    gone = set(missing)
    kept = [word for at, sentence in enumerate(sentences) if at not in gone for word in sentence]
    return Transcript(kept, [Interval(sentences[at][0].start, sentences[at][-1].end) for at in sorted(gone)])


def _new(own: Sequence[Sentence], other: Sequence[Sentence]) -> list[Sentence]:
    said = {tuple(word.label for word in sentence) for sentence in own}
    return [_unsaid(sentence) for sentence in other if tuple(word.label for word in sentence) not in said]


def _sentence_added(own: Sequence[Sentence], other: Sequence[Sentence], rng: np.random.Generator) -> Transcript:
    at = int(rng.integers(len(own)))
    return _lacking([*own[:at], _new(own, other)[-1], *own[at:]], [])


def _sentence_changed(own: Sequence[Sentence], other: Sequence[Sentence], rng: np.random.Generator) -> Transcript:
    at = int(rng.integers(len(own)))
    return _lacking([*own[:at], _new(own, other)[-1], *own[at:]], [at + 1])


def _words_added(own: Sequence[Sentence], other: Sequence[Sentence], rng: np.random.Generator) -> Transcript:
    spare, words = [word for sentence in _new(own, other) for word in sentence], []
    for word in _lacking(own, []).words:
        words += [word, spare[rng.integers(len(spare))]] if rng.random() < 0.1 else [word]
    return Transcript(words, [])


def _words_missing(own: Sequence[Sentence], _: Sequence[Sentence], rng: np.random.Generator) -> Transcript:
    words = [[word] for sentence in own for word in sentence]
    return _lacking(words, np.flatnonzero(rng.random(len(words)) < 0.1).tolist())


FAULTS: dict[str, Fault] = {
    "complete": lambda own, *_: _lacking(own, []),
    "a sentence missing": lambda own, _, rng: _lacking(own, [int(rng.integers(len(own)))]),
    "every other sentence missing": lambda own, *_: _lacking(own, range(0, len(own), 2)),
    "a sentence that was not said": _sentence_added,
    "another sentence than was said": _sentence_changed,
    "one word in ten missing": _words_missing,
    "one word in ten not said": _words_added,
    "somebody else's": lambda own, other, _: _lacking([*own, *_new(own, other)], range(len(own))),
}
