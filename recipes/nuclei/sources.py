"""The speech that the network learns from, with model-made phone labels. Each source is cached on disk."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.corpus.recordings import Recording, find_recordings
from phonoflu.support.files import replacing
from recipes.nuclei.alignment import align_phones
from recipes.synthesis import speak, spell

MIN_ACCURACY = 6
"""Sentences that the experts scored lower are too far from their text to be aligned with it."""
VOICES = ("john", "ljspeech")
SYNTHESISED_SENTENCES = 900


class Utterance(NamedTuple):
    """`phones` is as `align_phones` gives it."""

    samples: np.ndarray
    phones: np.ndarray
    speaker: str


def cached(path: Path, make: Callable[[], Iterable[Utterance]]) -> list[Utterance]:
    if not path.exists():
        samples, phones, speakers = zip(*((u.samples.astype(np.float16), *u[1:]) for u in make()), strict=True)
        with replacing(path) as draft, draft.open("wb") as file:
            ends = np.cumsum([[len(a), len(b)] for a, b in zip(samples, phones, strict=True)], axis=0)
            np.savez(file, samples=np.concatenate(samples), phones=np.vstack(phones), ends=ends, speakers=speakers)
    with np.load(path) as kept:
        cuts = kept["ends"][:-1].T
        parts = np.split(kept["samples"], cuts[0]), np.split(kept["phones"], cuts[1]), kept["speakers"].tolist()
        return list(map(Utterance, *parts))


def held_out(utterances: Iterable[Utterance], every: int) -> list[str]:
    """One speaker in `every`."""
    return sorted({utterance.speaker for utterance in utterances})[::every]


def learners(manifests: Path) -> Iterator[Utterance]:
    """Children and adults reading L2 English: the train split of speechocean762."""
    for recording in training_sentences(manifests):
        if float(recording.columns["accuracy"]) >= MIN_ACCURACY:
            samples = Audio.from_file(recording.audio).samples
            if (phones := align_phones(samples, recording.columns["text"])) is not None:
                yield Utterance(samples, phones, recording.columns["speaker"])


def callers(manifests: Path) -> Iterator[Utterance]:
    """Adults, most of them native, improvising English on the telephone."""
    for recording in find_recordings([manifests / "phone_sentences.toml"]):
        if text := spoken_words(recording.columns["verbatim"]):
            samples = Audio.from_file(recording.audio).samples
            if (phones := align_phones(samples, text)) is not None:
                yield Utterance(samples, phones, recording.columns["speaker"])


def spoken_words(verbatim: str) -> str:
    """The words of a transcript of phone_sentences; none if it has doubt, a broken-off word or other people's talk."""
    if re.search(r"\(\(|[*<]|-(\s|$)|talk[^\[]*\]|voice[^\[]*\]", verbatim.lower()):
        return ""
    words = " ".join(re.findall(r"[a-z0-9']+", re.sub(r"\{.*?\}|\[.*?\]", " ", verbatim.lower())))
    return words.replace("thinkengine", "think engine").replace("onword", "onward")


def synthesised(manifests: Path) -> Iterator[Utterance]:
    """The learners' longest sentences, said by Piper's native voices, at their own pace and faster."""
    texts = sorted({r.columns["text"] for r in training_sentences(manifests)}, key=lambda text: (-len(text), text))
    paces = np.random.default_rng(0).uniform(0.7, 1.1, SYNTHESISED_SENTENCES)
    for text, voice, pace in zip(texts, cycle(VOICES), paces):
        samples, _ = speak(spell(f"{text.capitalize()}."), voice, slowness=pace)
        if (phones := align_phones(samples, text)) is not None:
            yield Utterance(samples, phones, voice)


def training_sentences(manifests: Path) -> list[Recording]:
    return [r for r in find_recordings([manifests / "speechocean762.toml"]) if r.columns["split"] == "train"]
