"""The learners' interviews, and a split by speaker that keeps the treebank's held-out speakers out of training."""

import csv
import gzip
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from phonoflu.corpus.manifests import read_manifest
from phonoflu.text.spoken import bare

TESTED = 3


class Word(NamedTuple):
    """`stretch` numbers the stretch that the word is taken back in, and is 0 for a word that stands.

    `clause` numbers its clause in the utterance. Where that is uncertain, it rises by the probability of a new one.
    """

    text: str
    pos: str = ""
    is_filler: bool = False
    stretch: int = 0
    clause: float = 0


Utterance = list[Word]
Interview = list[Utterance]


def starts_of(utterance: Utterance) -> list[float]:
    """For each word, the probability that it starts a clause. That holds even if words were lost or put in."""
    begun = accumulate((word.clause for word in utterance), max, initial=0.0)
    return [min(after - before, 1.0) for before, after in pairwise(begun)]


def corpus_file(manifests: Path, name: str) -> Path:
    return read_manifest(manifests / "text/learner_text.toml").table.with_name(name)


def split_of(interview: int) -> str:
    """For the treebank. No number of an interview ends in 0, so those that end in `TESTED` are their "test"."""
    return {0: "test", 5: "dev"}.get(interview % 10, "train")


def read_interviews(manifests: Path, split: str) -> list[Interview]:
    with gzip.open(corpus_file(manifests, "repairs.tsv.gz"), "rt", encoding="utf-8") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    interviews, stretches = [], 0
    for number, spoken in groupby(rows, itemgetter(0)):
        if ("test" if int(number) % 10 == TESTED else split_of(int(number))) == split:
            interview: Interview = []
            for _, utterance in groupby(spoken, itemgetter(2)):
                interview.append([])
                for *_, text, pos, tag in utterance:
                    stretches += tag in ("B-RM", "S-RM")
                    interview[-1] += [Word(text, pos, tag == "filler", stretches * tag.endswith("RM"))] * bool(
                        bare(text)
                    )
            interviews.append(interview)
    return interviews
