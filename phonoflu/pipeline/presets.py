"""Presets: which stages run, and the settings that differ from the methods' own defaults."""

from collections.abc import Mapping
from typing import NamedTuple

from phonoflu.support.errors import unknown


class Preset(NamedTuple):
    stages: tuple[str, ...]
    settings: Mapping[str, object]


_SEGMENT_PAPERS = Preset(
    ("segments", "pseudo_syllables"), {"pseudo_syllables.method": "energy", "pseudo_syllables.peak": "maximum"}
)
PRESETS = {
    "default": Preset(
        ("noises", "turns", "phrases", "nuclei", "syllables", "filled_pauses", "segments", "pseudo_syllables"),
        {"phrases.min_pause": 0.25},
    ),
    "dejong2021": Preset(
        ("phrases", "nuclei", "syllables", "filled_pauses"),
        {
            "audio.as_recorded": True,
            "measures.time": "recording",
            "phrases.method": "intensity",
            "phrases.min_pause": 0.3,
            "nuclei.method": "intensity",
            "filled_pauses.method": "glm",
            "pseudo_syllables.method": "energy",
        },
    ),
    "fontan2018": _SEGMENT_PAPERS,  # the two papers share their segmentation, and differ in what they measure on it
    "kondo2020": _SEGMENT_PAPERS,
}


def preset_name(name: str) -> str:
    if name.strip().lower() not in PRESETS:
        raise unknown("preset", name, PRESETS)
    return name.strip().lower()
