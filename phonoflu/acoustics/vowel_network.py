"""A small convolutional network that says, every 10 ms, how probable a vowel and speech are, and counts syllables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.audio import Audio, per_recording
from phonoflu.acoustics.bands import has_sound, recording_bands
from phonoflu.acoustics.levels import recording_levels
from phonoflu.networks.convolutions import Layer, logistic, run
from phonoflu.networks.model_file import ModelFile, load_model, once_per_file
from phonoflu.support.blocks import by_part

KIND = "nuclei"
FIRST_DILATIONS = (1, 2, 4, 8, 16, 1, 3, 9)
"""Those of the models of release 0.1.0, whose files do not list them."""
RANGE_DB = 80
"""Whatever lies further below the level of the speech looks like digital silence."""
_BLOCK = 3000


class Probabilities(NamedTuple):
    """One value for each frame of `recording_bands`.

    `syllables` adds up to the number of syllables that start in a stretch. Models of release 0.1.0 do not give it.
    """

    vowel: np.ndarray
    speech: np.ndarray
    syllables: np.ndarray | None = None


@per_recording
def frame_probabilities(audio: Audio, model: str) -> Probabilities:
    power = recording_bands(audio)
    if not has_sound(audio):
        return Probabilities(*np.zeros((2, len(power)), np.float32))
    return run_network(power, recording_levels(audio).speech, _loaded_layers(model))


@once_per_file
def _loaded_layers(model: str) -> list[Layer]:
    return layers_of(load_model(model, KIND))


def layers_of(model: ModelFile) -> list[Layer]:
    """From frames x bands to the log odds of the `Probabilities`."""

    def named(name: str) -> tuple[np.ndarray, np.ndarray]:
        return model.arrays[f"{name}.weight"], model.arrays[f"{name}.bias"]

    steps = enumerate(model.about.get("dilations", FIRST_DILATIONS))
    mixing = [Layer(*named(f"mix{number}"), step, rectify="output", residual=True) for number, step in steps]
    return [Layer(*named("first"), rectify="output"), *mixing, Layer(*named("decide"))]


def run_network(power: np.ndarray, level: np.ndarray, layers: Sequence[Layer]) -> Probabilities:
    """Blocks overlap by the network's reach, so they leave no seams.

    The recording's ends are mirrored: noise that stopped dead there would look like a word.
    """
    reach = sum(layer.reach for layer in layers)

    def of_frames(rows: slice) -> np.ndarray:
        first, end = rows.start - reach, rows.stop + reach
        block = power[(around := slice(max(first, 0), end))]
        if not block.any():
            return np.zeros((rows.stop - rows.start, len(layers[-1].bias)), np.float32)
        missing = [(max(-first, 0), max(end - len(power), 0)), (0, 0)]
        features = np.pad(network_input(block, level[around]), missing, "symmetric")
        return logistic(run(layers, features)[reach:-reach]).astype(np.float32, copy=False)

    return Probabilities(*np.asarray(by_part(of_frames, len(power), _BLOCK)).T)


def network_input(power: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Band levels from 0, for silence, to 1, for the level of the speech at that frame."""
    return np.log10(1 + power / level[:, None] * 10 ** (RANGE_DB / 10)) * (10 / RANGE_DB)
