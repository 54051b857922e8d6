"""Labelled sound as a head learns from it: the encoder's frames, kept on disk, with a target for each.

A target is the set of classes that would be right for its frame, with bit k for class k. So a label can be vague:
"a filler or a hum", or `UNKNOWN`.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.encoder import encoder_frames
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.encoder import FRAME
from phonoflu.networks.heads import FEATURES, Head, Probabilities, probabilities, stretches

NONE, FILLER, HUM, UNKNOWN = 1, 2, 4, 255
_PIECE = 3000  # frames handled at once

Targets: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""From the frames' times to their targets."""


class Stretch(NamedTuple):
    """Unbroken frames from `start` on."""

    start: float
    features: np.ndarray
    targets: np.ndarray


def encode(labelled: Iterable[tuple[Audio, Targets]], path: Path, folder: str = "") -> list[list[Stretch]]:
    """The stretches of each recording. Their features stay in the file at `path`: an hour of them is 276 MB."""
    places: list[list[tuple[float, int, np.ndarray]]] = []
    count = 0
    with path.open("wb") as file:
        for audio, targets in labelled:
            places.append([])
            for start, pieces in stretches(encoder_frames(audio, folder)):
                length = sum(file.write(piece.astype(np.float16).data) for piece in pieces) // (2 * FEATURES)
                places[-1].append((start, count, targets(start + (np.arange(length) + 0.5) * FRAME)))
                count += length
    rows = np.asarray(np.memmap(path, np.float16, "r", shape=(count, FEATURES))) if count else np.empty(0)
    return [[Stretch(start, rows[at : at + len(y)], y) for start, at, y in recording] for recording in places]


def marked(marks: Sequence[tuple[Interval, int]]) -> Targets:
    """Each mark's target for the frames in its interval, later marks over earlier ones, and elsewhere `NONE`."""

    def targets(times: np.ndarray) -> np.ndarray:
        result = np.full(len(times), NONE, np.uint8)
        for (start, end, _), target in marks:
            result[slice(*np.searchsorted(times, [start, end]))] = target
        return result

    return targets


def heard_by(head: Head, recording: Iterable[Stretch]) -> list[Probabilities]:
    """What a stage would get from this head."""
    return [
        Probabilities(start, *probabilities([head], np.split(features, range(_PIECE, len(features), _PIECE))))
        for start, features, _ in recording
    ]
