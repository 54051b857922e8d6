"""What the recogniser gets to hear: the speech of one voice at a time, with its pauses shortened, in windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.spans import common, within, without
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.encoder import FRAME
from phonoflu.networks.encoder_input import speech_gain

LONGEST = 27.0  # seconds in a window; Whisper leaves out words near the end of its 30
MARGIN = 0.12  # seconds heard on both sides of a phrase, for its weak edges
PAUSE = 0.5  # seconds that are left of a longer one
LEAD = 2  # frames by which Whisper's attention runs ahead of the sound
_FADE = np.linspace(0, 1, RATE // 100, dtype=np.float32)
_QUIET = RATE // 10  # samples that are weighed to find where to cut a phrase


class Frames(NamedTuple):
    """For each frame of speech: the number of the window's frame that Whisper attends to for it, its start and end in
    the recording, the number of its piece, and whether that is a filler. Phrases fall into pieces at the fillers.
    """

    numbers: np.ndarray
    edges: np.ndarray
    pieces: np.ndarray
    filled: np.ndarray


@dataclass(frozen=True)
class Window:
    """Phrases in order of time, of which the first is heard after `MARGIN` seconds; and the recording's fillers."""

    audio: Audio
    phrases: Sequence[Interval]
    fillers: Sequence[Interval]

    @cached_property
    def places(self) -> list[Interval]:
        """Where each phrase lies in the window."""
        return _places(self.phrases)

    @property
    def duration(self) -> float:
        return self.places[-1].end + MARGIN

    def samples(self) -> np.ndarray:
        samples = np.zeros(round(self.duration * RATE) + 1, np.float32)
        for phrase, place in zip(self.phrases, self.places, strict=True):
            around = self.audio.places(phrase.start - MARGIN, phrase.end + MARGIN)
            first, last = around.start, around.stop
            at = max(first + round((self.audio.start + place.start - phrase.start) * RATE), 0)
            piece = samples[at : at + last - first]
            fade = np.minimum(np.arange(len(piece)), np.arange(len(piece))[::-1]).clip(0, len(_FADE) - 1)
            piece += _FADE[fade] * (self.audio.samples[first : first + len(piece)] - piece)
        return np.clip(samples * np.float32(speech_gain([samples])), -1, 1)

    @cached_property
    def frames(self) -> Frames:
        fillers = common(self.fillers, self.phrases)
        pieces = sorted(
            [*((piece, False) for piece in without(self.phrases, fillers)), *((piece, True) for piece in fillers)]
        )
        cuts = [np.linspace(start, end, max(round((end - start) / FRAME), 1) + 1) for (start, end, _), _ in pieces]
        counts = [len(each) - 1 for each in cuts]
        edges = np.concatenate([np.column_stack([each[:-1], each[1:]]) for each in cuts])
        here, there = (np.ravel([each[:2] for each in spans]) for spans in (self.places, self.phrases))
        numbers = np.maximum(np.interp(edges.mean(axis=1), there, here) / FRAME - LEAD, 0).astype(int)
        return Frames(
            numbers, edges, np.repeat(np.arange(len(cuts)), counts), np.repeat([filled for _, filled in pieces], counts)
        )

    def around(self, phrase: Interval) -> np.ndarray:
        """The numbers of the frames that hold one of the phrases and its margins."""
        start, end, _ = self.places[self.phrases.index(phrase)]
        return np.arange(round((start - MARGIN) / FRAME), round((end + MARGIN) / FRAME))


def windows(
    audio: Audio, speech: Sequence[Interval], fillers: Sequence[Interval], longest: float = LONGEST
) -> Iterator[Window]:
    """All of `speech` but for digital silence."""
    phrases: list[Interval] = []
    for phrase in within(speech, Interval(audio.start, audio.end)):
        sound = audio.samples[audio.places(phrase.start, phrase.end)]
        if len(sound) and np.ptp(sound):
            phrases += _short_enough(audio, phrase, longest - 2 * MARGIN)
    return (Window(audio, batch, fillers) for batch in batches(phrases, longest))


def batches(speech: Sequence[Interval], longest: float = LONGEST) -> Iterator[list[Interval]]:
    """The phrases that are heard together, voice by voice. A batch ends at the longest pause of its last third."""
    voices: dict[str, list[Interval]] = {}
    for phrase in speech:
        voices.setdefault(phrase.label, []).append(phrase)
    for phrases in voices.values():
        places, first = _places(phrases), 0
        while first < len(phrases):
            room, last = places[first].start + longest - 2 * MARGIN, first + 1
            while last < len(phrases) and places[last].end <= room:
                last += 1
            if last < len(phrases):
                late = [at for at in range(first + 1, last) if places[at - 1].end > room - longest / 3]
                last = max([last, *late[::-1]], key=lambda at: phrases[at].start - phrases[at - 1].end)
            yield phrases[first:last]
            first = last


def _places(phrases: Sequence[Interval]) -> list[Interval]:
    steps = (left.duration + min(right.start - left.end, PAUSE) for left, right in pairwise(phrases))
    return [
        Interval(start, start + phrase.duration)
        for start, phrase in zip(accumulate(steps, initial=MARGIN), phrases, strict=True)
    ]


def _short_enough(audio: Audio, phrase: Interval, longest: float) -> Iterator[Interval]:
    """A phrase that no window can hold is cut where it is softest."""
    while phrase.duration > longest:
        later = audio.places(phrase.start + longest / 2, phrase.start + longest)
        energy = np.cumsum(np.square(audio.samples[later], dtype=float))
        cut = audio.start + (later.start + int(np.argmin(energy[_QUIET:] - energy[:-_QUIET])) + _QUIET / 2) / RATE
        yield phrase._replace(end=cut)
        phrase = phrase._replace(start=cut)
    yield phrase
