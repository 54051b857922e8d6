"""The baseline for speed: the engine calls that the 2021 scripts make, which are about 90% of their CPU time."""

import time
from pathlib import Path

import parselmouth

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.engines import NEUTRAL_PITCH, formant_ceiling_for, sound_pitch
from phonoflu.acoustics.tracks import quantile
from phonoflu.annotation.tiers import IntervalTier
from phonoflu.pipeline.graph import analyze_audio
from phonoflu.pipeline.settings import resolve
from phonoflu.stages.syllable_features import chain_syllables


def baseline_seconds(path: Path) -> float:
    """The CPU time of two intensity, four pitch and two formant analyses. Reading and all else is not counted."""
    audio = Audio.from_file(path, as_recorded=True)
    syllables = analyze_audio(audio, resolve("dejong2021"), ["syllables"])[0]["syllables"]
    assert isinstance(syllables, IntervalTier)
    sound, chain = parselmouth.Sound(str(path)), chain_syllables(audio.sound, syllables.labelled)

    start = time.process_time()
    sound.to_intensity(50)
    sound.to_intensity(100)
    sound_pitch(sound, 450)
    median = quantile(sound_pitch(chain, 450).defined() or [NEUTRAL_PITCH], 0.5)
    for each in (chain, sound):
        sound_pitch(each, 2.5 * median)
        each.to_formant_burg(None, 4, formant_ceiling_for(median), 0.025, 50)
    return time.process_time() - start
