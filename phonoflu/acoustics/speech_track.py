"""Which of a file's audio tracks has the speech."""

from collections.abc import Hashable
from functools import lru_cache
from pathlib import Path

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.bands import recording_power
from phonoflu.acoustics.vowel_network import frame_probabilities
from phonoflu.support.errors import InputError
from phonoflu.support.files import file_stamp

MIN_DURATION = 0.1
AS_MUCH = 0.9
"""A track with this share of another's speech may well be another microphone in the same room."""


def speech_track(path: Path, tracks: list[int]) -> int:
    """The number of the track with the most speech; of those with about as much, the loudest."""
    heard = {track: _listen(path, track, file_stamp(path)) for track in tracks}
    most = max(speech for speech, _ in heard.values())
    return max((track for track in tracks if heard[track][0] >= AS_MUCH * most), key=lambda track: heard[track][1])


@lru_cache(maxsize=64)
def _listen(path: Path, track: int, _stamp: Hashable) -> tuple[float, float]:
    """How much speech a track has, and its power. Music may pass for speech, but has few sharp vowel onsets."""
    try:
        audio = Audio.from_file(path, track=track)
    except InputError:
        return 0, -1.0
    if audio.duration < MIN_DURATION:
        return 0, 0.0
    rises = np.diff(frame_probabilities(audio, "nuclei").vowel).clip(0)
    return float(rises @ rises), float(recording_power(audio).sum()) / audio.duration
