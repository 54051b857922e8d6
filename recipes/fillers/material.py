"""The speech that the shipped detector learns from. People labelled the Croatian; the English fillers are made up."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import TypeAlias

import numpy as np
import soxr
from parselmouth.praat import run

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.tiers import Interval
from phonoflu.corpus.recordings import find_recordings
from phonoflu.training.labelled import find_labelled
from phonoflu.training.trimming import trim
from recipes.degrade import coloured_noise, random_channel
from recipes.fillers import hesitations as made
from recipes.fillers.splicing import Donors, Speaker, conversation, scene
from recipes.fillers.spoken import spoken_scene
from recipes.nuclei.sources import Utterance, cached, learners, synthesised, training_sentences

SPEEDS = (0.85, 1.2)
CHILD_PITCH = 235  # hertz; speakers above it are half of the learners, but few of phonoflu's
FLUENT = 8  # sentences that the experts scored this high have next to no filled pauses
VOICES = ("john",) * 4 + ("ljspeech",) * 3 + ("cori",)  # which takes several times longer to speak
SCENES = {learners: 1000, synthesised: 150}
CONVERSATIONS, SPOKEN_SCENES, NOISES = 500, 400, 100

Clip: TypeAlias = tuple[np.ndarray, list[Interval]]


class Material:
    """Each public method yields one kind of speech, with its filled pauses."""

    def __init__(self, manifests: Path, cache: Path, seed: int = 0) -> None:
        self.manifests, self.cache, self.rng = manifests, cache, np.random.default_rng(seed)
        run(f"random_initializeWithSeedUnsafelyButPredictably ({seed})")
        labelled, _ = find_labelled([manifests / "parlaspeech.toml"], "fp_manual")
        self.clips = [
            (one.open_audio().samples, one.fillers) for one in labelled if one.file.columns["language"] == "hr"
        ]
        self.babble = np.sum([np.resize(x / x.std(), 20 * RATE) for x, _ in self.clips[:5]], axis=0)

    def croatian(self) -> Iterator[tuple[Audio, list[Interval]]]:
        return ((Audio.from_samples(samples), fillers) for samples, fillers in self.clips)

    def varied_croatian(self) -> Iterator[tuple[Audio, list[Interval]]]:
        """Through other channels, and twice more with some "uh" turned into "um"."""
        hesitant = [clip for clip in self.clips if clip[1]]
        return self._varied([*self.clips, *(self._with_ums(*clip) for clip in hesitant * 2)])

    def fluent(self) -> Iterator[tuple[Audio, list[Interval]]]:
        """Without any filled pause: fluently read L2 English, and rooms in which nobody speaks."""
        rows = [r for r in training_sentences(self.manifests) if float(r.columns["fluency"]) >= FLUENT]
        yield from self._varied((Audio.from_file(r.audio).samples, []) for r in rows)
        yield from self._varied((coloured_noise(4 * RATE, slope, self.rng), []) for slope in np.linspace(0, 3, NOISES))

    def spliced(self) -> Iterator[tuple[Audio, list[Interval]]]:
        donors = self._donors()
        for source, count in SCENES.items():
            yield from self._varied(scene(speaker, donors, self.rng) for speaker in self._cast(source, count))

    def conversations(self) -> Iterator[tuple[Audio, list[Interval]]]:
        donors, cast = self._donors(), self._cast(learners, CONVERSATIONS)
        others = (cast[at] for at in self.rng.permutation(len(cast)))
        return self._varied(conversation(*pair, donors, self.rng) for pair in zip(cast, others, strict=True))

    def spoken(self) -> Iterator[tuple[Audio, list[Interval]]]:
        texts = sorted({r.columns["text"] for r in training_sentences(self.manifests)})
        for voice in islice(cycle(VOICES), SPOKEN_SCENES):
            samples, fillers = spoken_scene(texts, voice, self.rng)
            yield from self._varied((made.flattened(samples, self.rng), fillers) for _ in range(2))

    def _cast(self, source: Callable[[Path], Iterable[Utterance]], count: int) -> list[Speaker]:
        """A speaker for each of `count` scenes."""
        speakers = _speakers(cached(self.cache / f"{source.__name__}.npz", partial(source, self.manifests)))
        drawn = [speaker for speaker in speakers for _ in range(1 if speaker.pitch > CHILD_PITCH else 3)]
        return list(islice(cycle(drawn), count))

    def _varied(self, clips: Iterable[Clip]) -> Iterator[tuple[Audio, list[Interval]]]:
        for samples, fillers in clips:
            speed = self.rng.uniform(*SPEEDS)
            changed = random_channel(soxr.resample(samples, RATE * speed, RATE), self.rng, self.babble)
            yield Audio.from_samples(changed), [Interval(each.start / speed, each.end / speed) for each in fillers]

    def _with_ums(self, samples: np.ndarray, fillers: list[Interval]) -> Clip:
        samples = samples.copy()
        for filler in fillers:
            if filler.duration > 0.25 and self.rng.random() < 0.5:
                samples[_span(filler)] = made.closed_to_m(samples[_span(filler)], self.rng)
        return samples, fillers

    def _donors(self) -> Donors:
        korean = defaultdict(list)
        for recording in find_recordings([self.manifests / "korean_fillers.toml"]):
            if len(sound := trim(Audio.from_file(recording.audio).samples, -20)) > 0.15 * RATE:
                korean[recording.columns["label"]].append(sound)
        croatian = [samples[_span(each)] for samples, fillers in self.clips for each in fillers if each.duration > 0.2]
        # Korean "eum" has hardly any vowel, so it is no English "um"; its second half is a real hum.
        hums = [sound[len(sound) // 2 :] for sound in korean["um"]]
        return Donors([korean["uh"], croatian], korean["other"], hums)


def _speakers(utterances: Sequence[Utterance]) -> list[Speaker]:
    by_speaker = defaultdict(list)
    for utterance in utterances:
        by_speaker[utterance.speaker].append(utterance)
    return [speaker for speaker in map(Speaker, by_speaker.values()) if speaker.usable]


def _span(interval: Interval) -> slice:
    return slice(int(interval.start * RATE), int(interval.end * RATE))
