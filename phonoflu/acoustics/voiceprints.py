"""Speech cut into scraps of about a syllable, each with the evidence of whose voice it is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.amplitude import STEP, framed_span
from phonoflu.acoustics.audio import CHANNEL_STEP, Audio
from phonoflu.acoustics.bands import BANDS, FRAMES_PER_S, frame_power, frames_of, recording_bands
from phonoflu.acoustics.voice_network import SIZE, STRIDE, voice_vectors
from phonoflu.annotation.tiers import Interval
from phonoflu.support.blocks import blockwise

SCRAP_FRAMES = 16
"""Speech is cut at the softest of every so many frames, so a voice can take over wherever the sound dips."""
STILL, MOVING = 0.03, 0.15
"""How much the spectrum changes in 80 ms: filled pauses stay near the one, and most speech passes the other."""
QUIET_SHARE = 0.1
"""A channel's own noise is the power that it stays under for this share of the time."""


class Prints(NamedTuple):
    """A row for each portion of speech: the network's vectors, the balance of the channels, and its length.

    All three add up, to the print of any set of portions.
    """

    voice: np.ndarray
    balance: np.ndarray
    seconds: np.ndarray

    def rows(self, chosen: np.ndarray) -> "Prints":
        return Prints(*(values[chosen] for values in self))

    def weighted(self, weights: np.ndarray) -> "Prints":
        return Prints(self.voice * weights[:, None], self.balance * weights[:, None], self.seconds * weights)

    def pooled(self, owners: np.ndarray) -> "Prints":
        """A row for each owner that occurs, in rising order."""
        order = np.argsort(owners, kind="stable")
        starts = np.flatnonzero(np.diff(owners[order], prepend=-1))
        return Prints(*(np.add.reduceat(values[order], starts) for values in self))

    def directions(self) -> np.ndarray:
        return np.hstack([unit(self.voice), unit(self.balance)])

    def similarity(self, others: "Prints") -> np.ndarray:
        """Rows x their rows: the cosine between the voices, less up to 1 for being in different channels."""
        return self.directions() @ others.directions().T - 1


class Scraps(NamedTuple):
    """`frames` has a row (first, end) for each of the `prints`, in order of time.

    `movement` runs from nearly 0, for a sound that is held, to 1, for running speech. `power` has the bands of every
    frame of the recording.
    """

    frames: np.ndarray
    prints: Prints
    movement: np.ndarray
    power: np.ndarray

    @property
    def gaps(self) -> np.ndarray:
        """The seconds of silence before each."""
        return (self.frames[:, 0] - np.append(-np.inf, self.frames[:-1, 1])) / FRAMES_PER_S

    def evidence(self) -> Prints:
        """Each print counts as far as it moves: a long "uh" is unlike its speaker's words, and like every "uh"."""
        return self.prints.weighted(self.movement)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-30)


def speech_scraps(audio: Audio, speech: Sequence[Interval], model: str) -> Scraps:
    """The scraps of some stretches, which are in order of time and do not overlap."""
    power = recording_bands(audio)
    sounds = np.array([frames_of(audio, span).indices(len(power))[:2] for span in speech], int).reshape(-1, 2)
    scraps = cut_scraps(power, sounds, model)
    if audio.channel_power is None or not len(audio.channel_power):
        return scraps
    steps = np.round((scraps.frames * STEP + framed_span(audio).start) / CHANNEL_STEP).astype(int)
    balance = _balance(audio.channel_power, steps) * scraps.prints.balance
    return scraps._replace(prints=scraps.prints._replace(balance=balance))


def cut_scraps(power: np.ndarray, sounds: np.ndarray, model: str) -> Scraps:
    """For one channel. `sounds` has a row (first frame, end frame) for each stretch of speech in `power`."""
    totals = frame_power(power)
    blocks = totals[: len(totals) // SCRAP_FRAMES * SCRAP_FRAMES].reshape(-1, SCRAP_FRAMES)
    cuts = np.union1d(sounds, blocks.argmin(axis=1) + SCRAP_FRAMES * np.arange(len(blocks)))
    is_speech = np.searchsorted(sounds.ravel(), cuts[:-1], "right") % 2 == 1
    frames = np.column_stack([cuts[:-1], cuts[1:]])[is_speech]
    seconds = (np.diff(frames) / FRAMES_PER_S).astype(np.float32)
    steps = (frames + STRIDE // 2) // STRIDE
    return Scraps(frames, Prints(_summed(power, steps, model), seconds, seconds[:, 0]), _movement(power, steps), power)


def _movement(power: np.ndarray, spans: np.ndarray) -> np.ndarray:
    steps = power[: len(power) // STRIDE * STRIDE].reshape(-1, STRIDE, BANDS // 2, 2)
    change = blockwise(_change, steps, reach=1)
    # A geometric mean, so that the onset of a held sound does not make it move.
    means = np.exp(_span_sums(np.log(change + 0.01)[:, None], spans) / np.diff(spans).clip(1))[:, 0]
    return np.interp(means, (STILL, MOVING), (0.01, 1)).astype(np.float32)


def _change(steps: np.ndarray) -> np.ndarray:
    coarse = np.einsum("sfbp->sb", steps) ** 0.3
    before, after = coarse[:-2], coarse[2:]
    return np.pad(((after - before) ** 2).sum(axis=1) / ((after**2 + before**2).sum(axis=1) + 1e-30), 1)


def _span_sums(values: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The sum of the rows in each span (first, end), as far as there are any."""
    running = np.cumsum(np.pad(values, [(1, 0), (0, 0)]), axis=0, dtype=float)
    first, end = spans.clip(0, len(values)).T
    return running[end] - running[first]


def _summed(power: np.ndarray, spans: np.ndarray, model: str) -> np.ndarray:
    """The sum of the network's vectors over each span, a block at a time."""
    sums, at = np.zeros((len(spans), SIZE), np.float32), 0
    for vectors in voice_vectors(power, model):
        rows = slice(np.searchsorted(spans[:, 1], at), np.searchsorted(spans[:, 0], at + len(vectors)))
        sums[rows] += _span_sums(vectors, spans[rows] - at)
        at += len(vectors)
    return sums


def _balance(power: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """For each span, the channels' amplitudes as a unit vector. Noise is left out: a soft voice would drift to it."""
    heard = (power - 2 * np.quantile(power, QUIET_SHARE, axis=0)).clip(0)
    # Where nothing stands out, the recording's usual balance holds.
    return unit(np.sqrt(_span_sums(heard, spans) + 1e-9 * heard.mean(axis=0) + 1e-30)).astype(np.float32)
