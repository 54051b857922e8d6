"""Hesitant English, made from read sentences by splicing fillers into them.

Whatever is done to make a filler is also done to words, which stay unlabelled: they are drawn out, given a level
pitch, set between pauses and borrowed from other recordings. So the traces of splicing tell the detector nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
import soxr

from phonoflu.acoustics.audio import RATE
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.encoder_input import SPEECH_RMS, speech_gain
from recipes.degrade import reverberate
from recipes.fillers import asides
from recipes.fillers import hesitations as made
from recipes.nuclei.alignment import PHONES, VOWELS
from recipes.nuclei.sources import Utterance
from recipes.sounds import breath, faded

FILLER_VOWELS = ("AH", "EH", "AE", "AA")
WORD_VOWELS = ("AY", "OW", "AW", "UW")
SOFT_ONSETS = ("Y", "W", "N", "M", "L", "R", "DH", "HH", "B", "D")
SUSTAINABLE = (*VOWELS, "M", "N", "NG", "L", "R")
SHORT_WORDS = (
    *("AE N D", "AE N D", "AH N D", "AE N", "EH N", "IH N", "IH N", "AA N", "AY M", "DH AH", "DH AH", "DH IY", "T UW"),
    *("T AH", "AH V", "OW", "OW", "AY", "S OW", "N OW", "AO R", "F AO R", "Y AO R", "B AH T", "W IH", "IH Z", "W EH L"),
)
"""The sounds of words that hesitant speakers draw out, in the proportions in which they are drawn."""
SHORTEST = RATE * 7 // 100  # samples: less of a sound cannot be drawn out
SCENE_SECONDS = 7
OWN_SHARE = 0.55  # of the fillers are made from the speaker's own sounds
HUM_SHARE = 0.2  # of the hesitations

T = TypeVar("T")


class Donors(NamedTuple):
    """Sounds cut from other recordings: the real fillers and hums are in groups that are drawn equally often."""

    fillers: Sequence[Sequence[np.ndarray]]
    words: Sequence[np.ndarray]
    hums: Sequence[Sequence[np.ndarray]]
    noises: Sequence[np.ndarray]


class _Phone(NamedTuple):
    name: str
    samples: np.ndarray


class Speaker:
    """One speaker's runs of speech between pauses, each a list of phones, at a standard level."""

    def __init__(self, utterances: Sequence[Utterance]) -> None:
        self.runs = [run for utterance in utterances for run in _runs(utterance)]
        self.pitch = made.median_pitch(np.concatenate([_sound(run) for run in self.runs[:6]]))
        pairs = [pair for run in self.runs for pair in pairwise(run)]
        self.vowels = _longest([p.samples for p, after in pairs if p.name in FILLER_VOWELS and after.name != "L"])
        self.nasals = _longest([p.samples for p, _ in pairs if p.name == "M"])
        self.ums = [
            np.append(p.samples[len(p.samples) // 4 :], after.samples[: len(after.samples) * 4 // 5])
            for p, after in pairs
            if p.name in FILLER_VOWELS and after.name == "M" and len(p.samples) >= SHORTEST
        ]
        self.glides = [p.samples for p, _ in pairs if p.name == "Y" and len(p.samples) >= SHORTEST]
        self.syllables = _longest(
            [_sound(pair) for pair in pairs if pair[0].name in SOFT_ONSETS and pair[1].name in VOWELS]
        )
        self.syllables += _longest([p.samples for p, _ in pairs if p.name in WORD_VOWELS])

    @property
    def usable(self) -> bool:
        return bool(self.vowels and self.nasals and self.syllables and np.isfinite(self.pitch))

    @cached_property
    def short_words(self) -> list[list[list[_Phone]]]:
        """For each of `SHORT_WORDS` that the speaker says slowly enough, the places where they do."""

        def places(names: list[str]) -> list[list[_Phone]]:
            parts = (run[at : at + len(names)] for run in self.runs for at in range(len(run)))
            said = (part for part in parts if [phone.name for phone in part] == names)
            return [part for part in said if all(len(p.samples) >= SHORTEST for p in part if p.name in VOWELS)]

        return [found for word in SHORT_WORDS if (found := places(word.split()))]

    def aside(self, kind: Callable[..., np.ndarray], rng: np.random.Generator) -> np.ndarray:
        """One of `asides` in this voice."""
        return kind(_middle(pick(self.nasals, rng)), _middle(pick(self.vowels, rng)), self.pitch, rng)


Maker: TypeAlias = Callable[[Speaker, Donors, np.random.Generator], np.ndarray]


def speakers(utterances: Iterable[Utterance]) -> list[Speaker]:
    by_speaker = defaultdict(list)
    for utterance in utterances:
        by_speaker[utterance.speaker].append(utterance)
    return [speaker for speaker in map(Speaker, by_speaker.values()) if speaker.usable]


def scene(speaker: Speaker, donors: Donors, rng: np.random.Generator) -> tuple[np.ndarray, list[Interval]]:
    """Some seconds of hesitant speech, and where it has a "filler" or a "hum"."""
    samples = np.zeros(int(rng.uniform(0.02, 0.6) * RATE))
    fillers: list[Interval] = []
    while len(samples) < SCENE_SECONDS * RATE:
        makers: list[Maker] = [_aside if rng.random() < 0.1 else _words]
        if rng.random() < 0.5:
            makers.insert(rng.integers(2), hum if rng.random() < HUM_SHARE else filler)
        for make in makers:
            follows_filler = fillers and fillers[-1].end * RATE > len(samples) - RATE // 5
            if make in (filler, hum) and follows_filler:
                continue
            samples = made.joined(samples, sound := make(speaker, donors, rng))
            if make in (filler, hum):
                fillers.append(Interval((len(samples) - len(sound)) / RATE, len(samples) / RATE, make.__name__))
            if rng.random() < 0.7:
                samples = np.pad(samples, (0, int(min(rng.lognormal(-1.5, 1), 3) * RATE)))
    return samples, fillers


def conversation(
    speaker: Speaker, other: Speaker, donors: Donors, rng: np.random.Generator
) -> tuple[np.ndarray, list[Interval]]:
    """Someone who mostly listens: short sounds between pauses, often with `other` talking far from the microphone."""
    samples = np.zeros(0)
    fillers: list[Interval] = []
    makers = (_words, _words, _aside, _aside, hum, reply, filler)
    for make in (makers[at] for at in rng.permutation(len(makers))):
        samples = np.pad(samples, (0, int(rng.uniform(0.1, 1) * RATE)))
        sound = make(speaker, donors, rng)
        if make in (filler, hum):
            fillers.append(Interval(len(samples) / RATE, (len(samples) + len(sound)) / RATE, make.__name__))
        samples = np.append(samples, sound)
    samples = np.pad(samples, (0, RATE // 4))
    if rng.random() < 0.5:
        talk = np.concatenate([np.pad(_words(other, donors, rng), (0, int(rng.integers(RATE)))) for _ in range(5)])
        far = reverberate(np.resize(talk, len(samples)), rng.uniform(0.3, 0.8), rng.uniform(-6, 6), rng)
        samples += _levelled(far, rng.uniform(-35, -16))
    return samples, fillers


def halting(speaker: Speaker, donors: Donors, rng: np.random.Generator) -> tuple[np.ndarray, list[Interval]]:
    """A speaker in search of words: "aaand ... uh ... theee", with a few words now and then."""
    samples = np.zeros(int(rng.uniform(0.02, 0.4) * RATE))
    fillers: list[Interval] = []
    for make in pick(((_held_word, _words, _held_word, filler), (_held_word, filler, _words, _held_word)), rng) * 2:
        samples = made.joined(samples, sound := make(speaker, donors, rng))
        if make is filler:
            fillers.append(Interval((len(samples) - len(sound)) / RATE, len(samples) / RATE, "filler"))
        samples = np.pad(samples, (0, int(rng.uniform(0.05, 0.6) * RATE) * (rng.random() < 0.8)))
    return samples, fillers


def filler(speaker: Speaker, donors: Donors, rng: np.random.Generator) -> np.ndarray:
    """An "uh" or "um"."""
    sound = _own_filler(speaker, rng) if rng.random() < OWN_SHARE else _real_filler(speaker, donors, rng)
    return _levelled(sound, rng.normal(-3, 3.5))


def hum(speaker: Speaker, donors: Donors, rng: np.random.Generator) -> np.ndarray:
    """ "Mm" or "hmm", mostly at a filler's level pitch."""
    seconds = rng.lognormal(np.log(0.42), 0.4)
    if rng.random() < 0.6:
        sound = _adopted(pick(pick(donors.hums, rng), rng), seconds, speaker, rng)
    else:
        tune = speaker.pitch * 2 ** (rng.normal([1, 1, -1], 2) / 12)
        hertz = made.hesitant_pitch(speaker.pitch, rng) if rng.random() < 0.8 else tune
        sound = made.drawn_out(_middle(pick(speaker.nasals, rng)), seconds, hertz)
    puff = rng.normal(0, sound.std() / 15, int(rng.uniform(0.04, 0.1) * RATE) * (rng.random() < 0.2))
    return _levelled(np.append(puff, faded(sound, rng.uniform(0.01, 0.08), rng.uniform(0.03, 0.15))), rng.normal(-6, 4))


def reply(speaker: Speaker, _: Donors, rng: np.random.Generator) -> np.ndarray:
    return _levelled(_lone_syllable(speaker, rng), rng.normal(-3, 4))


def _words(speaker: Speaker, donors: Donors, rng: np.random.Generator) -> np.ndarray:
    """A run of speech or its start, often ending in a drawn-out sound, as in "theee" or "aaand"."""
    if rng.random() < 0.12:
        word = pick(donors.words, rng)
        return _levelled(_adopted(word, len(word) / RATE * rng.uniform(0.9, 1.5), speaker, rng), rng.normal(-2, 3))
    if rng.random() < 0.25:
        return reply(speaker, donors, rng)
    run = pick(speaker.runs, rng)
    if rng.random() < 0.4:
        run = run[: rng.integers(2, 8)]
    held = [at for at, phone in enumerate(run) if phone.name in SUSTAINABLE and at >= len(run) - 2]
    # Without a consonant before it, a long "a" or "am" is as good as a filler.
    if held and rng.random() < 0.4 and (held[0] > 0 or run[0].name not in FILLER_VOWELS):
        ending = _sound(run[held[0] :])
        extra = rng.uniform(0.1, 0.45) * RATE / len(ending)
        hertz = made.hesitant_pitch(speaker.pitch * 1.08, rng) if rng.random() < 0.6 else None
        ending = made.resynthesise(ending, [1, 1 + 1.5 * extra, 1 + 1.5 * extra, 1], hertz)
        return faded(np.append(_sound(run[: held[0]]), ending), 0.01, 0.05)
    return faded(_sound(run), 0.01, 0.02)


def _held_word(speaker: Speaker, _: Donors, rng: np.random.Generator) -> np.ndarray:
    """With its vowel drawn out, or the nasal after it."""
    word = pick(pick(speaker.short_words, rng), rng)
    sound = _sound(word)
    share = np.repeat([rng.uniform(0.3, 1) * (p.name in SUSTAINABLE) for p in word], [len(p.samples) for p in word])
    share = share[np.linspace(0, len(share) - 1, 12).astype(int)] + 0.01
    factors = 1 + share / share.mean() * rng.uniform(0.05, 0.6) * RATE / len(sound)
    hertz = made.hesitant_pitch(speaker.pitch * 1.05, rng) if rng.random() < 0.7 else None
    held = faded(made.resynthesise(sound, factors.tolist(), hertz), 0.015, rng.uniform(0.02, 0.12))
    return _levelled(held, rng.normal(-2, 3))


def _lone_syllable(speaker: Speaker, rng: np.random.Generator) -> np.ndarray:
    """A filler's nearest rivals, such as "yeah", "well", "no", "oh" and "I"."""
    sound = pick(speaker.syllables, rng)
    if speaker.glides and rng.random() < 0.25:
        sound = made.joined(_levelled(pick(speaker.glides, rng), -4), _levelled(_middle(pick(speaker.vowels, rng)), 0))
    factor = max(1, rng.lognormal(np.log(0.32), 0.35) * RATE / len(sound))
    hertz = made.hesitant_pitch(speaker.pitch * 1.08, rng) if rng.random() < 0.7 else None
    return faded(made.resynthesise(sound, [(1 + factor) / 2, factor, factor], hertz), 0.02, rng.uniform(0.03, 0.12))


def _aside(speaker: Speaker, donors: Donors, rng: np.random.Generator) -> np.ndarray:
    """A sound that is neither a word nor a filled pause."""
    if rng.random() < 0.1:
        return _levelled(breath(rng), rng.normal(-14, 5))
    if rng.random() < 0.4:
        return _levelled(faded(pick(donors.noises, rng)[: int(1.5 * RATE)], 0.005, 0.05), rng.normal(-6, 6))
    kind = pick((*[asides.assent] * 4, asides.laugh, asides.sigh), rng)
    return _levelled(speaker.aside(kind, rng), rng.normal(-5, 5))


def _own_filler(speaker: Speaker, rng: np.random.Generator) -> np.ndarray:
    sound, seconds = _middle(pick(speaker.vowels, rng)), rng.lognormal(np.log(0.32), 0.35)
    if rng.random() < 0.55:
        seconds *= 1.4
        if speaker.ums and rng.random() < 0.6:
            sound = pick(speaker.ums, rng)
        else:
            sound = made.joined(_levelled(sound, 0), _levelled(_middle(pick(speaker.nasals, rng)), rng.uniform(-9, -2)))
    sound = made.drawn_out(sound, seconds, made.hesitant_pitch(speaker.pitch, rng))
    return faded(sound, rng.uniform(0.01, 0.05), rng.uniform(0.03, 0.15))


def _real_filler(speaker: Speaker, donors: Donors, rng: np.random.Generator) -> np.ndarray:
    sound = pick(pick(donors.fillers, rng), rng)
    sound = _adopted(
        sound, min(len(sound) / RATE * rng.uniform(0.9, 1.7), rng.lognormal(np.log(0.5), 0.4)), speaker, rng
    )
    return made.closed_to_m(sound, rng) if len(sound) > 0.3 * RATE and rng.random() < 0.4 else sound


def _adopted(sound: np.ndarray, seconds: float, speaker: Speaker, rng: np.random.Generator) -> np.ndarray:
    """Another's sound at the speaker's pitch, with formants moved in step."""
    ratio = speaker.pitch / np.nan_to_num(made.median_pitch(sound), nan=speaker.pitch)
    sound = soxr.resample(sound.astype(float), RATE * np.clip(ratio**0.25, 0.85, 1.2) * rng.uniform(0.95, 1.1), RATE)
    hertz = None if abs(np.log(ratio)) < 0.25 else made.hesitant_pitch(speaker.pitch, rng)
    return faded(made.drawn_out(sound, seconds, hertz), 0.01, 0.03)


def _runs(utterance: Utterance) -> Iterator[list[_Phone]]:
    samples = utterance.samples.astype(np.float32)
    samples *= speech_gain([samples])
    run: list[_Phone] = []
    for index, first, last in [*utterance.phones, (PHONES.index("SIL"), 0, 0)]:
        if PHONES[index] != "SIL":
            run.append(_Phone(PHONES[index], samples[first:last]))
        elif run:
            # A very long vowel may hide a real filler, for which the text has no word.
            if len(run) > 1 and max(len(phone.samples) for phone in run) < 0.45 * RATE:
                yield run
            run = []


def _sound(phones: Sequence[_Phone]) -> np.ndarray:
    return np.concatenate([np.zeros(0), *(phone.samples for phone in phones)])


def _longest(sounds: list[np.ndarray]) -> list[np.ndarray]:
    fit = [sound for sound in sounds if len(sound) >= SHORTEST and _middle(sound).std() > SPEECH_RMS / 4]
    return sorted(fit, key=len)[len(fit) // 2 :]


def _middle(sound: np.ndarray) -> np.ndarray:
    return sound[len(sound) // 5 : -len(sound) // 5]


def _levelled(sound: np.ndarray, decibels: float) -> np.ndarray:
    return sound * (SPEECH_RMS * 10 ** (decibels / 20) / sound.std())


def pick(choices: Sequence[T], rng: np.random.Generator) -> T:
    return choices[int(rng.integers(len(choices)))]
