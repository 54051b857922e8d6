"""Heads: the small networks that sort the encoder's frames into classes, such as kinds of noise.

A head holds several networks of one shape, whose outputs are averaged. Each projects the standardised frames to a few
channels, and adds dilated convolutions over time to them. Output k is the log-odds of class k + 1 against class 0.
`phonoflu.training.fillers.network` fits them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from phonoflu.networks.convolutions import Layer, Stream, softmax
from phonoflu.networks.encoder import WHISPER_TINY, Block
from phonoflu.networks.model_file import ModelFile, load_model, once_per_file, save_model
from phonoflu.support.blocks import collected
from phonoflu.support.errors import UsageError

CLASSES = {
    "fillers": ("none", "filler", "hum"),  # a head may lack the last
    "noises": ("silence", "speech", "laugh", "cough", "music", "other"),
}
"""For each kind of model that is a head."""
FEATURES = 2 * WHISPER_TINY.width
CLIP = 4.0  # standard deviations; a few of the encoder's channels spike to hundreds
DILATIONS = (1, 2, 4, 8)
_OUTPUTS = {"fillers": (1, 2), "noises": (5,)}

Head: TypeAlias = Mapping[str, np.ndarray]


class Probabilities(NamedTuple):
    """Of each class, for unbroken frames from `start` on: frames x classes."""

    start: float
    values: np.ndarray


def head_shapes(members: int, width: int, outputs: int) -> dict[str, tuple[int, ...]]:
    """The arrays of a head. A convolution's rows are its taps (before, here, after), each over all channels."""
    layers = {"project": (FEATURES, width), "decide": (width, outputs)}
    layers |= {f"mix{n}": (3 * width, width) for n in DILATIONS}
    return (
        {"mean": (FEATURES,), "scale": (FEATURES,)}
        | {f"{name}.weight": (members, *shape) for name, shape in layers.items()}
        | {f"{name}.bias": (members, 1, shape[1]) for name, shape in layers.items()}
    )


def load_head(model: str | Path, kind: str) -> Head:
    """The arrays of a shipped model or a file, read again only if the file has changed."""
    return _LOADERS[kind](model)


def _read_head(path: str, kind: str) -> Head:
    file = load_model(path, kind)
    shapes = {name: array.shape for name, array in file.arrays.items()}
    sizes = shapes.get("decide.weight", ())
    fits = len(sizes) == 3 and sizes[2] in _OUTPUTS[kind] and shapes == head_shapes(*sizes)
    if not fits or file.about.get("encoder") != WHISPER_TINY.version:
        remedy = "Make it again with: phonoflu train fillers" if kind == "fillers" else "Use the shipped model."
        raise UsageError(f"{path} does not fit this phonoflu's detector. {remedy}")
    return {name: array.astype(np.float32) for name, array in file.arrays.items()}


_LOADERS = {kind: once_per_file(partial(_read_head, kind=kind)) for kind in CLASSES}


def save_head(head: Head, kind: str, about: Mapping[str, Any], path: Path) -> None:
    arrays = {name: array.astype(np.float16) for name, array in head.items()}
    save_model(ModelFile(kind, {"encoder": WHISPER_TINY.version, **about}, arrays), path)


def stretches(blocks: Iterable[Block]) -> Iterator[tuple[float, Iterator[np.ndarray]]]:
    """The start of each unbroken run of blocks, and its features, which must be read before the next run.

    They are the last two layers side by side: earlier ones carry over less well to other languages.
    """
    start = 0.0

    def start_of_run(block: Block) -> float:
        nonlocal start
        start = start if block.continues else block.start
        return start

    return ((start, (np.hstack(block.layers[-2:]) for block in run)) for start, run in groupby(blocks, start_of_run))


def probabilities(heads: Sequence[Head], pieces: Iterable[np.ndarray]) -> list[np.ndarray]:
    """For each head, frames x classes of one stretch. Its features come in pieces of any size, and none is held."""
    streams = [Stream(_layers(head)) for head in heads]
    outputs: list[list[np.ndarray]] = [[] for _ in heads]
    end = np.empty((0, FEATURES), np.float32)
    for piece in chain(pieces, [end]):
        for head, stream, kept in zip(heads, streams, outputs, strict=True):
            standard = piece - head["mean"]
            standard /= head["scale"]
            log_odds = stream.feed(standard.clip(-CLIP, CLIP, out=standard), last=piece is end).mean(axis=0)
            kept.append(softmax(np.insert(log_odds, 0, 0, axis=1)))
    return [collected(kept) for kept in outputs]


def _layers(head: Head) -> list[Layer]:
    members, _, width = head["project.bias"].shape
    mixing = {n: (head[f"mix{n}.weight"].reshape(members, 3, width, width), head[f"mix{n}.bias"]) for n in DILATIONS}
    return [
        Layer.dense(head["project.weight"], head["project.bias"]),
        *(Layer(*weights, dilation, rectify="input", residual=True) for dilation, weights in mixing.items()),
        Layer.dense(head["decide.weight"], head["decide.bias"], "input"),
    ]
