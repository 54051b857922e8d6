"""Whose speech the network learns from, and who is kept out of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.corpus.recordings import Recording, find_recordings
from phonoflu.stages.phrases_adaptive import find_phrases

Part: TypeAlias = Literal["train", "tune", "test"]
"""Speakers to fit the network on, to choose the stage's thresholds on, and to measure on."""

CORPORA = ("speechocean762", "phone_sentences", "parlaspeech")
MARGIN = 0.12
"""Seconds of silence that are kept on either side of a phrase."""


def speakers_of(manifests: Path, corpus: str, part: Part) -> dict[str, list[Recording]]:
    """The recordings of each speaker.

    `parlaspeech` names nobody, so each speech counts as a speaker, and only its test part surely has other people.
    """
    groups: dict[str, list[Recording]] = {}
    for recording in find_recordings([manifests / f"{corpus}.toml"]):
        groups.setdefault(recording.columns.get("speaker") or recording.id.rpartition("_")[0], []).append(recording)
    return {
        speaker: recordings
        for number, (speaker, recordings) in enumerate(sorted(groups.items()))
        if _part(corpus, number, recordings[0]) == part
    }


def _part(corpus: str, number: int, recording: Recording) -> Part:
    columns = recording.columns
    if (
        columns.get("split") == "test"
        or columns.get("language") == "sr"
        or (corpus == "phone_sentences" and number % 6 == 0)
    ):
        return "test"
    return "tune" if number % 6 == 3 else "train"


def spoken_parts(recordings: Sequence[Recording]) -> list[np.ndarray]:
    """The samples of each recording that has speech, with its pauses cut short."""
    clips = []
    for recording in recordings:
        audio = Audio.from_file(recording.audio)
        is_kept = np.zeros(len(audio.samples), bool)
        for start, end, _ in find_phrases(audio).labelled:
            is_kept[max(round((start - MARGIN) * RATE), 0) : round((end + MARGIN) * RATE)] = True
        if is_kept.sum() >= RATE:
            clips.append(audio.samples[is_kept])
    return clips
