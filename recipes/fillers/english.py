"""Real English fillers, with model-made times: those of `phone_sentences` and of `filler_pairs`."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from phonoflu.acoustics.amplitude import STEP
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.sequences import true_runs, windows
from phonoflu.annotation.tiers import Interval
from phonoflu.corpus.recordings import Recording, find_recordings
from phonoflu.support.digests import digest
from recipes.recorded import frame_power

SAID_AS = {"uh": ("AH", "AA", "ER", "EH"), "um": ("AH M", "AA M", "EH M"), "hmm": ("HH M", "M")}
SPELLINGS = {"uh": r"u+h+|a+h+|e+h+|er", "um": r"u+h?m+|ahm+|erm", "hmm": r"h?m{2,}|hm"}
HOLDS_ONE = "mark"
"""The speaker of filler_pairs whose every recording has a filler where the pair differs."""


def is_for_training(call: Recording) -> bool:
    """Half of the callers of phone_sentences. The others test the models."""
    return int(digest(call.columns["speaker"]), 16) % 2 == 0


def training_calls(manifests: Path) -> list[Recording]:
    return list(filter(is_for_training, find_recordings([manifests / "phone_sentences.toml"])))


def phone_sentences(manifests: Path) -> Iterator[tuple[np.ndarray, list[Interval]]]:
    """The training sentences that are plain speech, or whose fillers could be placed. Labels are as in `SAID_AS`."""
    for call in training_calls(manifests):
        verbatim, count = call.columns["verbatim"], int(call.columns["n_fillers"])
        words = re.findall(r"[a-z']+", re.sub(r"\{.*?\}|\[.*?\]", " ", verbatim.lower()))
        words = [next((f"<{name}>" for name in SPELLINGS if re.fullmatch(SPELLINGS[name], w)), w) for w in words]
        samples = Audio.from_file(call.audio).samples
        if not count and not re.search(r"\(\(\s*\)\)|<|laugh|cough", verbatim + "".join(words)):
            yield samples, []
        elif count and len(fillers := _aligned_fillers(samples, words)) >= count:
            yield samples, fillers


def filler_pairs(manifests: Path) -> Iterator[tuple[np.ndarray, Interval]]:
    """Each recording, and the sound where it differs from its pair: a "filler", or a "noise" of the throat or nose.

    Further fillers in these recordings are not labelled.
    """
    for recording in find_recordings([manifests / "filler_pairs.toml"]):
        columns = recording.columns
        if columns["differs_from_s"]:
            samples = Audio.from_file(recording.audio).samples
            first, end = (round(float(columns[f"differs_{edge}_s"]) * RATE / STEP) for edge in ("from", "to"))
            power = frame_power(samples)[first:end]
            is_filler = columns["filler"] or columns["speaker"] == HOLDS_ONE
            loud = power > power.max() / 300
            runs = true_runs(windows(loud, 5).max(axis=1) if is_filler else loud)
            edges = max(runs, key=lambda run: power[slice(*run)].sum()) if is_filler else runs.ravel()[[0, -1]]
            start, stop = (first + edges) * STEP / RATE
            yield samples, Interval(start, stop, "filler" if is_filler else "noise")


def _aligned_fillers(samples: np.ndarray, words: list[str]) -> list[Interval]:
    decoder = _decoder()
    decoder.set_align_text(" ".join(word for word in words if decoder.lookup_word(word)))
    decoder.start_utt()
    decoder.process_raw((samples * (20_000 / np.abs(samples).max())).astype(np.int16).tobytes(), full_utt=True)
    decoder.end_utt()
    names = ((re.match(r"<(\w+)>", word.word), word) for word in decoder.seg() or ())
    return [
        Interval((word.start_frame + 0.8) / 100, (word.end_frame + 1.8) / 100, name[1])
        for name, word in names
        if name and name[1] in SAID_AS
    ]


@functools.cache
def _decoder() -> Any:
    from pocketsphinx import Decoder

    decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL", beam=1e-80, wbeam=1e-60, pbeam=1e-80, silprob=0.1)
    for name, ways in SAID_AS.items():
        for number, phones in enumerate(ways, 1):
            decoder.add_word(f"<{name}>" + f"({number})" * (number > 1), phones)
    decoder.add_word("thinkengine", "TH IH NG K EH N JH AH N")
    decoder.add_word("onword", "AA N W ER D")
    return decoder
