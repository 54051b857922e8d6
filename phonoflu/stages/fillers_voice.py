"""Whether a hesitation is in the voice of its turn, or comes from talk in the background.

Neither level nor voice tells alone: a speaker's own "uh" may be soft, or unlike their words, but is seldom both.
"""

from collections.abc import Sequence

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.bands import frames_of, recording_bands
from phonoflu.acoustics.voice_network import KIND, voice_vectors
from phonoflu.acoustics.voiceprints import unit
from phonoflu.annotation.spans import within, without
from phonoflu.annotation.tiers import Interval
from phonoflu.stages.turns_roles import LOUD_SHARE

AROUND = 5
"""A sound is held against the speech of its turn within so many seconds."""
LOUD_FRAMES = 60
"""That speech reaches its level for 0.6 s at least, so that a thump or a listener's loud "yes" does not set it."""
SOFT_DB, SOFT_SHARE = 6, 0.75
"""A soft sound stays this far under that level, for this share of its time."""
FOREGROUND_DB, FOREGROUND_FRAMES = 10, 150
"""The turn's voice is taken from the nearest 1.5 s of speech that comes this close to the level."""
UNLIKE_FILLER, UNLIKE_HUM = 0.25, 0.0
"""Cosines between voiceprints. A speaker's own "uh" has about 0.6 with their words, and their "m" 0.35."""


def is_in_background(audio: Audio, sound: Interval, is_hum: bool, phrases: Sequence[Interval], turn: Interval) -> bool:
    """Never where the turn has too little other speech to tell."""
    around = Interval(max(sound.start - AROUND, turn.start), min(sound.end + AROUND, turn.end))
    frames = frames_of(audio, around)
    bands = recording_bands(audio)[frames]

    def rows(spans: Sequence[Interval]) -> np.ndarray:
        edges = [edge for part in (frames_of(audio, span) for span in spans) for edge in (part.start, part.stop)]
        return np.flatnonzero(np.searchsorted(edges, frames.start + np.arange(len(bands)), "right") % 2)

    power, own, speech = bands.sum(axis=1), rows([sound]), rows(without(within(phrases, around), [sound]))
    if len(speech) <= LOUD_FRAMES or not len(own):
        return False
    level = np.sort(power[speech])[-1 - max(LOUD_FRAMES, int(LOUD_SHARE * len(speech)))]
    if np.mean(power[own] < level * 10 ** (-SOFT_DB / 10)) <= SOFT_SHARE:
        return False
    foreground = speech[power[speech] >= level * 10 ** (-FOREGROUND_DB / 10)]
    nearest = np.sort(foreground[np.argsort(abs(foreground - own.mean()), kind="stable")[:FOREGROUND_FRAMES]])
    return bool(_voiceprint(bands[own]) @ _voiceprint(bands[nearest]) < (UNLIKE_HUM if is_hum else UNLIKE_FILLER))


def _voiceprint(bands: np.ndarray) -> np.ndarray:
    return unit(np.concatenate(list(voice_vectors(bands, KIND))).sum(axis=0))
