"""The network that hears phones in the speech encoder's frames. `recipes/phones` fits it.

Its classes are silence and the start, middle and end of each English phone. It gives them for each half of a frame.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from phonoflu.acoustics.audio import Audio, per_recording
from phonoflu.acoustics.encoder import encoder_frames
from phonoflu.networks.convolutions import Layer, run_blocks, softmax
from phonoflu.networks.encoder import FRAME, WHISPER_TINY, Block
from phonoflu.networks.heads import CLIP, stretches
from phonoflu.networks.model_file import load_model, once_per_file
from phonoflu.support.errors import UsageError

KIND = "phones"
_VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW"
_CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH"
VOWELS, PHONES = _VOWELS.split(), f"{_VOWELS} {_CONSONANTS}".split()
THIRDS = 3
CLASSES = 1 + THIRDS * len(PHONES)
"""Class 0 is silence, and class 1 + `THIRDS` p + k is third k of phone p."""
STEP = FRAME / 2
"""Seconds from one output to the next."""
SHAPE: dict[str, dict[str, Any]] = {
    "project": {},
    "mix1": {"residual": True},
    "mix2": {"residual": True, "dilation": 2},
    "mix3": {"residual": True},
}


def features(block: Block) -> np.ndarray:
    """All layers side by side: the first ones know best when a sound changes, and the last ones which it is."""
    return np.hstack(block.layers)


@once_per_file
def load_network(model: str) -> dict[str, np.ndarray]:
    file = load_model(model, KIND)
    if file.about.get("encoder") != WHISPER_TINY.version:
        raise UsageError(f"{model} was made for another speech encoder than this phonoflu's.")
    return {name: array.astype(np.float32) for name, array in file.arrays.items()}


@per_recording
def class_probabilities(audio: Audio, model: str, encoder_folder: str) -> list[tuple[int, np.ndarray]]:
    """Blocks of steps x `CLASSES`, each with the number of its first step. Digital silence has none."""
    return list(_blocks(audio, model, encoder_folder))


def _blocks(audio: Audio, model: str, encoder_folder: str) -> Iterator[tuple[int, np.ndarray]]:
    arrays = load_network(model)
    layers = [Layer(arrays[f"{n}.weight"], arrays[f"{n}.bias"], rectify="output", **how) for n, how in SHAPE.items()]
    layers.append(Layer(arrays["decide.weight"], arrays["decide.bias"]))
    blocks = (block._replace(layers=(features(block),)) for block in encoder_frames(audio, encoder_folder))
    for start, pieces in stretches(blocks):
        at = round((start - audio.start) / STEP)
        standard = (np.clip((piece - arrays["mean"]) / arrays["scale"], -CLIP, CLIP) for piece in pieces)
        for scores in run_blocks(layers, standard):
            scores = scores.reshape(-1, CLASSES)
            yield at, softmax(scores).astype(np.float16)
            at += len(scores)
