"""What the recogniser gets to hear: the speech of one voice at a time, with its pauses shortened, in windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.spans import within
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.encoder import FRAME
from phonoflu.networks.encoder_input import speech_gain

LONGEST = 27.0  # seconds in a window; Whisper leaves out words near the end of its 30
MARGIN = 0.12  # seconds heard on both sides of a phrase, for its weak edges
PAUSE = 0.5  # seconds that are left of a longer one
_FADE = np.linspace(0, 1, RATE // 100, dtype=np.float32)
_QUIET = RATE // 10  # samples that are weighed to find where to cut a phrase


@dataclass(frozen=True)
class Window:
    """Phrases in order of time. The first is heard after `MARGIN` seconds."""

    audio: Audio
    phrases: Sequence[Interval]

    @cached_property
    def places(self) -> list[Interval]:
        """Where each phrase lies in the window."""
        return _places(self.phrases)

    def samples(self) -> np.ndarray:
        samples = np.zeros(round((self.places[-1].end + MARGIN) * RATE) + 1, np.float32)
        for phrase, place in zip(self.phrases, self.places, strict=True):
            first, last = _span(self.audio, phrase.start - MARGIN, phrase.end + MARGIN)
            at = max(first + round((self.audio.start + place.start - phrase.start) * RATE), 0)
            piece = samples[at : at + last - first]
            fade = np.minimum(np.arange(len(piece)), np.arange(len(piece))[::-1]).clip(0, len(_FADE) - 1)
            piece += _FADE[fade] * (self.audio.samples[first : first + len(piece)] - piece)
        return np.clip(samples * np.float32(speech_gain([samples])), -1, 1)

    def frames(self, pieces: Sequence[Interval]) -> tuple[np.ndarray, np.ndarray]:
        """The window's frames that hold these pieces of its phrases, and the time of each in the recording."""
        edges = (np.linspace(start, end, max(round((end - start) / FRAME), 1) + 1) for start, end, _ in pieces)
        times = np.concatenate([(each[:-1] + each[1:]) / 2 for each in edges])
        inside = np.interp(
            times,
            [each for phrase in self.phrases for each in phrase[:2]],
            [each for place in self.places for each in place[:2]],
        )
        return (inside / FRAME).astype(int), times


def windows(audio: Audio, speech: Sequence[Interval], longest: float = LONGEST) -> Iterator[Window]:
    """All of `speech`, voice by voice. A window ends at the longest pause of its last third."""
    voices: dict[str, list[Interval]] = {}
    for phrase in within(speech, Interval(audio.start, audio.end)):
        voices.setdefault(phrase.label, []).extend(_short_enough(audio, phrase, longest - 2 * MARGIN))
    for phrases in voices.values():
        places, first = _places(phrases), 0
        while first < len(phrases):
            room, last = places[first].start + longest - 2 * MARGIN, first + 1
            while last < len(phrases) and places[last].end <= room:
                last += 1
            if last < len(phrases):
                late = [at for at in range(first + 1, last) if places[at - 1].end > room - longest / 3]
                last = max([last, *late[::-1]], key=lambda at: phrases[at].start - phrases[at - 1].end)
            yield Window(audio, phrases[first:last])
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
        first, last = _span(audio, phrase.start + longest / 2, phrase.start + longest)
        energy = np.cumsum(np.square(audio.samples[first:last], dtype=float))
        cut = audio.start + (first + int(np.argmin(energy[_QUIET:] - energy[:-_QUIET])) + _QUIET / 2) / RATE
        yield phrase._replace(end=cut)
        phrase = phrase._replace(start=cut)
    yield phrase


def _span(audio: Audio, start: float, end: float) -> tuple[int, int]:
    return max(round((start - audio.start) * RATE), 0), min(round((end - audio.start) * RATE), len(audio.samples))
