"""The words to train on: those that all judges gave the same label, less the ones of poor quality."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier, fold
from phonoflu.corpus.recordings import Recording
from phonoflu.corpus.tables import find_column
from phonoflu.stages.phrases_adaptive import find_phrases
from phonoflu.support.errors import InputError, UsageError
from phonoflu.training.mistakes.features import LONGEST, SHORTEST, cut_word

SAME_WORD = 0.5
"""Two judges' intervals are one word if they overlap by more than this share of the shorter."""


@dataclass(frozen=True)
class Labels:
    """What the judges' labels mean. The defaults are Wu & Hu's: error, s-word said right, neutral word, rejected."""

    mistake: Sequence[str] = ("e",)
    correct: Sequence[str] = ("s", "n")
    poor: Sequence[str] = ("r",)

    def __post_init__(self) -> None:
        named = Counter(label for kind in (self.mistake, self.correct, self.poor) for label in set(map(fold, kind)))
        if twice := [label for label, count in named.items() if count > 1]:
            raise UsageError(f"The label '{twice[0]}' has two meanings. Set --mistake, --correct and --poor apart.")

    def meaning(self, label: str, place: str) -> str:
        for kind, labels in vars(self).items():
            if fold(label) in map(fold, labels):
                return kind
        known = "; ".join(f"{kind}: {', '.join(labels)}" for kind, labels in vars(self).items())
        raise UsageError(
            f"{place} has the label '{label}', which is not among the known ones ({known}). "
            "Correct it, or name your labels with --mistake, --correct and --poor."
        )


class Word(NamedTuple):
    recording: Recording
    samples: np.ndarray
    label: str
    mistaken: bool


@dataclass
class Collection:
    """`dropped` counts the words left out by reason; `failed` gives the cause for each recording that was unusable."""

    words: list[Word] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    failed: dict[str, str] = field(default_factory=dict)


def collect_words(recordings: Sequence[Recording], judges: Sequence[str], labels: Labels) -> Collection:
    """Each judge is a tier of the recordings' TextGrids, or a column of the table that lists one word per file."""
    found = Collection()
    for recording in recordings:
        try:
            for outcome in _words_of(recording, judges, labels):
                if isinstance(outcome, Word):
                    found.words.append(outcome)
                else:
                    found.dropped[outcome] += 1
        except InputError as error:
            found.failed[recording.id] = str(error)
    return found


def _words_of(recording: Recording, judges: Sequence[str], labels: Labels) -> Iterator[Word | str]:
    """Each word, or the reason for dropping it."""
    judged, audio = _judged(recording, judges), Audio.from_file(recording.audio)
    for span, said in judged:
        place = f"{recording.id}, at {span.start:.2f} s," if span else recording.id
        meanings = {labels.meaning(label, place) for label in said if label}
        if "poor" in meanings:
            yield "poor quality"
        elif not all(said):
            yield "not labelled by every judge"
        elif len(set(map(fold, said))) > 1:
            yield "the judges differ"
        elif (samples := cut_word(audio, span or _spoken(audio))) is None:
            yield f"silent, or not {SHORTEST:g} to {LONGEST:g} s long"
        else:
            yield Word(recording, samples, fold(said[0]), meanings == {"mistake"})


def _judged(recording: Recording, judges: Sequence[str]) -> list[tuple[Interval | None, list[str]]]:
    """Each word's span (None for the whole file), and each judge's label for it."""
    columns = [find_column(recording.columns, judge) for judge in judges]
    if all(columns):
        return [(None, [recording.columns[str(column)] for column in columns])]
    if not recording.textgrid:
        raise InputError(f"It has neither a TextGrid nor a column named '{judges[columns.index(None)]}'.")
    grid, tiers = read_textgrid(recording.textgrid), []
    for judge in judges:
        if not isinstance(tier := grid.find(judge), IntervalTier):
            names = ", ".join(each.name for each in grid.tiers)
            raise InputError(f"Its TextGrid has no interval tier named '{judge}'. It has: {names}.")
        tiers.append(tier.labelled)
    spans: list[Interval] = []
    for marked in tiers:
        spans += [interval for interval in marked if not _label_of(interval, spans)]
    return [(span, [_label_of(span, marked) for marked in tiers]) for span in sorted(spans)]


def _label_of(span: Interval, marked: Sequence[Interval]) -> str:
    best = max(marked, key=span.overlap, default=None)
    return best.label if best and span.overlap(best) > SAME_WORD * min(span.duration, best.duration) else ""


def _spoken(audio: Audio) -> Interval:
    """Where the word lies in a file of its own: the longest phrase, since the others are breaths and noises."""
    return max(find_phrases(audio).labelled, key=lambda phrase: phrase.duration, default=Interval(0, 0))
