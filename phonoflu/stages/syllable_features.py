"""The pitch and formant features of each syllable, after de Jong, Pacilly & Heeren (2021).

Pitch is in semitones above 100 Hz, and formants are in Bark. The keys are the columns of the scripts' table.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.engines import (
    NEUTRAL_PITCH,
    PITCH_WINDOW,
    formant_ceiling_for,
    pitch,
    sound_formants,
    sound_pitch,
)
from phonoflu.acoustics.tracks import NAN, Track, quantile
from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier
from phonoflu.stages.nuclei_intensity import PITCH_CEILING
from phonoflu.stages.syllables import delimit

if TYPE_CHECKING:
    from parselmouth import Sound

FEATURES = ("dur", *(f"{kind}F{number}" for kind in ("", "d", "dq", "sd") for number in range(4)))
COLUMNS = ("ts", *(name + z for name in FEATURES for z in ("", "z")))
CHAIN_OVERLAP = 0.01


def syllable_features(
    audio: Audio, phrases: IntervalTier, nuclei: PointTier, syllables: IntervalTier, *, with_df0: bool = True
) -> dict[str, np.ndarray]:
    """An array for each of `COLUMNS`, with a value for each labelled syllable.

    `dF0` costs a pitch analysis of its own and is in no score; without `with_df0` it is undefined.
    """
    spans = _analysis_spans(audio, phrases, nuclei, syllables)
    if not spans:
        return {name: np.zeros(0) for name in COLUMNS}
    chain = chain_syllables(audio.sound, spans)
    median_hertz = _median(sound_pitch(chain, PITCH_CEILING))
    if math.isnan(median_hertz):
        median_hertz = NEUTRAL_PITCH
    pitch_ceiling, formant_ceiling = 2.5 * median_hertz, formant_ceiling_for(median_hertz)

    f0 = _semitones(pitch(audio, pitch_ceiling))
    usual_f0 = _median(_semitones(sound_pitch(chain, pitch_ceiling))) if with_df0 else NAN
    measured = [[_pitch_features(f0, span, usual_f0) for span in spans]]
    chain_formants = sound_formants(chain, formant_ceiling, 4)
    del chain  # resampling the whole recording needs all the memory that there is
    for track, chain_track in zip(
        sound_formants(audio.sound, formant_ceiling, 4, None, spans), chain_formants, strict=True
    ):
        bark, usual = _bark(track), _median(_bark(chain_track))
        measured.append([_formant_features(bark, span, usual) for span in spans])

    table = {"ts": np.array([span.start for span in spans]), "dur": np.array([span.duration for span in spans])}
    for number, rows in enumerate(measured):
        table |= {f"{kind}F{number}": row for kind, row in zip(("", "d", "dq", "sd"), np.array(rows).T, strict=True)}
    table |= {f"{name}z": _standardised(table[name], fill=name.endswith("F0")) for name in FEATURES}
    return {name: table[name] for name in COLUMNS}


def _analysis_spans(audio: Audio, phrases: IntervalTier, nuclei: PointTier, syllables: IntervalTier) -> list[Interval]:
    """The syllables without the gap that they are drawn with. An edge that someone has moved stays where it is."""
    found = delimit(audio, phrases, nuclei)
    starts = {syllable.drawn.start: syllable.analysed.start for syllable in found}
    ends = {syllable.drawn.end: syllable.analysed.end for syllable in found}
    return [Interval(starts.get(start, start), ends.get(end, end)) for start, end, _ in syllables.labelled]


def chain_syllables(sound: "Sound", spans: Sequence[Interval]) -> "Sound":
    """The spans joined by Praat itself: the last digit of the chain's pitch moves the formant frames."""
    import parselmouth

    inside = (Interval(max(span.start, sound.xmin), min(span.end, sound.xmax)) for span in spans)
    pieces = [sound.extract_part(span.start, span.end) for span in inside if span.duration > CHAIN_OVERLAP + sound.dx]
    chain = parselmouth.Sound.concatenate(pieces, CHAIN_OVERLAP) if pieces else sound
    if chain.duration < PITCH_WINDOW:  # too short for a pitch analysis
        return parselmouth.Sound.concatenate([chain] * math.ceil(2 * PITCH_WINDOW / chain.duration))
    return chain


def _semitones(track: Track) -> Track:
    return Track(12 * np.log2(track.values / 100), track.x1, track.dx)


def _bark(track: Track) -> Track:
    return Track(7 * np.arcsinh(track.values / 650), track.x1, track.dx)


def _median(track: Track) -> float:
    return quantile(track.defined(), 0.5)


def _range(ordered: Sequence[float]) -> float:
    return quantile(ordered, 0.95) - quantile(ordered, 0.05)


def _pitch_features(track: Track, span: Interval, usual: float) -> tuple[float, float, float, float]:
    ordered = track.defined(span.start, span.end)
    median = quantile(ordered, 0.5)
    squares, weight = track.weighted_sum(span.start, span.end, centre=track.mean(span.start, span.end))
    return median, usual - median, _range(ordered), math.sqrt(max(squares, 0) / (weight - 1)) if weight >= 2 else NAN


def _formant_features(track: Track, span: Interval, usual: float) -> tuple[float, float, float, float]:
    ordered, mean = track.defined(span.start, span.end), track.mean(span.start, span.end)
    deviation = math.sqrt(sum((value - mean) ** 2 for value in ordered) / (len(ordered) - 1)) if ordered[1:] else NAN
    # The scripts take the nearest frames here, and count an undefined one as no distance.
    first = max(track.nearest(span.start), 0)
    last = max(track.nearest(span.end), first)
    distance = sum(abs(value - usual) for value in track.values[first : last + 1].tolist() if value == value)
    return quantile(ordered, 0.5), distance / (last - first + 1), _range(ordered), deviation


def _standardised(values: np.ndarray, *, fill: bool) -> np.ndarray:
    """z-scores. With `fill`, an undefined value takes the mean; otherwise it makes them all undefined."""
    missing = np.isnan(values)
    if len(values) < 2 or missing.all():
        return np.full(len(values), NAN)
    if fill:
        values = np.where(missing, values[~missing].mean(), values)
    return (values - values.mean()) / (values.std(ddof=1) or 1.0)
