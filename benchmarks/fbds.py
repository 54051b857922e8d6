"""FBDS against IRIT's C program and phone boundaries, its measures against fluency ratings, and its cost."""

import os
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from benchmarks.common import corpus, cpu_seconds, print_markdown, reference, samples_of
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.fbds import fbds
from phonoflu.agreement.matching import Counts, match_points
from phonoflu.corpus.tables import read_table
from phonoflu.measures.catalog import MEASURES
from phonoflu.pipeline.graph import analyze_audio
from phonoflu.pipeline.settings import resolve

SYNTHESISED_REFERENCE = Path(__file__).parents[1] / "tests/data/reference"
PREDICTORS = [
    "segment_rate",
    "sd_segment_s",
    "sd_f1_slope",
    "sd_f2_slope",
    "sd_f3_slope",
    "fontan_speech_percent",
    "mean_fontan_pause_s",
    "sd_fontan_pause_s",
    "pseudo_syllable_rate",
    "sd_pseudo_syllable_s",
    "silent_breaks_per_word",
    "silent_breaks_per_s",
    "kondo_speech_percent",
    "segment_time_s",
]


def _boundary_counts(audio: Path, known: list[float], tolerance: float) -> Counts:
    found = fbds(Audio.from_file(audio).samples, RATE).tolist()
    return Counts.of(known, found, match_points(known, found, tolerance))


def against_c_program(folder: Path) -> Counts:
    """`folder` holds FLAC files, and the program's boundaries for them in fbds.csv."""
    known: dict[str, list[float]] = {}
    for row in read_table(folder / "fbds.csv").rows:
        if row["variant"] == "no_high_band":
            known.setdefault(row["id"], []).append(int(row["sample"]) / RATE)
    return Counts.pooled(_boundary_counts(folder / f"{name}.flac", times, 0.001) for name, times in known.items())


def against_phones() -> Counts:
    return Counts.pooled(
        _boundary_counts(recording.audio, [phone.start for phone in reference(recording, "phones")[1:]], 0.01)
        for recording in corpus("timit_sample")
    )


def boundary_rows() -> Iterator[list[object]]:
    results = {"the C program, synthesised speech, 1 ms": against_c_program(SYNTHESISED_REFERENCE)}
    if real := os.environ.get("PHONOFLU_REFERENCE"):
        results["the C program, real speech, 1 ms"] = against_c_program(Path(real))
    results["phone boundaries of timit_sample, 10 ms"] = against_phones()
    for name, counts in results.items():
        yield [name, counts.hits + counts.misses, f"{counts.recall:.1%}", f"{counts.recall / counts.precision:.2f}"]


def correlation_rows() -> Iterator[list[str]]:
    import pandas as pd

    rows, settings = [], resolve("fontan2018")
    for recording in corpus("speechocean762", split="train"):
        _, measures = analyze_audio(Audio.from_file(recording.audio), settings, ["pseudo_syllables"])
        measures["silent_breaks_per_word"] = measures["n_silent_breaks"] / len(recording.columns["text"].split())
        rows.append(
            measures | {"fluency": float(recording.columns["fluency"]), "speaker": recording.columns["speaker"]}
        )
    sentences = pd.DataFrame(rows).fillna({name: 0 for name in PREDICTORS if MEASURES[name].zero_as_predictor})
    tables = sentences, sentences.groupby("speaker").mean()
    for name in PREDICTORS:
        yield [f"`{name}`", *(f"{spearmanr(t[name], t['fluency'], nan_policy='omit')[0]:+.2f}" for t in tables)]


def speed_rows(speech: np.ndarray) -> Iterator[list[object]]:
    noise = np.random.default_rng(0).standard_normal(len(speech), np.float32)
    cases = [("speech", speech, order) for order in (2, 8, 16)]
    cases += [("steady noise", noise, 2), ("a click in silence", np.pad(np.ones(1, np.float32), len(speech) // 2), 2)]
    for name, samples, order in cases:
        yield [name, order, f"{len(samples) / RATE / cpu_seconds(partial(fbds, samples, RATE, order=order)):,.0f}"]


def main() -> None:
    print_markdown(["Reference and tolerance", "Boundaries", "Found", "Ours for each of them"], boundary_rows())
    speech = np.concatenate(samples_of(corpus("timit_sample")))
    print_markdown(["Sound", "Order", "Times real time"], speed_rows(speech))
    hour = np.resize(speech, 3600 * RATE)
    for name, samples in ("float32", hour), ("int16", (hour * 32767).astype(np.int16)):
        tracemalloc.start()
        fbds(samples, RATE)
        print(f"An hour of {name} takes {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB beyond its samples.\n")
        tracemalloc.stop()
    print_markdown(["Measure", "rho by sentence", "rho by speaker"], correlation_rows())


if __name__ == "__main__":
    main()
