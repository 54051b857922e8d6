"""The speech that the shipped detector learns from. People placed the Croatian fillers, and transcribed the English."""

from collections.abc import Iterable, Iterator
from itertools import cycle, islice, pairwise
from typing import TypeAlias

import numpy as np
import soxr

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.encoder_input import SPEECH_RMS, speech_gain
from phonoflu.training.fillers.frames import FILLER, HUM, NONE, UNKNOWN, Targets, marked
from recipes import degrade
from recipes.fillers import hesitations as made
from recipes.fillers.sources import Clip, Sources, cut
from recipes.fillers.splicing import FILLER_VOWELS, conversation, halting, pick, scene, speakers
from recipes.fillers.spoken import spoken_scene
from recipes.nuclei.alignment import PHONES
from recipes.nuclei.sources import Utterance, training_sentences

SPEEDS = (0.85, 1.2)
FLUENT = 8  # sentences that the experts scored this high have next to no filled pauses
VOICES = ("john",) * 8 + ("ljspeech",) * 7 + ("cori",)  # which takes several times longer to speak
LEARNER_SCENES, NATIVE_SCENES, HALTING, CONVERSATIONS, SPOKEN_SCENES, ROOMS = 900, 150, 500, 400, 480, 250
HEARINGS = 10  # of each real English filler, through different channels
ALIGNED_WITHIN = 0.06  # seconds
TARGETS = {"filler": FILLER, "hum": HUM, "hmm": HUM, "uh": FILLER, "um": FILLER, "noise": NONE, "unknown": UNKNOWN}
OTHER_VOICE, ROOM_SOUND, MUSIC, BACKGROUND, QUIET, CALL = 0.12, 0.15, 0.06, 0.1, 0.25, 0.1
"""The shares of clips that get each of these."""

Examples: TypeAlias = Iterator[tuple[Audio, Targets]]


class Material:
    """Each public method yields one kind of speech."""

    def __init__(self, sources: Sources, rng: np.random.Generator) -> None:
        self.sources, self.rng = sources, rng

    def croatian(self) -> Examples:
        return (_example(*clip) for clip in self.sources.croatian)

    def varied_croatian(self) -> Examples:
        """Through other channels, and twice more with some "uh" turned into "um"."""
        hesitant = [clip for clip in self.sources.croatian if clip[1]]
        return self._varied([*self.sources.croatian, *(self._with_ums(*clip) for clip in hesitant * 2)])

    def calls(self) -> Examples:
        """Spontaneous English on the telephone."""
        clips = [(samples, _with_margins(fillers)) for samples, fillers in self.sources.calls]
        yield from (_example(*clip) for clip in clips)
        yield from self._varied(clip for clip in clips for _ in range(HEARINGS if clip[1] else 1))

    def pairs(self) -> Examples:
        """Only the sound where a pair differs is labelled, and the start of the word after it."""
        for samples, span in self.sources.pairs * 2:
            first = max(span.start - 1, 0)
            span = Interval(span.start - first, span.end - first, span.label)
            marks = [Interval(span.end + 0.3, 99, "unknown"), span]
            yield from self._varied([(cut(samples, Interval(first, first + span.end + 2.5)), marks)])

    def fluent(self) -> Examples:
        """Without any filled pause: fluently read L2 English, and rooms in which nobody speaks."""
        rows = [r for r in training_sentences(self.sources.manifests) if float(r.columns["fluency"]) >= FLUENT]
        yield from self._varied((Audio.from_file(r.audio).samples, []) for r in rows[::2])
        sounds = [*self.sources.music, *(clip for clips in self.sources.sounds.values() for clip in clips)]
        yield from self._varied((pick(sounds, self.rng)[: 5 * RATE], []) for _ in range(ROOMS))
        slopes = np.linspace(0, 3, ROOMS // 5)
        yield from self._varied((degrade.coloured_noise(4 * RATE, slope, self.rng), []) for slope in slopes)

    def drawn_out(self) -> Examples:
        """The learners' sentences in which a sound of some word is held."""
        held = (each for each in self.sources.learners if _holds_a_sound(each))
        return self._varied((each.samples.astype(np.float32), _doubts(each)) for each in held)

    def spliced(self) -> Examples:
        cast = [*islice(cycle(self.sources.learner_voices), LEARNER_SCENES)]
        cast += islice(cycle(speakers(self.sources.synthesised)), NATIVE_SCENES)
        return self._varied(scene(speaker, self.sources.donors, self.rng) for speaker in cast)

    def halting(self) -> Examples:
        voices = [speaker for speaker in self.sources.learner_voices if speaker.short_words]
        voices += speakers(self.sources.synthesised) * 20
        return self._varied(halting(pick(voices, self.rng), self.sources.donors, self.rng) for _ in range(HALTING))

    def conversations(self) -> Examples:
        voices = self.sources.learner_voices
        cast = ((speaker, pick(voices, self.rng)) for speaker in islice(cycle(voices), CONVERSATIONS))
        return self._varied(conversation(*pair, self.sources.donors, self.rng) for pair in cast)

    def spoken(self) -> Examples:
        texts = sorted({r.columns["text"] for r in training_sentences(self.sources.manifests)})
        for voice in islice(cycle(VOICES), SPOKEN_SCENES):
            samples, fillers = spoken_scene(texts, voice, self.rng)
            yield from self._varied((made.flattened(samples, self.rng), fillers) for _ in range(2))

    def _varied(self, clips: Iterable[Clip]) -> Examples:
        for samples, marks in clips:
            speed = self.rng.uniform(*SPEEDS)
            changed = self._in_a_room(soxr.resample(samples, RATE * speed, RATE))
            yield _example(changed, [Interval(start / speed, end / speed, label) for start, end, label in marks])

    def _in_a_room(self, samples: np.ndarray) -> np.ndarray:
        """With what else a classroom or a video has in it, and at times far softer than another voice."""
        rng, sources = self.rng, self.sources
        if rng.random() < OTHER_VOICE:
            talk = pick(sources.calls if rng.random() < 0.5 else sources.croatian, rng)
            if not talk[1]:
                samples = degrade.add_noise(samples, np.roll(talk[0], rng.integers(RATE)), rng.uniform(8, 22))
        if rng.random() < ROOM_SOUND:
            sound = pick(sources.donors.noises, rng)[: min(2 * RATE, len(samples) // 2)]
            level = SPEECH_RMS / speech_gain([samples]) * 10 ** (rng.uniform(-20, -3) / 20) / sound.std()
            samples = (
                samples + np.roll(np.pad(sound, (0, len(samples) - len(sound))), rng.integers(len(samples))) * level
            )
        for share, sounds in ((MUSIC, sources.music), (BACKGROUND, sources.backgrounds)):
            if rng.random() < share:
                samples = degrade.add_noise(samples, pick(sounds, rng), rng.uniform(6, 25))
        samples = degrade.random_channel(samples, rng, sources.babble)
        if rng.random() < CALL:
            samples = degrade.through_codec(samples, "libopus", int(rng.integers(8_000, 16_000)))
        return self._quiet(samples) if rng.random() < QUIET else samples

    def _quiet(self, samples: np.ndarray) -> np.ndarray:
        """Fading, or followed by a much louder voice, which then sets the encoder's level."""
        rng = self.rng
        if rng.random() < 0.5:
            return degrade.drifting(samples, rng.uniform(15, 35), rng)
        loud = pick(self.sources.synthesised, rng).samples[: 2 * RATE].astype(np.float32)
        return np.append(samples * speech_gain([samples]) * 10 ** rng.uniform(-1.7, -0.6), loud * speech_gain([loud]))

    def _with_ums(self, samples: np.ndarray, fillers: list[Interval]) -> Clip:
        samples = samples.copy()
        for filler in fillers:
            if filler.duration > 0.25 and self.rng.random() < 0.5:
                cut(samples, filler)[:] = made.closed_to_m(cut(samples, filler), self.rng)
        return samples, fillers


def _example(samples: np.ndarray, marks: list[Interval]) -> tuple[Audio, Targets]:
    return Audio.from_samples(samples), marked([(mark, TARGETS[mark.label]) for mark in marks])


def _with_margins(fillers: list[Interval]) -> list[Interval]:
    """The aligner's edges are rough, so nothing is learnt close to them."""
    outer = [Interval(start - ALIGNED_WITHIN, end + 2 * ALIGNED_WITHIN, "unknown") for start, end, _ in fillers]
    margins = (min(ALIGNED_WITHIN, filler.duration / 8) for filler in fillers)
    return outer + [
        Interval(a + margin, b - margin, name) for (a, b, name), margin in zip(fillers, margins, strict=True)
    ]


def _holds_a_sound(utterance: Utterance) -> bool:
    return any(PHONES[phone] != "SIL" and end - first > 0.33 * RATE for phone, first, end in utterance.phones)


def _doubts(utterance: Utterance) -> list[Interval]:
    """Where a filler may hide that the text lacks: between words, or in a long vowel like its own beside a pause."""
    phones = [Interval(first / RATE, end / RATE, PHONES[phone]) for phone, first, end in utterance.phones]
    doubtful = [phone for phone in phones if phone.label == "SIL"]
    for before, phone in pairwise(phones):
        if before.label == "SIL" and phone.label in (*FILLER_VOWELS, "ER", "M", "N") and phone.duration > 0.2:
            doubtful.append(phone)
    return [phone._replace(label="unknown") for phone in doubtful]
