"""The real speech and sounds that the filler and noise recipes draw on. Each kind is read when it is first needed."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
from parselmouth.praat import run

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.tiers import Interval
from phonoflu.corpus.recordings import find_recordings
from phonoflu.training.labelled import find_labelled
from phonoflu.training.trimming import trim
from recipes.fillers import english
from recipes.fillers.splicing import Donors, Speaker, speakers
from recipes.music import music
from recipes.nuclei.sources import Utterance, cached, learners, synthesised
from recipes.recorded import STEADY, bursts, recorded_sounds

CHILD_PITCH = 235  # hertz; speakers above it are half of the learners, but few of phonoflu's

Clip: TypeAlias = tuple[np.ndarray, list[Interval]]


class Sources:
    def __init__(self, manifests: Path, cache: Path) -> None:
        self.manifests, self.cache = manifests, cache

    @cached_property
    def croatian(self) -> list[Clip]:
        labelled, _ = find_labelled([self.manifests / "parlaspeech.toml"], "fp_manual")
        return [
            (one.open_audio().samples, [each._replace(label="filler") for each in one.fillers])
            for one in labelled
            if one.file.columns["language"] == "hr"
        ]

    @cached_property
    def calls(self) -> list[Clip]:
        return list(english.phone_sentences(self.manifests))

    @cached_property
    def pairs(self) -> list[tuple[np.ndarray, Interval]]:
        return list(english.filler_pairs(self.manifests))

    @cached_property
    def korean(self) -> dict[str, list[np.ndarray]]:
        found = defaultdict(list)
        for recording in find_recordings([self.manifests / "korean_fillers.toml"]):
            if len(sound := trim(Audio.from_file(recording.audio).samples, -20)) > 0.15 * RATE:
                found[recording.columns["label"]].append(sound)
        return found

    @cached_property
    def learners(self) -> list[Utterance]:
        return self._aligned(learners)

    @cached_property
    def synthesised(self) -> list[Utterance]:
        return self._aligned(synthesised)

    @cached_property
    def learner_voices(self) -> list[Speaker]:
        """With each adult three times."""
        return [each for each in speakers(self.learners) for _ in range(1 if each.pitch > CHILD_PITCH else 3)]

    @cached_property
    def sounds(self) -> dict[str, list[np.ndarray]]:
        return recorded_sounds(self.manifests)

    @cached_property
    def backgrounds(self) -> list[np.ndarray]:
        return [clip for kind in sorted(STEADY) for clip in self.sounds[kind]]

    @cached_property
    def music(self) -> list[np.ndarray]:
        return music(np.random.default_rng(0))

    @cached_property
    def throat_noises(self) -> list[np.ndarray]:
        return [cut(samples, span) for samples, span in self.pairs if span.label == "noise"]

    @cached_property
    def babble(self) -> np.ndarray:
        return np.sum([np.resize(x / x.std(), 20 * RATE) for x, _ in self.croatian[:5]], axis=0)

    @cached_property
    def donors(self) -> Donors:
        croatian = [cut(samples, each) for samples, fillers in self.croatian for each in fillers if each.duration > 0.2]
        ums_and_uhs = [cut(samples, span) for samples, span in self.pairs if span.label == "filler"]
        # Korean "eum" has hardly any vowel, so it is no English "um" but a real hum.
        korean_hums = [sound[len(sound) // 2 * (number % 2) :] for number, sound in enumerate(self.korean["um"])]
        english_hums = [tail for sound in ums_and_uhs if _is_nasal(tail := sound[len(sound) * 3 // 5 : -RATE // 30])]
        noises = [
            burst for kind, clips in self.sounds.items() if kind not in STEADY for c in clips for burst in bursts(c)
        ]
        return Donors(
            [self.korean["uh"], croatian, ums_and_uhs],
            self.korean["other"],
            [korean_hums, korean_hums, english_hums],
            noises + self.throat_noises * 3,
        )

    def _aligned(self, source: Callable[[Path], Iterable[Utterance]]) -> list[Utterance]:
        return cached(self.cache / f"{source.__name__}.npz", partial(source, self.manifests))


def seeded(name: str) -> np.random.Generator:
    """The same random numbers for the same name, in Praat too, whatever was drawn before."""
    seed = zlib.crc32(name.encode())
    run(f"random_initializeWithSeedUnsafelyButPredictably ({seed})")
    return np.random.default_rng(seed)


def cut(samples: np.ndarray, span: Interval) -> np.ndarray:
    return samples[int(span.start * RATE) : int(span.end * RATE)]


def _is_nasal(sound: np.ndarray) -> bool:
    """Nearly all of a nasal's power lies under 500 Hz."""
    if len(sound) < RATE // 12:
        return False
    power = np.abs(np.fft.rfft(sound)) ** 2
    return power[: len(sound) * 500 // RATE].sum() > 0.9 * power.sum()
