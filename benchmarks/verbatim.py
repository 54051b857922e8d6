"""What `--words` makes of spliced repetitions, broken-off words and false starts, and of words that a text omits.

Each recording goes through `phonoflu.analyze`, without a transcript and with the tidy one.
Name parts to run only those: python -m benchmarks.verbatim untouched repetitions broken_off false_starts omitted
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.io import wavfile

import phonoflu
from benchmarks.alignment import listen
from benchmarks.alignment_material import Joined, learners, timit
from benchmarks.common import print_markdown, run_parts
from benchmarks.recognition import FILLER, plain
from benchmarks.verbatim_material import BROKEN_OFF, FALSE_START, REPETITION, Splice, spliced
from phonoflu.acoustics.audio import RATE
from phonoflu.agreement.matching import match_overlap
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.support.files import temporary_folder

TIDIED = "tidy transcript"
SOURCES = "no transcript", TIDIED
LEARNERS, SHORT_S = 8, 0.15


class Result(NamedTuple):
    """The `words` are without fillers."""

    words: list[Interval]
    repairs: list[Interval]

    def on(self, span: Interval) -> list[str]:
        """The words that lie mostly in the span, or hold most of it."""
        return [word.label for word in self.words if word.overlap(span) > min(word.duration, span.duration) / 2]


@cache
def speakers() -> dict[str, list[Joined]]:
    """Those whom nothing was chosen with. The learners' words have the aligner's times, and are what it found."""

    def is_tested(row: Mapping[str, str]) -> bool:
        return row["split"] == "test" and int(row["age"]) >= 18 and float(row["accuracy"]) >= 6

    return {"natives": list(timit())[1::2], "learners": list(map(timed, learners(is_tested, LEARNERS)))}


def timed(recording: Joined) -> Joined:
    found = iter(listen(recording).align(word.label for word in words_of(recording)))
    sentences = [[next(found) for _ in sentence] for sentence in recording.sentences]
    return recording._replace(sentences=[[word.span for word in words if word] for words in sentences])


def words_of(recording: Joined) -> list[Interval]:
    return [word for sentence in recording.sentences for word in sentence]


def analyse(recording: Joined, source: str) -> Result:
    with temporary_folder() as folder:
        wavfile.write(folder / "a.wav", RATE, recording.samples.astype(np.float32))
        if source == TIDIED:
            (folder / "a.txt").write_text(" ".join(word.label for word in words_of(recording)))
        phonoflu.analyze(folder / "a.wav", folder / "out", words=True, settings={"turns.speakers": 1}, jobs=0)
        words, repairs = map(read_textgrid(folder / "out/a.TextGrid").find, ("words", "repairs"))
    assert isinstance(words, IntervalTier)
    assert isinstance(repairs, IntervalTier)
    return Result([word for word in words.labelled if plain(word.label) != [FILLER]], repairs.labelled)


def trials(group: str, kind: str, source: str) -> Iterator[tuple[list[Splice], Result]]:
    """The natives are gone through twice for repetitions, since they are half as many."""
    rng = np.random.default_rng(1)
    for recording in speakers()[group] * (2 if (group, kind) == ("natives", REPETITION) else 1):
        changed, splices = spliced(recording, kind, rng)
        yield splices, analyse(changed, source)


def found_repairs(splices: Sequence[Splice], result: Result) -> dict[Splice, str]:
    """The label of the repair that overlaps each splice, if there is one. No repair counts twice."""
    return {splices[i]: result.repairs[j].label for i, j in match_overlap([s.span for s in splices], result.repairs)}


def scores(count: Counter[str]) -> list[str]:
    f1 = 2 * count["found"] / (count["true"] + count["repairs"])
    return [f"{count['found']} of {count['true']}", str(count["repairs"] - count["found"]), f"{f1:.2f}"]


def is_same(found: Iterable[str], text: str) -> bool:
    return plain(" ".join(found)) == plain(text)


def untouched() -> None:
    rows = []
    for group, source in product(speakers(), SOURCES):
        count = Counter[str]()
        for recording in speakers()[group]:
            result, text = analyse(recording, source), Counter(word.label for word in words_of(recording))
            written = Counter(word.label for word in result.words)
            count.update(words=text.total(), repairs=len(result.repairs), added=(written - text).total())
            count.update(broken=sum(word.label.endswith("-") for word in result.words))
        added = count["added"] if source == TIDIED else ""
        rows.append([f"{group}, {source}", count["words"], count["repairs"], count["broken"], added])
    print_markdown(["Untouched sentences", "Words", "Repairs", "Broken-off words", "Words put in"], rows)


def repetitions() -> None:
    rows, kinds = [], [f"{size}, {pause}" for size in ("one word", "several") for pause in ("at once", "after a pause")]
    for group, source in product(speakers(), SOURCES):
        count = Counter[str]()
        for splices, result in trials(group, REPETITION, source):
            found = found_repairs(splices, result)
            count.update(true=len(splices), repairs=len(result.repairs), found=len(found))
            count.update(named=list(found.values()).count("repetition"))
            for splice in splices:
                kind = kinds[2 * (" " in splice.span.label) + (splice.pause > 0)]
                count.update({kind: 1, f"found {kind}": splice in found})
        by_kind = (f"{count[f'found {kind}']} of {count[kind]}" for kind in kinds)
        rows.append([f"{group}, {source}", *scores(count), count["named"], *by_kind])
    print_markdown(["Repetitions", "Found", "False", "F1", "Labelled repetition", *kinds], rows)


def broken_off() -> None:
    """A broken-off word is kept if it has an interval before the whole word's."""
    rows = []
    for group, source in product(speakers(), SOURCES):
        count = Counter[str]()
        for splices, result in trials(group, BROKEN_OFF, source):
            count.update(true=len(splices), repairs=len(result.repairs), found=len(found_repairs(splices, result)))
            for span, _ in splices:
                own = [word.label for word in result.words if span.overlap(word) > 0.6 * word.duration]
                count.update(kept=bool(own), marked=any(word.endswith("-") for word in own))
        rows.append([f"{group}, {source}", count["kept"], count["marked"], *scores(count)])
    print_markdown(["Broken-off words", "Kept", "With a hyphen", "On repairs", "False", "F1"], rows)


def false_starts() -> None:
    """The words come from another sentence, so that they need not read like a repair. Only the words are scored."""
    rows = []
    for group in speakers():
        pairs = [(span, result) for splices, result in trials(group, FALSE_START, TIDIED) for span, _ in splices]
        kept = sum(any(span.overlap(word) > 0.6 * word.duration for word in result.words) for span, result in pairs)
        rows.append([group, len(pairs), kept, sum(is_same(result.on(span), span.label) for span, result in pairs)])
    print_markdown(["False starts that the text lacks", "Spliced", "Put in", "With the right words"], rows)


def omitted() -> None:
    """Every sixth word is left out of the transcript."""
    rows = []
    for group, recordings in speakers().items():
        counts = {True: Counter[str](), False: Counter[str]()}
        for number, recording in enumerate(recordings):
            gone = words_of(recording)[number % 6 :: 6]
            text = [[word for word in words_of(recording) if word not in gone]]
            result = analyse(recording._replace(sentences=text), TIDIED)
            for word in gone:
                is_right = any(is_same([found], word.label) for found in result.on(word))
                counts[word.lasts(SHORT_S)].update(all=1, right=is_right)
        for is_long, count in counts.items():
            rows.append([f"{group}, {'longer' if is_long else f'under {SHORT_S} s'}", count["all"], count["right"]])
    print_markdown(["Words that the text lacks", "Left out", "Put in rightly"], rows)


if __name__ == "__main__":
    run_parts(untouched, repetitions, broken_off, false_starts, omitted)
