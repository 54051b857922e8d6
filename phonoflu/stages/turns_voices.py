"""The `turns` tier: who speaks when. An interval runs from one voice's first sound to its last before another's."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.bands import frame_span
from phonoflu.acoustics.voiceprints import Prints, Scraps, speech_scraps
from phonoflu.annotation.tiers import Candidate, Interval, IntervalTier
from phonoflu.stages.phrases_adaptive import find_phrases
from phonoflu.stages.ranges import Range
from phonoflu.stages.turns_assigning import assign_scraps
from phonoflu.stages.turns_counting import MAX_VOICES, SAME_AS_THIRD, count_voices, cut_pieces, likeness
from phonoflu.stages.turns_roles import describe_voices, is_soft, match_samples, sample_prints

MIN_GAP = 0.08
"""Shorter silences are closures within a word."""


def find_turns(
    audio: Audio,
    noises: IntervalTier | None = None,
    *,
    speakers: Literal["auto"] | Annotated[int, Range(1, MAX_VOICES)] = "auto",
    interviewer: list[str] = [],  # noqa: B006 (a setting's default, which is never changed)
    model: str = "speakers",
) -> IntervalTier:
    """Label the voices S1, S2, ... by their amount of speech, but with far softer voices and interviewers last.

    speakers: the number of voices, or auto to find it; 1 takes all speech as one voice.
    interviewer: audio files, in each of which an interviewer speaks alone.
    model: the network's name or file.
    """
    speech = find_phrases(audio, noises, min_pause=MIN_GAP).labelled
    if not speech:
        return IntervalTier("turns")
    if speakers == 1:
        return IntervalTier("turns", [Interval(speech[0].start, speech[-1].end, "S1")])
    scraps = speech_scraps(audio, speech, model)
    voices = count_voices(scraps.evidence().pooled(cut_pieces(scraps)), None if speakers == "auto" else speakers)
    owners = assign_scraps(scraps, voices)
    if interviewer and speakers == "auto":
        owners = _with_interviewers(scraps, owners, sample_prints(interviewer, model))
    turns = [span._replace(label=str(owners[first])) for first, span in _runs(audio, scraps, owners)]
    described = describe_voices(
        audio, IntervalTier("turns", turns), IntervalTier("phrases", speech), interviewer=interviewer, model=model
    )
    seconds = np.bincount(owners, scraps.prints.seconds)
    ranks = {
        own: (voice.is_interviewer, is_soft(voice, described), -seconds[int(own)]) for own, voice in described.items()
    }
    names = {own: f"S{number}" for number, own in enumerate(sorted(ranks, key=ranks.__getitem__), 1)}
    named = [turn._replace(label=names[turn.label]) for turn in turns]
    return IntervalTier("turns", named, candidates=_confidence(audio, scraps, owners))


def _with_interviewers(scraps: Scraps, owners: np.ndarray, samples: Prints) -> np.ndarray:
    """A sample finds an interviewer who says too little to be counted otherwise."""
    for number in range(len(samples.seconds)):
        sample, voices = samples.rows(np.array([number])), scraps.prints.pooled(owners)
        if len(voices.seconds) == MAX_VOICES or match_samples(voices, sample).any():
            continue
        sample = sample._replace(balance=voices.balance.sum(axis=0, keepdims=True))
        tried = assign_scraps(scraps, Prints(*map(np.concatenate, zip(voices, sample, strict=True))))
        if tried.max() > owners.max():
            found = scraps.prints.pooled(tried)
            if match_samples(found, sample)[-1, 0] and likeness(found, found)[-1, :-1].max() < SAME_AS_THIRD:
                owners = tried
    return owners


def _runs(audio: Audio, scraps: Scraps, numbers: np.ndarray) -> Iterator[tuple[int, Interval]]:
    """For each run of scraps with one number, its first scrap and its span."""
    firsts = np.flatnonzero(np.diff(numbers, prepend=-1))
    ends = scraps.frames[np.append(firsts[1:], len(numbers)) - 1, 1]
    for first, start, end in zip(firsts.tolist(), scraps.frames[firsts, 0].tolist(), ends.tolist(), strict=True):
        yield first, frame_span(audio, start, end)


def _confidence(audio: Audio, scraps: Scraps, owners: np.ndarray) -> Sequence[Candidate]:
    """For each piece, how much more similar it is to its own voice than to the next; nothing for a single voice."""
    if not owners.any():
        return ()
    pieces = cut_pieces(scraps) + np.cumsum(np.diff(owners, prepend=0) != 0)
    similarity = scraps.prints.pooled(pieces).similarity(scraps.prints.pooled(owners))
    return [
        Candidate(span.start, span.end, float(row[owners[first]] - np.delete(row, owners[first]).max()))
        for (first, span), row in zip(_runs(audio, scraps, pieces), similarity, strict=True)
    ]
