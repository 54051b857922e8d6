"""Words taken back and repair rates, on the speakers of `learner_text` that the model was not trained on."""

import random
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, groupby

from benchmarks.common import MANIFESTS, print_markdown
from phonoflu.text.repairs import find_repairs, one_by_one
from phonoflu.text.spoken import bare, lexical
from recipes.learner_text.corpus import Interview, Utterance, read_interviews
from recipes.learner_text.mishearing import Errors, Mishearing

Finder = Callable[[list[str]], list[tuple[int, int, str]]]
MISHEARD = {
    "No fillers": Errors(0, 1),
    "10% of the words wrong, 30% of the fillers lost": Errors(0.1, 0.3),
    "20% of the words wrong, 30% of the fillers lost": Errors(0.2, 0.3),
}


def tally(turns: Iterable[Utterance], find: Finder) -> Counter[str]:
    """The corpus's fillers are not scored, since it never marks one as taken back."""
    counts = Counter[str]()
    for words in turns:
        repairs = find([word.text for word in words])
        found = [words[at] for start, stop, _ in repairs for at in range(start, stop) if not words[at].is_filler]
        marked = [word.stretch for word in words if word.stretch]
        counts.update(found=len(found), marked=len(marked), right=sum(bool(word.stretch) for word in found))
        counts.update(found_stretches=len(repairs), marked_stretches=len(list(groupby(marked))))
        counts.update(found_repairs=len(repairs), marked_repairs=_repairs_in(words))
        counts.update(words=sum(not word.is_filler for word in words))
    return counts


def _repairs_in(words: Utterance) -> int:
    """The annotators often mark "I I" in "I I I went" as one stretch. Here it is two, as on the tier."""
    said = [words[at] for at in lexical(word.text for word in words)]
    forms = [bare(word.text) for word in said]
    runs = (list(run) for stretch, run in groupby(range(len(said)), lambda at: said[at].stretch) if stretch)
    return sum(len(one_by_one(forms, run[0], run[-1] + 1)) for run in runs)


def scores(speakers: Sequence[Counter[str]]) -> list[float]:
    """Precision, recall and F1 of words; the rates' correlation, in three units; the counts' ratio."""
    total = sum(speakers, Counter[str]())

    def correlation(unit: str) -> float:
        found, marked = [[each[side + unit] / each["words"] for each in speakers] for side in ("found", "marked")]
        return statistics.correlation(found, marked)

    return [
        total["right"] / total["found"],
        total["right"] / total["marked"],
        2 * total["right"] / (total["found"] + total["marked"]),
        *map(correlation, ("_repairs", "_stretches", "")),
        total["found_repairs"] / total["marked_repairs"],
    ]


def whole(interviews: Iterable[Interview], find: Finder = find_repairs) -> list[Counter[str]]:
    return [tally([list(chain(*interview))], find) for interview in interviews]


def main() -> None:
    interviews, rng = read_interviews(MANIFESTS, "test"), random.Random(0)
    mishear = Mishearing(interviews)
    rows = {
        "Each interview as one list": whole(interviews),
        "Each utterance by itself": [tally(interview, find_repairs) for interview in interviews],
        "Exact repetitions only": whole(interviews, partial(find_repairs, language="other")),
    }
    for name, errors in MISHEARD.items():
        rows[name] = whole([list(mishear(each, errors, rng)) for each in interview] for interview in interviews)
    total = sum(next(iter(rows.values())), Counter[str]())
    print(f"{len(interviews)} speakers, {total['words']} words, {total['marked_stretches']} stretches taken back\n")
    print_markdown(
        ["Input", "Precision", "Recall", "F1", "r, repairs", "r, stretches", "r, words", "Repairs found / marked"],
        ([name, *(f"{score:.3f}" for score in scores(speakers))] for name, speakers in rows.items()),
    )


if __name__ == "__main__":
    main()
