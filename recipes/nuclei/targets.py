"""What the network should say for each 10 ms of a piece of sound."""

from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.amplitude import STEP
from phonoflu.acoustics.bands import band_power
from phonoflu.acoustics.levels import frame_levels
from phonoflu.acoustics.sequences import true_runs, windows
from recipes.nuclei.alignment import PHONES, SILENCE, VOWELS
from recipes.nuclei.sources import Utterance

VOWEL, SPEECH, SYLLABLES, PHONE = range(4)
UNKNOWN = -1
RAMP = 5
"""A vowel's target rises from its edges over this many frames at most, which parts two vowels in a row."""
ONSET = 12
"""A vowel's one syllable is spread over its first frames, this many at most: a drawn-out vowel adds no more."""
SHORTEST_WORD = 9
CLOSURE = 15
"""A silence of up to this many frames within the speech belongs to it."""
AUDIBLE_OVER_FLOOR, AUDIBLE_SHARE, ECHO_SHARE, LOUD_SHARE = 4, 10**-4.5, 10**-2.8, 10**-2.0
"""Ratios of power: to the noise floor, and to the level of the speech."""
CORE_SHARE = 10**-1.2


class Piece(NamedTuple):
    """`targets` is frames x (VOWEL, SPEECH, SYLLABLES, PHONE), with `UNKNOWN` where nothing is to be learnt."""

    samples: np.ndarray
    targets: np.ndarray


def no_speech(samples: np.ndarray) -> Piece:
    frames = len(samples) // STEP
    return Piece(samples[: frames * STEP], np.tile(np.array([0, 0, 0, SILENCE], np.float32), (frames, 1)))


def mark_vowel(targets: np.ndarray) -> None:
    """Make these frames one vowel, whose `SYLLABLES` add up to 1."""
    frames = len(targets)
    middles = np.arange(frames) + 0.5
    targets[:, VOWEL] = np.minimum(np.minimum(middles, frames - middles) / np.clip(frames / 3, 0.5, RAMP), 1)
    bump = np.hanning(min(frames, ONSET) + 2)[1:-1]
    targets[: len(bump), SYLLABLES] = bump / bump.sum()


def retimed(targets: np.ndarray, frames: int) -> np.ndarray:
    """The same targets over another number of frames, with as many syllables."""
    edges = np.linspace(0, len(targets), frames + 1)
    result = targets[((edges[:-1] + edges[1:]) / 2).astype(int)]
    so_far = np.append(0, targets[:, SYLLABLES].clip(0).cumsum(dtype=float))
    syllables = np.diff(np.interp(edges, np.arange(len(so_far)), so_far))
    result[:, SYLLABLES] = np.where(result[:, SYLLABLES] == UNKNOWN, UNKNOWN, syllables)
    return result


def aligned_piece(utterance: Utterance, *, is_dry: bool = False) -> Piece:
    """Targets from forced alignment."""
    piece = no_speech(utterance.samples)
    for phone, first, end in (utterance.phones + np.array([0, STEP // 2, STEP // 2])) // [1, STEP, STEP]:
        span = piece.targets[first:end]
        span[:, PHONE] = phone
        if PHONES[phone] in VOWELS and len(span):
            mark_vowel(span)
    return with_speech_marked(piece, is_dry=is_dry)


def with_speech_marked(piece: Piece, *, is_dry: bool = False) -> Piece:
    """Speech is where the targets have a phone and the sound can be heard. Only dry sound has no echo of a room."""
    targets = piece.targets.copy()
    levels = frame_levels(band_power(piece.samples.astype(np.float32)))
    share = levels.power / levels.speech
    has_phone = targets[:, PHONE] != SILENCE
    audible = (levels.over_floor > AUDIBLE_OVER_FLOOR) & (share > AUDIBLE_SHARE)
    speech = has_phone & audible
    for first, end in true_runs(~speech):
        speech[first:end] = first > 0 and end < len(speech) and end - first <= CLOSURE and has_phone[first:end].all()
    targets[:, SPEECH] = speech
    targets[has_phone & ~speech] = 0, 0, 0, SILENCE
    # Outside the phones, a loud sound may be a word that is not in the text, and a soft one a word's edge.
    doubtful = windows(speech | (share > LOUD_SHARE), 2 * RAMP + 1).any(axis=1)
    targets[np.ix_(~has_phone & audible & doubtful, [VOWEL, SPEECH, PHONE])] = UNKNOWN
    for first, end in true_runs(~has_phone & audible & (share > LOUD_SHARE)):
        if end - first >= SHORTEST_WORD:
            targets[first:end, SYLLABLES] = UNKNOWN
    for first, end in () if is_dry else true_runs(speech):
        tail = first + np.flatnonzero(share[first:end] > ECHO_SHARE).max(initial=0) + 1
        targets[tail:end, SPEECH] = UNKNOWN
    return Piece(piece.samples, targets)


def one_syllable(samples: np.ndarray, *, ends_in_nasal: bool = False) -> Piece:
    """Targets for a filled pause or a lone vowel: one core, over its loud part, or early in that of an "um"."""
    samples, targets = no_speech(samples)
    level = band_power(samples.astype(np.float32)).sum(axis=1)
    first, end = np.flatnonzero(level > level.max() * ECHO_SHARE)[[0, -1]] + [0, 1]
    targets[:] = 0, UNKNOWN, 0, UNKNOWN
    targets[first:end, SPEECH] = 1
    first, end = np.flatnonzero(level > level.max() * CORE_SHARE)[[0, -1]] + [0, 1]
    mark_vowel(targets[first:end])
    core = targets[first:end, VOWEL]
    if ends_in_nasal:
        core[len(core) // 3 :] = UNKNOWN
        core[len(core) * 2 // 3 :] = 0
    return Piece(samples, targets)
