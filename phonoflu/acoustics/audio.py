"""One recording as the stages see it."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from phonoflu.annotation.tiers import Interval
from phonoflu.corpus.decoding import BLOCK, Stream, stream_array, stream_file
from phonoflu.support.blocks import by_part, collected, parts
from phonoflu.support.errors import InputError

if TYPE_CHECKING:
    import parselmouth

RATE = 16_000
"""The sample rate of `Audio.samples`."""
CHANNEL_STEP = 512
"""Samples for each row of `Audio.channel_power`."""

P = ParamSpec("P")
T = TypeVar("T")


class Audio:
    """A recording, silenced outside the `turns` that are to be analysed.

    `samples` is one signal at 16 kHz in single precision, without DC offset; sample i lies at `start + i / RATE`.
    Read it a part at a time: see `support.blocks`.
    `sound` is that signal for Praat's engines or, with `as_recorded`, the file's own channels, rate and samples.
    `channel` picks one channel, counting from 1; with 0 they are all used.
    `channel_power` comes with `samples`: steps x channels, or None if there is one channel.
    """

    def __init__(
        self, stream: Stream, *, channel: int = 0, turns: Sequence[Interval] | None = None, as_recorded: bool = False
    ) -> None:
        if channel > stream.channels:
            raise InputError(f"Channel {channel} was asked for, but the recording has {stream.channels}.")
        self.start, self.notes, self.as_recorded = stream.start, stream.notes, as_recorded
        self._rate, self._count, self._clipped = stream.rate, 0, 0
        self._contours: dict[Hashable, Any] = {}
        blocks = self._inspect(stream, channel)
        values = np.concatenate(list(blocks), axis=1, dtype=float) if as_recorded else self._mix(blocks)
        self.end = self.start + self._count / stream.rate
        whole = Interval(self.start, self.end)
        self.turns = tuple(
            Interval(max(turn.start, self.start), min(turn.end, self.end), turn.label)
            for turn in ([whole] if turns is None else turns)
            if turn.overlap(whole) > 0
        )
        if as_recorded:
            self.sound = self._to_sound(self._keep_turns(values, stream.rate, centre=False), stream.rate)
        else:
            self.samples = self._keep_turns(values, RATE, centre=True)

    @classmethod
    def from_file(cls, path: Path, *, track: int = 0, as_recorded: bool = False, **options: Any) -> "Audio":
        """`track` counts from 1; with 0 it is the one with the most speech."""
        from phonoflu.acoustics.speech_track import speech_track  # which listens to each track as an `Audio`

        with stream_file(path, track or speech_track, double=as_recorded) as stream:
            return cls(stream, as_recorded=as_recorded, **options)

    @classmethod
    def from_samples(cls, samples: np.ndarray, rate: float = RATE, **options: Any) -> "Audio":
        return cls(stream_array(samples, rate), **options)

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def clipped_share(self) -> float:
        """The share of the file's samples that reach full scale."""
        return self._clipped / self._count

    def places(self, start: float, end: float) -> slice:
        """Those of the `samples` between two times."""
        return slice(*(min(max(round((time - self.start) * RATE), 0), len(self.samples)) for time in (start, end)))

    @functools.cached_property
    def samples(self) -> np.ndarray:
        return self._keep_turns(self._mix(stream_array(self.sound.values, self._rate).blocks), RATE, centre=True)

    @functools.cached_property
    def sound(self) -> "parselmouth.Sound":
        return self._to_sound(self.samples, RATE)

    def _to_sound(self, values: np.ndarray, rate: float) -> "parselmouth.Sound":
        import parselmouth

        return parselmouth.Sound(values, rate, self.start)

    def _mix(self, blocks: Iterator[np.ndarray]) -> np.ndarray:
        signal, self.channel_power = _one_signal(blocks, self._rate)
        return signal

    def _inspect(self, stream: Stream, channel: int) -> Iterator[np.ndarray]:
        broken = 0
        for block in stream.blocks:
            if channel:
                block = block[channel - 1 : channel]
            peak = np.maximum(block.max(), -block.min())
            if not np.isfinite(peak):
                broken += int(np.count_nonzero(~np.isfinite(block)))
                block = np.nan_to_num(block, posinf=0, neginf=0)
            elif peak >= 0.999:
                size = np.abs(block)
                self._clipped += int(np.count_nonzero((size >= 0.999) & (size <= 1))) // len(block)
            self._count += block.shape[1]
            yield block
        if not self._count:
            raise InputError("The sound has no samples.")
        if broken:
            self.notes.append(f"{broken} samples were not numbers, and were taken as 0.")

    def _keep_turns(self, values: np.ndarray, rate: float, *, centre: bool) -> np.ndarray:
        reached = 0
        for turn in self.turns:
            first = round((turn.start - self.start) * rate)
            last = values.shape[-1] if turn.end == self.end else round((turn.end - self.start) * rate)
            _silence(values[..., reached:first])
            if centre and last > first:
                _centre(values[first:last])
            reached = last
        _silence(values[..., reached:])
        return values


def per_recording(contour: Callable[Concatenate[Audio, P], T]) -> Callable[Concatenate[Audio, P], T]:
    """Decorate a function of a recording, so that it is computed once for each set of (hashable) arguments."""

    @functools.wraps(contour)
    def cached(audio: Audio, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (contour, args, tuple(kwargs.items()))
        if key not in audio._contours:
            audio._contours[key] = contour(audio, *args, **kwargs)
        return audio._contours[key]

    return cached


def _silence(values: np.ndarray) -> None:
    for part in parts(values.shape[-1], BLOCK):
        values[..., part].fill(0)


def _centre(samples: np.ndarray) -> None:
    mean = sum(samples[part].sum(dtype=float) for part in parts(len(samples), BLOCK)) / len(samples)
    for part in parts(len(samples), BLOCK):
        samples[part] -= mean


def _one_signal(blocks: Iterator[np.ndarray], rate: float) -> tuple[np.ndarray, np.ndarray | None]:
    """Resample to `RATE` and average the channels, first turning over those that would cancel the strongest one.

    Also gives each channel's own power, which tells who is nearer to which microphone.
    """
    channels = collected(_resampled(blocks, rate))
    if not len(channels):
        return np.zeros(1, np.float32), None
    if channels.shape[1] == 1:
        return channels.reshape(-1), None
    products, sums = np.zeros(()), np.zeros(())
    for part in parts(len(channels), BLOCK):
        rows = channels[part].T.astype(float, order="C")
        products, sums = products + rows @ rows.T, sums + rows.sum(axis=1)
    covariance = products - np.multiply.outer(sums, sums) / len(channels)
    with_strongest = covariance[covariance.diagonal().argmax()]
    weights = (np.where(with_strongest < 0, -1, 1) / len(covariance)).astype(np.float32)

    def mixed(part: slice) -> np.ndarray:
        return functools.reduce(np.add, map(np.multiply, weights, channels[part].T))

    stepped = len(channels) // CHANNEL_STEP * CHANNEL_STEP
    return by_part(mixed, len(channels), BLOCK), by_part(lambda part: _step_power(channels[part]), stepped, BLOCK)


def _step_power(block: np.ndarray) -> np.ndarray:
    steps = np.ascontiguousarray(block.T).reshape(block.shape[1], len(block) // CHANNEL_STEP, CHANNEL_STEP)
    return steps.var(axis=2).T


def _resampled(blocks: Iterator[np.ndarray], rate: float) -> Iterator[np.ndarray]:
    """Blocks of samples x channels at `RATE`."""
    import soxr

    resampler = None
    for block in blocks:
        block = np.ascontiguousarray(block.T, np.float32)
        if rate != RATE:
            resampler = resampler or soxr.ResampleStream(rate, RATE, block.shape[1])
            block = resampler.resample_chunk(block)
        yield block
    if resampler:
        yield resampler.resample_chunk(block[:0], last=True)
