"""A small convolutional network that gives, every 10 ms, the probabilities of a vowel's core and of speech."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.audio import Audio, per_recording
from phonoflu.acoustics.bands import recording_bands
from phonoflu.acoustics.levels import recording_levels
from phonoflu.networks.convolutions import Layer, logistic, run
from phonoflu.networks.model_file import load_model, once_per_file

KIND = "nuclei"
FIRST_TAPS = 5
DILATIONS = (1, 2, 4, 8, 16, 1, 3, 9)
REACH = FIRST_TAPS // 2 + sum(DILATIONS)
"""The frames on either side that an output depends on."""
RANGE_DB = 80
"""Whatever lies further below the level of the speech looks like digital silence."""
_BLOCK = 1500


class Probabilities(NamedTuple):
    """One value for each frame of `recording_bands`."""

    vowel: np.ndarray
    speech: np.ndarray


@per_recording
def frame_probabilities(audio: Audio, model: str) -> Probabilities:
    if not (power := recording_bands(audio)).any():
        return Probabilities(*np.zeros((2, len(power)), np.float32))
    return run_network(power, recording_levels(audio).speech, _weights(model))


@once_per_file
def _weights(model: str) -> Mapping[str, np.ndarray]:
    return load_model(model, KIND).arrays


def run_network(power: np.ndarray, level: np.ndarray, weights: Mapping[str, np.ndarray]) -> Probabilities:
    """Blocks overlap by the network's reach, so they leave no seams.

    The recording's ends are mirrored: noise that stopped dead there would look like a word.
    """
    result = np.zeros((len(power), 2), np.float32)
    for at in range(0, len(power), _BLOCK):
        first, end = at - REACH, min(at + _BLOCK, len(power)) + REACH
        block = slice(max(first, 0), end)
        if power[block].any():
            missing = [(max(-first, 0), max(end - len(power), 0)), (0, 0)]
            features = np.pad(network_input(power[block], level[block]), missing, "symmetric")
            result[at : at + _BLOCK] = logistic(log_odds(features, weights))
    return Probabilities(*result.T)


def network_input(power: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Band levels from 0, for silence, to 1, for the level of the speech at that frame."""
    return np.log10(1 + power / level[:, None] * 10 ** (RANGE_DB / 10)) * (10 / RANGE_DB)


def log_odds(features: np.ndarray, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """From frames x bands to frames x (vowel, speech), less `REACH` frames at either end."""

    def named(name: str) -> tuple[np.ndarray, np.ndarray]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    mixing = [Layer(*named(f"mix{n}"), step, rectify="output", residual=True) for n, step in enumerate(DILATIONS)]
    return run([Layer(*named("first"), rectify="output"), *mixing, Layer(*named("decide"))], features)[REACH:-REACH]
