"""Monologues and conversations made of real sentences, so that it is known who speaks when."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from scipy.signal.windows import tukey

from benchmarks.common import MANIFESTS, by_speaker, corpus, reference
from phonoflu.acoustics.amplitude import STEP
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.bands import band_power
from phonoflu.annotation.spans import bridged, within
from phonoflu.annotation.tiers import Interval
from phonoflu.corpus.recordings import Recording
from phonoflu.stages.phrases_adaptive import find_phrases
from recipes.degrade import coloured_noise, random_channel
from recipes.speakers.material import at_other_pitch
from recipes.speakers.sources import Part, speakers_of

SENTENCE = 3.0
"""A long clip is cut at the first pause after this many seconds."""
NO_PAUSE_SHARE, BACKCHANNEL_SHARE = 0.2, 0.25
NOISE_DB = -45


class Scene(NamedTuple):
    """`speech` holds the phrases, each labelled with its speaker."""

    samples: np.ndarray
    speech: list[Interval]


class Speaker(NamedTuple):
    """Speakers of one `kind` are of one sex and age group, as far as the corpus tells. A sentence has unit power."""

    kind: str
    sentences: list[Scene]


@cache
def speakers(name: str, part: Part, every: int = 1) -> list[Speaker]:
    if name in ("timit_sample", "filler_pairs"):
        groups = by_speaker(corpus(name))
    else:
        groups = list(speakers_of(MANIFESTS, name, part).values())
    people = (Speaker(_kind(group[0]), [s for r in group for s in _sentences(r)]) for group in groups[::every])
    return [person for person in people if len(person.sentences) >= 2]


def _kind(recording: Recording) -> str:
    columns = recording.columns
    if "n_vowels" in columns:
        return columns["speaker"].partition("-")[2][0]
    return "child" if float(columns.get("age", 99)) < 13 else columns.get("gender", "").lower()


def _sentences(recording: Recording) -> Iterator[Scene]:
    audio, has_words = Audio.from_file(recording.audio), "n_vowels" in recording.columns
    left = bridged(reference(recording, "words"), 0.25) if has_words else find_phrases(audio).labelled
    while left:
        taken = next((n for n, p in enumerate(left, 1) if p.end > left[0].start + SENTENCE), len(left))
        phrases, left = left[:taken], left[taken:]
        start = phrases[0].start
        samples = audio.samples[round(start * RATE) : round(phrases[-1].end * RATE)]
        if len(samples) > RATE:
            yield Scene(samples / samples.std(), [Interval(p.start - start, p.end - start) for p in phrases])


def conversation(
    people: Sequence[Speaker], rng: np.random.Generator, decibels: Sequence[float] = (), sentences: Sequence[int] = ()
) -> Scene:
    """Turns of one to three sentences, in a little noise. Some follow without a pause, and some pauses have a
    backchannel in them. Each person says up to ten `sentences`, at a level of so many `decibels`.
    """
    gains = 10 ** (np.array(decibels or rng.uniform(-6, 0, len(people))) / 20)
    left = [
        [person.sentences[at] for at in rng.permutation(len(person.sentences))[:most]]
        for person, most in zip(people, sentences or [10] * len(people), strict=True)
    ]
    parts: list[tuple[float, Scene, int]] = []
    time, previous = 0.0, None
    for turn in count(int(rng.integers(len(people)))):
        if not any(left):
            break
        who = turn % len(people)
        for _ in range(min(int(rng.integers(1, 4)), len(left[who]))):
            if who == previous and len(people) > 1 and rng.random() < BACKCHANNEL_SHARE:
                listener = (who + 1) % len(people)
                word = _first_word(people[listener].sentences[rng.integers(len(people[listener].sentences))], rng)
                parts.append((time + rng.uniform(0.15, 0.5), word, listener))
                time = parts[-1][0] + len(word.samples) / RATE
            follows_at_once = previous not in (None, who) and rng.random() < NO_PAUSE_SHARE
            parts.append((time + (0 if follows_at_once else rng.uniform(0.3, 1.2)), left[who].pop(), who))
            time, previous = parts[-1][0] + len(parts[-1][1].samples) / RATE, who
    samples = coloured_noise(round((time + 0.5) * RATE), 1, rng) * 10 ** (NOISE_DB / 20)
    for start, part, who in parts:
        samples[round(start * RATE) :][: len(part.samples)] += gains[who] * part.samples
    speech = [Interval(start + p.start, start + p.end, str(who)) for start, part, who in parts for p in part.speech]
    return Scene((samples / 30).astype(np.float32), speech)


def _first_word(sentence: Scene, rng: np.random.Generator) -> Scene:
    length = min(round(rng.uniform(0.35, 0.6) * RATE), len(sentence.samples))
    dying = np.minimum(np.arange(length)[::-1] / (0.06 * RATE), 1)
    return Scene(sentence.samples[:length] * dying, within(sentence.speech, Interval(0, length / RATE)))


def groups_of(people: Sequence[Speaker], size: int, many: int, rng: np.random.Generator) -> Iterator[list[Speaker]]:
    """Groups drawn at random. A pair is of one kind."""
    for first in np.resize(rng.permutation(len(people)), many).tolist():
        others = [p for p in people if p is not people[first] and (size > 2 or p.kind == people[first].kind)]
        if len(others) >= size - 1:
            yield [people[first], *(others[at] for at in rng.permutation(len(others))[: size - 1])]


def in_a_room(scene: Scene, rng: np.random.Generator) -> Scene:
    return scene._replace(samples=random_channel(scene.samples, rng))


def fading(scene: Scene, rng: np.random.Generator) -> Scene:
    """By 30 dB, while the noise stays."""
    length = len(scene.samples)
    faded = scene.samples * np.logspace(0, -1.5, length) + coloured_noise(length, 1, rng) * 10 ** (-55 / 20) / 30
    return scene._replace(samples=faded.astype(np.float32))


def excited(person: Speaker, rng: np.random.Generator) -> Speaker:
    """With every third sentence said louder, and 3 to 6 semitones higher."""

    def raised(sentence: Scene) -> Scene:
        samples = at_other_pitch(sentence.samples, rng.uniform(3, 6))
        stretch = len(samples) / len(sentence.samples)
        return Scene(2 * samples, [Interval(p.start * stretch, p.end * stretch) for p in sentence.speech])

    return person._replace(sentences=[s if n % 3 else raised(s) for n, s in enumerate(person.sentences)])


def hesitant(person: Speaker, rng: np.random.Generator) -> Speaker:
    """With as many lone "uh"s as sentences: each is a sentence's most open vowel, lowered and drawn out."""
    import parselmouth

    def filler(sentence: Scene) -> Scene:
        middle = STEP * (8 + band_power(sentence.samples)[8:-8, 11:16].sum(axis=1).argmax())
        vowel = parselmouth.Sound(at_other_pitch(sentence.samples[middle - 6 * STEP : middle + 6 * STEP], -2), RATE)
        held = vowel.lengthen(factor=3).lengthen(factor=rng.uniform(1.5, 3)).values[0]
        return Scene(held / held.std() * tukey(len(held), 0.2) * 0.7, [Interval(0, len(held) / RATE)])

    return person._replace(sentences=[*person.sentences, *map(filler, person.sentences)])


def curt(person: Speaker) -> Speaker:
    """With each sentence cut into two."""

    def part(sentence: Scene, start: float, end: float) -> Scene:
        speech = [Interval(p.start - start, p.end - start) for p in within(sentence.speech, Interval(start, end))]
        return Scene(sentence.samples[round(start * RATE) : round(end * RATE)], speech)

    cuts = ((sentence, np.linspace(0, len(sentence.samples) / RATE, 3)) for sentence in person.sentences)
    return person._replace(sentences=[part(s, *span) for s, times in cuts for span in pairwise(times)])


Maker = Callable[[list[Speaker], np.random.Generator], Scene]
CONDITIONS: dict[str, tuple[int, Maker]] = {
    "one voice": (1, lambda people, rng: conversation(people, rng, sentences=[40])),
    "one, in a room": (1, lambda people, rng: in_a_room(conversation(people, rng, sentences=[20]), rng)),
    "one, fading by 30 dB": (1, lambda people, rng: fading(conversation(people, rng), rng)),
    "one, at times excited": (1, lambda people, rng: conversation([excited(people[0], rng)], rng)),
    "one, hesitant": (1, lambda people, rng: conversation([hesitant(people[0], rng)], rng, sentences=[40])),
    "one, two sentences": (1, lambda people, rng: conversation(people, rng, sentences=[2])),
    "two voices": (2, conversation),
    "two, in a room": (2, lambda people, rng: in_a_room(conversation(people, rng), rng)),
    "two, one 20 dB softer": (2, lambda people, rng: conversation(people, rng, decibels=[0, -20])),
    "two, one with two sentences": (2, lambda people, rng: conversation(people, rng, sentences=[15, 2])),
    "two, in short turns": (2, lambda people, rng: conversation([*map(curt, people)], rng, sentences=[20, 20])),
    "three voices": (3, conversation),
    "six voices": (6, conversation),
}
"""For each, the number of speakers, and how to make a scene of them."""
