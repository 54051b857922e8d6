"""The small networks that turn the encoder's frames into a probability of a filled pause, run in NumPy.

A model holds several networks of one shape, whose log-odds are averaged. Each projects the standardised frames to a
few channels, and adds dilated convolutions over time to them. `phonoflu.training.fillers` fits them.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from phonoflu.networks.convolutions import Layer, logistic, run_blocks
from phonoflu.networks.encoder import WHISPER_TINY, Block
from phonoflu.networks.model_file import ModelFile, load_model, save_model
from phonoflu.support.errors import UsageError

KIND = "fillers"
FEATURES = 768
CLIP = 4.0  # standard deviations; a few of the encoder's channels spike to hundreds
DILATIONS = (1, 2, 4, 8)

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
    if file.about.get("encoder") != WHISPER_TINY.version or len(sizes) != 3 or shapes != head_shapes(*sizes[::2]):
        raise UsageError(f"{model} does not fit this phonoflu's detector. Make it again with: phonoflu train fillers")
    return {name: array.astype(np.float32) for name, array in file.arrays.items()}


def save_head(head: Head, about: Mapping[str, Any], path: Path) -> None:
    arrays = {name: array.astype(np.float16) for name, array in head.items()}
    save_model(ModelFile(KIND, {"encoder": WHISPER_TINY.version, **about}, arrays), path)


def features(block: Block) -> np.ndarray:
    """The last two layers side by side: earlier ones carry over less well to other languages."""
    return np.hstack(block.layers[2:])


def probabilities(head: Head, pieces: Iterable[np.ndarray]) -> np.ndarray:
    """A probability for each frame of one stretch, whose features come in pieces of any size."""
    standard = (np.clip((piece - head["mean"]) / head["scale"], -CLIP, CLIP) for piece in pieces)
    return logistic(np.concatenate([block[..., 0].mean(axis=0) for block in run_blocks(_layers(head), standard)]))


def _layers(head: Head) -> list[Layer]:
    members, _, width = head["project.bias"].shape
    mixing = [
        Layer(head[f"mix{n}.weight"].reshape(members, 3, width, width), head[f"mix{n}.bias"], n, 1, "input", True)
        for n in DILATIONS
    ]
    return [
        Layer.dense(head["project.weight"], head["project.bias"]),
        *mixing,
        Layer.dense(head["decide.weight"], head["decide.bias"], "input"),
    ]
