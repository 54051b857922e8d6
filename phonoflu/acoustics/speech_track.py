"""Which of a file's audio tracks has the speech."""

from pathlib import Path

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.vowel_network import frame_probabilities


def speech_track(path: Path, tracks: int) -> int:
    """The number of the track with the most speech."""
    return max(range(1, tracks + 1), key=lambda track: _speech(Audio.from_file(path, track=track)))


def _speech(audio: Audio) -> float:
    return float(frame_probabilities(audio, "nuclei").speech.sum())
