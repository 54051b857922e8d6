"""The stages and their methods. To add one, write a module with one function and name it in `STAGES`.

A method takes the audio, then the tiers that it needs (each parameter named as its stage), then its settings as
keywords with defaults. The runner reads all of that from the signature.
"""

import inspect
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from phonoflu.annotation.tiers import Tier

STAGES: dict[str, dict[str, str]] = {  # each stage after those that it needs; its default method first
    "phrases": {"adaptive": "phrases_adaptive:find_phrases", "intensity": "phrases_intensity:find_phrases"},
    "nuclei": {"network": "nuclei_network:find_nuclei", "intensity": "nuclei_intensity:find_nuclei"},
    "syllables": {"intensity": "syllables:find_syllables"},
    "filled_pauses": {"encoder": "fillers_encoder:find_filled_pauses", "glm": "fillers_glm:find_filled_pauses"},
    "segments": {"fbds": "segments:find_segments"},
    "pseudo_syllables": {"energy": "pseudo_syllables:find_pseudo_syllables"},
}

_SHARED_SETTINGS = {
    "language": "language",
    "encoder_folder": "encoder.folder",
    "threshold_db": "intensity.threshold_db",
    "preprocess": "intensity.preprocess",
}


class Method(NamedTuple):
    """`settings` maps each setting's key, usually `STAGE.KEYWORD`, to the function's parameter."""

    function: Callable[..., Tier]
    inputs: tuple[str, ...]
    settings: dict[str, inspect.Parameter]
    returns: Any


@cache
def load_method(stage: str, name: str) -> Method:
    module, _, attribute = STAGES[stage][name].partition(":")
    function = getattr(import_module(f"phonoflu.stages.{module}"), attribute)
    signature = inspect.signature(function, eval_str=True)
    _, *parameters = signature.parameters.values()
    keywords = [parameter for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]
    return Method(
        function,
        tuple(parameter.name for parameter in parameters if parameter not in keywords),
        {_SHARED_SETTINGS.get(keyword.name, f"{stage}.{keyword.name}"): keyword for keyword in keywords},
        signature.return_annotation,
    )
