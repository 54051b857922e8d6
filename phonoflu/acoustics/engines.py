"""Praat's intensity, pitch and formant engines, with their results as tracks.

The functions of an `Audio` work through the one signal in blocks, with frames on a fixed grid. A recording that is
kept as recorded goes to Praat whole, as it does in the 2021 scripts.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phonoflu.acoustics.audio import RATE, Audio, per_recording
from phonoflu.acoustics.tracks import Track
from phonoflu.annotation.spans import within
from phonoflu.annotation.tiers import Interval
from phonoflu.support.blocks import collected, padded, parts
from phonoflu.support.cores import in_processes

if TYPE_CHECKING:
    from parselmouth import Sound

PITCH_FLOOR = 30.0
PITCH_WINDOW = 3 / PITCH_FLOOR
FORMANT_WINDOW = 0.05
"""The length of Praat's Gaussian window: twice the 25 ms that it is asked for."""
FORMANT_STEP = 0.01
NEUTRAL_PITCH = 150.0
"""Stands in for a speaker's pitch, in Hz, when there is no voiced frame."""
BLOCK_FRAMES = 4000


def formant_ceiling_for(pitch: float) -> float:
    """The 2021 scripts' ceiling for four formants, from the speaker's median pitch in Hz."""
    return 4000 + 4 * (pitch - 100)


def sound_intensity(sound: "Sound", floor: float) -> Track:
    """In dB, with frames every 0.8 / `floor` seconds."""
    contour = sound.to_intensity(floor, None, subtract_mean=True)
    return Track(contour.values[0].copy(), contour.x1, contour.dx)


def sound_pitch(sound: "Sound", ceiling: float) -> Track:
    """In Hz, by autocorrelation, with the settings of the 2021 scripts."""
    contour = sound.to_pitch_ac(
        time_step=0.02,
        pitch_floor=PITCH_FLOOR,
        max_number_of_candidates=4,
        very_accurate=False,
        silence_threshold=0.03,
        voicing_threshold=0.25,
        octave_cost=0.01,
        octave_jump_cost=0.35,
        voiced_unvoiced_cost=0.25,
        pitch_ceiling=ceiling,
    )
    hertz = contour.selected_array["frequency"]
    return Track(np.where((hertz > 0) & (hertz < contour.ceiling), hertz, np.nan), contour.x1, contour.dx)


def sound_formants(
    sound: "Sound", ceiling: float, count: int, step: float | None = None, spans: Iterable[Interval] | None = None
) -> list[Track]:
    """F1, F2 and F3 in Hz, by Burg's method. To save time, they hold only up to one frame beyond `spans`."""
    from parselmouth.praat import call

    if sound.n_channels > 1:  # the engine does this itself, but only after resampling each channel
        sound = sound.convert_to_mono()
    if spans is not None:
        resample = abs(2 * ceiling / sound.sampling_frequency - 1) >= 1e-12  # the engine's own test
        sound = sound.resample(2 * ceiling, 50) if resample else sound.copy()
        _silence_outside(sound, spans, margin=FORMANT_WINDOW / 2 + 1.2 * (step or FORMANT_WINDOW / 8))
    contour = sound.to_formant_burg(step, count, ceiling, FORMANT_WINDOW / 2, 50)
    rows = (call(contour, "To Matrix", number).values[0] for number in (1, 2, 3))
    return [Track(np.where(row > 0, row, np.nan), contour.x1, contour.dx) for row in rows]


def _silence_outside(sound: "Sound", spans: Iterable[Interval], margin: float) -> None:
    """Praat skips a frame of zeros, and a frame's result depends on its own window alone."""
    wanted = np.zeros(sound.n_samples, bool)
    for span in spans:
        first, last = (max(0, round((t - sound.x1) / sound.dx)) for t in (span.start - margin, span.end + margin))
        wanted[first : last + 1] = True
    sound.values[0, ~wanted] = 0


@per_recording
def intensity(audio: Audio, floor: float) -> Track:
    if audio.as_recorded:
        return sound_intensity(audio.sound, floor)
    blocks = _blocks(audio, RATE, step := 0.8 / floor, 6.4 / floor)
    return Track(collected(in_processes(partial(_block_intensity, floor), blocks)), audio.start, step)


@per_recording
def pitch(audio: Audio, ceiling: float) -> Track:
    """Always of the whole sound, since the voicing decisions depend on all of it."""
    return sound_pitch(audio.sound, ceiling)


def formants(audio: Audio, spans: Sequence[Interval], ceiling: float = 5500.0, count: int = 5) -> list[Track]:
    """F1, F2 and F3 of the one signal within `spans`, every 10 ms."""
    rate = 100 * round(2 * ceiling / 100)  # a whole number of samples to the step
    blocks = ((block, within(spans, block.span)) for block in _blocks(audio, rate, FORMANT_STEP, FORMANT_WINDOW))
    hertz = collected(in_processes(partial(_block_formants, count), blocks))
    return [Track(hertz[:, number], audio.start, FORMANT_STEP) for number in range(3)]


class _Block(NamedTuple):
    """The `samples` of a `span`, with `spare` seconds on either side, for so many `frames` at a `rate`."""

    samples: np.ndarray
    span: Interval
    spare: float
    rate: int
    frames: int

    def values(self) -> np.ndarray:
        import soxr

        if self.rate == RATE:
            return self.samples
        resampled = soxr.resample(self.samples, RATE, self.rate)
        return resampled[round(self.spare * self.rate) :][: round(self.span.duration * self.rate)]

    def sound(self, values: np.ndarray) -> "Sound":
        import parselmouth

        return parselmouth.Sound(values, self.rate, self.span.start)


def _blocks(audio: Audio, rate: int, step: float, window: float) -> Iterator[_Block]:
    """Praat centres its frames in a sound, so each block is cut to the length that puts them on the grid."""
    spare = 0 if rate == RATE else 0.02  # for the resampler to settle
    for frames in parts(int(audio.duration / step) + 1, BLOCK_FRAMES):
        start = frames.start * step - window / 2 - step / 4
        # The odd sample spares Praat a tie between two samples.
        length = (frames.stop - frames.start - 0.5) * step + window + 1 / RATE
        lead = round((start - spare) * RATE)
        samples = padded(audio.samples, lead, lead + round((length + 2 * spare) * RATE))
        yield _Block(
            samples,
            Interval(audio.start + start, audio.start + start + length),
            spare,
            rate,
            frames.stop - frames.start,
        )


def _block_intensity(floor: float, block: _Block) -> np.ndarray:
    return sound_intensity(block.sound(block.values()), floor).values


def _block_formants(count: int, task: tuple[_Block, list[Interval]]) -> np.ndarray:
    """The windows of the wanted frames are laid end to end, so that Praat spends nothing on the others."""
    (block, spans), hop = task, round(FORMANT_STEP * task[0].rate)
    values, hertz = block.values(), np.full((block.frames, 3), np.nan)
    size = len(values) - (block.frames - 1) * hop
    if size % 2:  # a frame's middle is on a sample, and Praat's choice of window would depend on where the frame lies
        tracks = sound_formants(block.sound(values), block.rate / 2, count, FORMANT_STEP, spans)
        return np.column_stack([track.values for track in tracks])
    grid = Track(hertz, block.span.start + FORMANT_WINDOW / 2 + FORMANT_STEP / 4, FORMANT_STEP)
    near = (grid.frames(span.start - FORMANT_STEP / 2, span.end + FORMANT_STEP / 2) for span in spans)
    if wanted := sorted({frame for frames in near for frame in frames}):
        sound = block.sound(sliding_window_view(values, size)[::hop][wanted].ravel())
        tracks = sound_formants(sound, block.rate / 2, count, size / block.rate)
        hertz[wanted] = np.column_stack([track.values for track in tracks])
    return hertz
