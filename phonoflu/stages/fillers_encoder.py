"""Filled pauses ("uh", "um") found by a small network on a speech encoder's frames.

Each is an interval labelled `fp`. docs/models/fillers.md describes the model and what it was measured on.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Annotated

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.encoder import encoder_frames
from phonoflu.acoustics.sequences import true_runs
from phonoflu.annotation.tiers import Candidate, Interval, IntervalTier
from phonoflu.networks.encoder import FRAME, Block
from phonoflu.networks.model_file import once_per_file
from phonoflu.stages.fillers_head import features, load_head, probabilities
from phonoflu.stages.ranges import Range

THRESHOLD = 0.5
FLOOR = 0.05  # stretches less probable than this are not even candidates
EDGE = 0.35  # a candidate ends where its probability has fallen to this share of its peak
BRIDGED = 3  # frames: a shorter dip does not split one hesitation in two
SUSTAINED = 5  # frames: a candidate's confidence is the best mean probability over this many

_loaded_head = once_per_file(load_head)


def find_filled_pauses(
    audio: Audio,
    *,
    threshold: Annotated[float, Range(FLOOR, 1)] = THRESHOLD,
    model: str = "fillers",
    encoder_folder: str = "",
) -> IntervalTier:
    """Mark each hesitation whose confidence reaches `threshold`; lower it to miss fewer, raise it for fewer false ones.

    `model` is the shipped detector, or a file from `phonoflu train fillers`.
    """
    head = _loaded_head(model)
    candidates = [
        found._replace(end=min(found.end, audio.end))
        for start, pieces in stretches(encoder_frames(audio, encoder_folder))
        for found in weigh(probabilities(head, pieces), start)
    ]
    return IntervalTier("filled_pauses", accepted(candidates, threshold), candidates=candidates)


def stretches(blocks: Iterable[Block]) -> Iterator[tuple[float, Iterator[np.ndarray]]]:
    """The start of each unbroken run of blocks, and its features, which must be read before the next run."""
    start = 0.0

    def start_of_run(block: Block) -> float:
        nonlocal start
        start = start if block.continues else block.start
        return start

    return ((start, map(features, run)) for start, run in groupby(blocks, start_of_run))


def weigh(probability: np.ndarray, start: float) -> list[Candidate]:
    """The hills in the frames' probabilities, from `start` on. A threshold picks among them and moves no edge."""
    sustained = np.convolve(probability, np.ones(SUSTAINED) / SUSTAINED)[SUSTAINED // 2 :][: len(probability)]
    hills = chain.from_iterable(
        first + _runs(probability[first:last] >= EDGE * probability[first:last].max())
        for first, last in _runs(probability >= FLOOR)
    )
    scored = ((int(first), int(last), round(float(sustained[first:last].max()), 4)) for first, last in hills)
    return [Candidate(start + a * FRAME, start + b * FRAME, score) for a, b, score in scored if score >= FLOOR]


def accepted(candidates: Iterable[Candidate], threshold: float) -> list[Interval]:
    return [Interval(found.start, found.end, "fp") for found in candidates if found.score >= threshold]


def _runs(flags: np.ndarray) -> np.ndarray:
    """Rows of (first, end) for the runs of true frames, joined over short gaps."""
    edges = true_runs(flags).ravel()
    joined = 1 + 2 * np.flatnonzero(edges[2::2] - edges[1:-1:2] < BRIDGED)
    return np.delete(edges, [*joined, *(joined + 1)]).reshape(-1, 2)
