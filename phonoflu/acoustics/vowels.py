"""The pitch and the formants of single stretches of a recording, such as its filled pauses."""

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.engines import NEUTRAL_PITCH, formant_ceiling_for, sound_formants
from phonoflu.acoustics.tracks import NAN, quantile
from phonoflu.annotation.tiers import Interval, IntervalTier

COLUMNS = ("f0_hz", "f1_hz", "f2_hz", "f3_hz")
PITCH_RANGE = (60.0, 600.0)
CONTEXT = 0.05
"""Seconds on either side of a stretch, so that Praat's windows reach its edges."""


def vowel_acoustics(audio: Audio, tier: IntervalTier) -> dict[str, np.ndarray]:
    """For each labelled interval, the median F0 and, over its middle half, the median F1, F2 and F3.

    The formant ceiling follows the speaker's pitch, by the rule of de Jong, Pacilly & Heeren (2021).
    """
    import parselmouth

    spans, sounds, f0 = tier.labelled, [], []
    for start, end, _ in spans:
        part = audio.samples[(places := audio.places(start - CONTEXT, end + CONTEXT))]
        part = np.pad(part, (0, max(0, round(2 * CONTEXT * RATE) - len(part))))
        sounds.append(parselmouth.Sound(part, RATE, audio.start + places.start / RATE))
        pitch = sounds[-1].to_pitch_ac(0.01, PITCH_RANGE[0], pitch_ceiling=PITCH_RANGE[1])
        hertz, times = pitch.selected_array["frequency"], pitch.xs()
        voiced = hertz[(hertz > 0) & (start <= times) & (times <= end)]
        f0.append(float(np.median(voiced)) if len(voiced) else NAN)
    usual = np.nanmedian(f0) if np.isfinite(f0).any() else NEUTRAL_PITCH
    ceiling = formant_ceiling_for(usual)
    formants = [
        [quantile(track.defined(*middle[:2]), 0.5) for track in sound_formants(sound, ceiling, 4, spans=[middle])]
        for middle, sound in zip(map(_middle, spans), sounds, strict=True)
    ]
    return dict(zip(COLUMNS, [np.array(f0), *np.reshape(formants, (-1, 3)).T], strict=True))


def _middle(span: Interval) -> Interval:
    return Interval(span.start + span.duration / 4, span.end - span.duration / 4)
