"""The small networks that turn the encoder's frames into a probability of a filled pause, run in NumPy.

A model holds several networks of one shape, whose log-odds are averaged. Each projects the standardised frames to a
few channels, and adds dilated convolutions over time to them. `phonoflu.training.fillers` fits them.
"""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from phonoflu.acoustics.encoder import ENCODER_VERSION, Block
from phonoflu.networks.model_file import ModelFile, load_model, save_model
from phonoflu.support.errors import UsageError

KIND = "fillers"
FEATURES = 768
CLIP = 4.0  # standard deviations; a few of the encoder's channels spike to hundreds
DILATIONS = (1, 2, 4, 8)
REACH = sum(DILATIONS)  # frames on each side that a probability depends on

Head: TypeAlias = Mapping[str, np.ndarray]


def head_shapes(members: int, width: int) -> dict[str, tuple[int, ...]]:
    """The arrays of a head. A convolution's rows are its taps (before, here, after), each over all channels."""
    layers = {"project": (FEATURES, width), "decide": (width, 1)} | {f"mix{n}": (3 * width, width) for n in DILATIONS}
    return (
        {"mean": (FEATURES,), "scale": (FEATURES,)}
        | {f"{name}.weight": (members, *shape) for name, shape in layers.items()}
        | {f"{name}.bias": (members, 1, shape[1]) for name, shape in layers.items()}
    )


def load_head(model: str) -> Head:
    """The arrays of a shipped model, or of a file from `phonoflu train fillers`."""
    file = load_model(model, KIND)
    shapes = {name: array.shape for name, array in file.arrays.items()}
    sizes = shapes.get("project.bias", ())
    if file.about.get("encoder") != ENCODER_VERSION or len(sizes) != 3 or shapes != head_shapes(*sizes[::2]):
        raise UsageError(f"{model} does not fit this phonoflu's detector. Make it again with: phonoflu train fillers")
    return {name: array.astype(np.float32) for name, array in file.arrays.items()}


def save_head(head: Head, about: Mapping[str, Any], path: Path) -> None:
    arrays = {name: array.astype(np.float16) for name, array in head.items()}
    save_model(ModelFile(KIND, {"encoder": ENCODER_VERSION, **about}, arrays), path)


def features(block: Block) -> np.ndarray:
    """The last two layers side by side: earlier ones carry over less well to other languages."""
    return np.hstack(block.layers[2:])


def probabilities(head: Head, pieces: Iterable[np.ndarray]) -> np.ndarray:
    """A probability for each frame of one stretch, whose features come in pieces of any size."""
    log_odds = np.concatenate([_decide(head, hidden)[keep] for hidden, keep in _with_context(head, pieces)])
    return (1 + np.tanh(log_odds / 2)) / 2


def _with_context(head: Head, pieces: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, slice]]:
    """Projected frames, and those among them that have all their neighbours and were not given before."""
    held, given = head["project.bias"][:, :0], 0
    for piece in pieces:
        if (ready := held.shape[1] - REACH) > REACH:
            yield held, slice(given, ready)
            held, given = held[:, ready - REACH :], REACH
        standard = np.clip((piece - head["mean"]) / head["scale"], -CLIP, CLIP)
        held = np.concatenate([held, _linear(head, "project", standard)], axis=1)
    yield held, slice(given, None)


def _decide(head: Head, hidden: np.ndarray) -> np.ndarray:
    for step in DILATIONS:
        padded = np.pad(np.maximum(hidden, 0), ((0, 0), (step, step), (0, 0)))
        taps = np.concatenate([padded[:, : -2 * step], padded[:, step:-step], padded[:, 2 * step :]], axis=2)
        hidden = hidden + _linear(head, f"mix{step}", taps)
    return _linear(head, "decide", np.maximum(hidden, 0))[..., 0].mean(axis=0)


def _linear(head: Head, name: str, values: np.ndarray) -> np.ndarray:
    return values @ head[f"{name}.weight"] + head[f"{name}.bias"]
