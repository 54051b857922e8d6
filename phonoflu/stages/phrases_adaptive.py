"""The default `phrases` tier: sound that stands out from the noise floor, and that a network takes for speech."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np

from phonoflu.acoustics.audio import Audio, per_recording
from phonoflu.acoustics.bands import FRAMES_PER_S, frame_span, frames_of, has_sound
from phonoflu.acoustics.levels import recording_levels, speech_level
from phonoflu.acoustics.sequences import true_runs, windows
from phonoflu.acoustics.vowel_network import frame_probabilities
from phonoflu.annotation.spans import bridged, within
from phonoflu.annotation.tiers import Interval, IntervalTier, numbered
from phonoflu.stages.phrases_floors import floors
from phonoflu.stages.ranges import Range

MIN_CLEAR_FRAMES = 5
"""A stretch of speech has at least 50 ms that pass every test."""
SURE, SURE_VOWEL = 0.8, 0.5
CLOSURE = 0.06
"""Seconds of silence within one sound: the "s" of "stop" may be doubtful alone, but not with its vowel."""
EDGE_DB = 35
"""A stretch's edges are no further than this below its loudest moment."""
BACKGROUND, QUIET_FRAMES = 1.7, 19
"""Sound that stays within this factor of the noise floor for 190 ms is silence, even if it hums like a voice."""
SETTLING_S = 7
"""Around a step down to a far voice, the level takes up to this many seconds to follow."""


def find_phrases(
    audio: Audio,
    noises: IntervalTier | None = None,
    turns: IntervalTier | None = None,
    *,
    min_pause: Annotated[float, Range(0.02, 60)] = 0.25,
    above_noise_db: Annotated[float, Range(0, 60)] = 6.0,
    below_speech_db: Annotated[float, Range(5, 70)] = 35.0,
    threshold: Annotated[float, Range(0.01, 0.99)] = 0.35,
    model: str = "nuclei",
) -> IntervalTier:
    """Number the stretches of speech. Each is of one voice and has no noise in it.

    min_pause: the shortest silence, in seconds, that ends a phrase.
    above_noise_db: speech rises at least this far above the noise floor around it.
    below_speech_db: a voice that stays further below the recording's loudest voice is taken for someone else's.
    threshold: the probability of speech at which a phrase starts and ends; a lower one gives shorter pauses.
    model: the network's name or file.
    """
    if not has_sound(audio):
        return IntervalTier("phrases")
    levels, speech = recording_levels(audio), _speech_probability(audio, model)
    runs = (frame_span(audio, *run) for run in true_runs(speech > threshold).tolist())
    sounds = bridged(runs, min(CLOSURE, min_pause))
    parts = floors(Interval(audio.start, audio.end), sounds, turns, noises)
    is_clear = (speech > SURE) & (levels.over_floor > 10 ** (above_noise_db / 10))
    is_vowel = is_clear & (frame_probabilities(audio, model).vowel > SURE_VOWEL)
    is_clear &= levels.power > _softest_speech(audio, parts, is_vowel, 10 ** (-below_speech_db / 10))
    phrases = (bridged(_clear_sounds(audio, within(sounds, part), is_clear), min_pause) for part in parts)
    return IntervalTier("phrases", numbered(phrase[:2] for group in phrases for phrase in group))


@per_recording
def _speech_probability(audio: Audio, model: str) -> np.ndarray:
    highest = windows(recording_levels(audio).over_floor, QUIET_FRAMES).max(axis=1)
    return frame_probabilities(audio, model).speech * (windows(highest, QUIET_FRAMES).min(axis=1) >= BACKGROUND)


def _softest_speech(audio: Audio, parts: Sequence[Interval], is_vowel: np.ndarray, share: float) -> np.ndarray:
    """For each frame, a `share` of its voice's level there; of the loudest voice's, where its own is under that.

    A voice's level is that of its vowels, so no other sound can be the loudest voice.
    """
    power = recording_levels(audio).power
    by_voice, frames = defaultdict(list), np.arange(len(power), dtype=np.int32)
    for part in parts:
        by_voice[part.label].append(frames[frames_of(audio, part)])
    level, lowest = np.zeros((2, len(power)), np.float32)
    for own in filter(len, map(np.concatenate, by_voice.values())):
        level[own] = speech_level(power[own], is_vowel[own])
        seconds = level[own[::FRAMES_PER_S]]
        lowest[own] = windows(seconds, SETTLING_S).min(axis=1).repeat(FRAMES_PER_S)[: len(own)]
    loudest = level.max()
    return share * np.where(lowest >= share * loudest, level, loudest)


def _clear_sounds(audio: Audio, sounds: Sequence[Interval], is_clear: np.ndarray) -> Iterator[Interval]:
    """The sounds that are clearly speech for long enough, without their inaudible edges."""
    for sound in sounds:
        frames = frames_of(audio, sound)
        if is_clear[frames].sum() >= MIN_CLEAR_FRAMES:
            power = recording_levels(audio).power[frames]
            first, last = np.flatnonzero(power >= power.max() * 10 ** (-EDGE_DB / 10))[[0, -1]].tolist()
            yield Interval(sound.start + first / FRAMES_PER_S, sound.end - (len(power) - 1 - last) / FRAMES_PER_S)
