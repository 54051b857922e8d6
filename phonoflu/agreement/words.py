"""Tiers that are scored in words: the words themselves, those taken back, and those that end a clause."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from rapidfuzz.distance import Levenshtein

from phonoflu.agreement.matching import Matched, Pairs, match_near
from phonoflu.annotation.spans import containing, union
from phonoflu.annotation.tiers import Interval
from phonoflu.text.fillers import is_filler
from phonoflu.text.spoken import bare, single_words

_FILLER = "uh"


def _words_of(events: Iterable[Interval]) -> list[Interval]:
    """In order of time, and "ice-cream" as two."""
    unjoined = (event._replace(label=re.sub(r"(?<=\w)-(?=\w)", " ", event.label)) for event in events)
    return sorted(word for word in single_words(unjoined) if bare(word.label))


def match_words(reference: Sequence[Interval], found: Sequence[Interval], language: str = "en") -> Matched:
    """The alignment with the fewest substitutions, deletions and insertions. It does not look at the times."""
    sides = _words_of(reference), _words_of(found)
    codes: dict[str, int] = {}
    said, written = ([codes.setdefault(_spelling(word, language), len(codes)) for word in side] for side in sides)
    paired: dict[str, Pairs] = {"equal": [], "replace": [], "delete": [], "insert": []}
    # With a hint it searches a band that widens only as far as the errors need.
    for run in Levenshtein.opcodes(said, written, score_hint=1):
        paired[run.tag] += zip(range(run.src_start, run.src_end), range(run.dest_start, run.dest_end), strict=False)
    whole = [{event[:2] for event in side} for side in (reference, found)]
    timed = [(i, j) for i, j in paired["equal"] if sides[0][i][:2] in whole[0] and sides[1][j][:2] in whole[1]]
    return Matched(*sides, paired["equal"], "the same word", timed, paired["replace"])


def match_repairs(reference: Sequence[Interval], found: Sequence[Interval], spoken: Sequence[Interval]) -> Matched:
    """A word is taken back if its middle lies in a repair."""
    taken, others = (
        [word for word in spoken if containing(spans, word.middle)] for spans in map(union, (reference, found))
    )
    return Matched(taken, others, _equal(taken, others), "the same word")


def match_clause_ends(
    reference: Sequence[Interval], found: Sequence[Interval], spoken: Sequence[Interval], tolerance: float
) -> Matched:
    """Two ends match if they follow the same word. Without words, they must be close in time."""
    middles = [word.middle for word in spoken]

    def end_of(clause: Interval) -> Interval:
        count = bisect_right(middles, clause.end)
        last = spoken[count - 1] if count else clause
        return Interval(last.end, last.end, last.label)

    ends, others = (sorted(set(map(end_of, clauses))) for clauses in (reference, found))
    if spoken:
        return Matched(ends, others, _equal(ends, others), "after the same word")
    return Matched(ends, others, match_near(ends, others, tolerance), f"within {tolerance * 1000:g} ms")


def _spelling(word: Interval, language: str) -> str:
    """All fillers are one word."""
    return _FILLER if is_filler(word.label, language) else bare(word.label)


def without_fillers(words: Iterable[Interval], language: str) -> list[Interval]:
    return [word for word in single_words(words) if bare(word.label) and not is_filler(word.label, language)]


def _equal(reference: Sequence[Interval], found: Sequence[Interval]) -> Pairs:
    places = {event: j for j, event in enumerate(found)}
    return [(i, places[event]) for i, event in enumerate(reference) if event in places]
