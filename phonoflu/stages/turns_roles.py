"""What sets a voice apart from the one to measure: it is far softer, or it is an interviewer's."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.bands import frames_of, recording_power
from phonoflu.acoustics.voiceprints import Prints, speech_scraps, unit
from phonoflu.annotation.spans import within
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.networks.model_file import locate_model
from phonoflu.stages.phrases_adaptive import find_phrases
from phonoflu.stages.turns_counting import doubt
from phonoflu.support.errors import InputError
from phonoflu.support.files import file_stamp

SOFTER_DB = 15
"""A voice this far below another was not the one that the microphone was set up for."""
LOUD_SHARE = 0.15
"""A voice's level is the one that this share of its speech exceeds: that of its vowels."""
MATCH, BEST_MATCH, LEAD = 0.85, 0.6, 0.15
"""A sample is of the voice that is most like it, from `MATCH` on. Another room or microphone lowers the likeness, so
for the sample that fits best, `BEST_MATCH` is enough with a `LEAD` over the other voices.
"""
MIN_SAMPLE = 1.0


class Voice(NamedTuple):
    """`level_db` is for comparing the voices of one recording, and is -inf for a voice without speech."""

    level_db: float
    is_interviewer: bool


def describe_voices(
    audio: Audio,
    turns: IntervalTier,
    phrases: IntervalTier,
    *,
    interviewer: Sequence[str] = (),
    model: str = "speakers",
) -> dict[str, Voice]:
    """A `Voice` for each label on any `turns` tier, without its outer spaces, from the phrases within its turns."""
    spoken, labels = phrases.labelled, [turn.label.strip() for turn in turns.labelled]
    speech = [
        part._replace(label=label)
        for turn, label in zip(turns.labelled, labels, strict=True)
        for part in within(spoken, turn)
    ]
    interviewers = _interviewers_in(audio, speech, interviewer, model) if interviewer else set()
    levels = voice_levels(audio, speech)
    return {label: Voice(levels.get(label, -np.inf), label in interviewers) for label in labels}


def is_soft(voice: Voice, voices: Mapping[str, Voice] | Mapping[int, Voice]) -> bool:
    return voice.level_db <= max(other.level_db for other in voices.values()) - SOFTER_DB


def voice_levels(audio: Audio, speech: Sequence[Interval]) -> dict[str, float]:
    """The level in dB of each label's speech."""
    power = recording_power(audio)
    parts: dict[str, list[np.ndarray]] = {}
    for span in speech:
        parts.setdefault(span.label, []).append(power[frames_of(audio, span)])
    frames = {label: np.concatenate(own) for label, own in parts.items()}
    loud = {label: np.quantile(own, 1 - LOUD_SHARE) for label, own in frames.items() if len(own)}
    return {label: float(10 * np.log10(value)) for label, value in loud.items() if value}


def _interviewers_in(audio: Audio, speech: Sequence[Interval], files: Sequence[str], model: str) -> set[str]:
    samples, scraps = sample_prints(files, model), speech_scraps(audio, speech, model)
    if not len(scraps.frames):
        return set()
    starts = [frames_of(audio, span).start for span in speech]
    spans = np.searchsorted(starts, scraps.frames[:, 0], "right") - 1
    labels, owners = np.unique(np.array([span.label for span in speech])[spans], return_inverse=True)
    return set(labels[match_samples(scraps.evidence().pooled(owners), samples).any(axis=1)].tolist())


def match_samples(voices: Prints, samples: Prints) -> np.ndarray:
    """Voices x samples: whether the sample is of that voice. It is of one at most, and maybe of none."""
    # Half the doubt of a count, where groups were chosen for being different.
    alike = unit(voices.voice) @ unit(samples.voice).T + np.add.outer(doubt(voices), doubt(samples)).clip(max=0.5) / 2
    best, *others = np.sort(alike, axis=0)[::-1]
    leads = (best == best.max()) & (best - others[0] >= LEAD) if others else False
    return (alike == best) & ((best >= MATCH) | (leads & (best >= BEST_MATCH)))


def sample_prints(files: Sequence[str], model: str) -> Prints:
    """A row for each file in which an interviewer speaks alone. A worker reads a file again only if it has changed."""
    network = locate_model(model)
    rows = [
        _sample_print(path, network, path.is_file() and file_stamp(path), file_stamp(network))
        for path in map(Path, files)
    ]
    return Prints(*map(np.concatenate, zip(*rows, strict=True)))


@lru_cache(maxsize=64)
def _sample_print(path: Path, network: Path, *_stamps: object) -> Prints:
    audio = Audio.from_file(path)
    speech = find_phrases(audio).labelled
    if sum(phrase.duration for phrase in speech) < MIN_SAMPLE:
        raise InputError(f"The interviewer's sample {path} has under a second of speech. Give 10 s or more.")
    prints = speech_scraps(audio, speech, str(network)).evidence()
    whole = prints.pooled(np.zeros(len(prints.seconds), int))
    return whole._replace(balance=whole.seconds[:, None])
