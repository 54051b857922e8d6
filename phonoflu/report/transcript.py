"""The words as running text, with the pauses, fillers, repairs and clause ends that the measures count."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from phonoflu.annotation.spans import containing
from phonoflu.annotation.tiers import Interval, IntervalTier, Tier
from phonoflu.report.voices import Voices
from phonoflu.study.analysed import Pause
from phonoflu.text.fillers import is_filler
from phonoflu.text.repairs import kind_of


class Token(NamedTuple):
    """`marks` are the page's CSS classes, with spaces between."""

    start: float
    end: float
    text: str
    marks: str


def running_text(
    tiers: Mapping[str, Tier], pauses: Sequence[Pause], voices: Voices, language: str
) -> list[tuple[int | None, list[Token]]]:
    """Each turn's voice and tokens, from the tiers in effect and the measured voice's silent pauses."""
    events = {role: tier.labelled for role, tier in tiers.items() if isinstance(tier, IntervalTier)}
    if not events.get("words"):
        return []
    tokens = list(_words(events, voices, language))
    tokens += [Token(*each.span[:2], f"{each.length:.2f}", f"pause {each.location}".strip()) for each in pauses]
    tokens.sort(key=_middle)
    turns: list[tuple[int | None, list[Token]]] = []
    # A pause is its voice's, even with a backchannel in it, and what lies in no turn stays with the last.
    for voice, run in groupby(tokens, lambda token: None if "pause" in token.marks else voices.at(_middle(token))):
        if not turns or voice not in (None, turns[-1][0]):
            turns.append((voice, []))
        turns[-1][1].extend(token._replace(start=round(token.start, 3), end=round(token.end, 3)) for token in run)
    return turns


def _words(events: Mapping[str, Sequence[Interval]], voices: Voices, language: str) -> Iterator[Token]:
    def around(role: str, word: Interval) -> Interval | None:
        """A backchannel is no part of the clause or repair that it falls into."""
        span = containing(events.get(role, ()), word.middle)
        first = containing(events["words"], span.start) if span else None
        return span if not first or voices.at(first.middle) == voices.at(word.middle) else None

    last_words = {around("clauses", word): word for word in events["words"]}
    clause_ends = {word for clause, word in last_words.items() if clause}
    for word in events["words"]:
        repair = around("repairs", word)
        marks = [
            "filler"
            * bool(is_filler(word.label, language) or containing(events.get("filled_pauses", ()), word.middle)),
            kind_of(repair.label) if repair else "",
            "clause_end" * (word in clause_ends),
        ]
        yield Token(*word, " ".join(filter(None, marks)))


def _middle(token: Token) -> float:
    return (token.start + token.end) / 2
