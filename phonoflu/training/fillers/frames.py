"""Labelled speech as the head learns from it: the encoder's frames, kept on disk, with a target for each."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.encoder import encoder_frames
from phonoflu.annotation.tiers import Candidate, Interval
from phonoflu.networks.encoder import FRAME
from phonoflu.stages.fillers_encoder import stretches, weigh
from phonoflu.stages.fillers_head import FEATURES, Head, probabilities

_PIECE = 3000  # frames handled at once


class Stretch(NamedTuple):
    """Unbroken frames from `start` on. A target is the share of its frame that lies in a filled pause."""

    start: float
    features: np.ndarray
    targets: np.ndarray


def encode(labelled: Iterable[tuple[Audio, Sequence[Interval]]], path: Path, folder: str = "") -> list[list[Stretch]]:
    """The stretches of each recording. Their features stay in the file at `path`: an hour of them is 276 MB."""
    places: list[list[tuple[float, int, np.ndarray]]] = []
    count = 0
    with path.open("wb") as file:
        for audio, fillers in labelled:
            places.append([])
            for start, pieces in stretches(encoder_frames(audio, folder)):
                length = sum(file.write(piece.astype(np.float16).data) for piece in pieces) // (2 * FEATURES)
                places[-1].append((start, count, frame_targets(fillers, start, length)))
                count += length
    rows = np.asarray(np.memmap(path, np.float16, "r", shape=(count, FEATURES))) if count else np.empty(0)
    return [[Stretch(start, rows[at : at + len(y)], y) for start, at, y in recording] for recording in places]


def frame_targets(fillers: Iterable[Interval], start: float, length: int) -> np.ndarray:
    covered = np.zeros(length + 1)
    edges = start + FRAME * np.arange(length + 1)
    for filler in fillers:
        covered += np.clip(edges, filler.start, filler.end)
    return np.minimum(np.diff(covered) / FRAME, 1).astype(np.float32)


def candidates(head: Head, recording: Iterable[Stretch]) -> list[Candidate]:
    """What the stage would weigh in a recording."""
    return [
        found
        for start, features, _ in recording
        for found in weigh(probabilities(head, np.split(features, range(_PIECE, len(features), _PIECE))), start)
    ]
