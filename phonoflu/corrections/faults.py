"""Checking a person's or another program's tier before a measure uses it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from phonoflu.annotation.mending import SLIVER
from phonoflu.annotation.spans import common, containing, union, within, without
from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier, Tier
from phonoflu.text.counting import count_words
from phonoflu.text.wording import places, starts

LONGEST_WORD = 3.0
MIN_BLANK = 0.3
"""Less speech than this without a label is a loose boundary."""
NUCLEUS_REACH = 1.0
"""Speech is never further than this from a nucleus."""
FALSIFYING_SHARE = 0.05
"""A count is given up when this share of the words, or of the speech, is in doubt."""
SAME_LENGTH_S, SAME_LENGTH_SHARE = 1.0, 0.1
_COUNTED_ONLY = ("words", "nuclei", "syllables", "events", "turns", "noises")  # no measure adds up their lengths


class Finding(NamedTuple):
    message: str
    falsifies: bool = False


def check_items(role: str, given: Tier, used: Tier) -> Iterator[Finding]:
    """Intervals that are out of shape. `used` has those of the `given` tier that count in this role."""
    if not isinstance(given, IntervalTier):
        return
    counted = (
        union(Interval(a - SLIVER, b + SLIVER) for a, b, _ in used.labelled) if isinstance(used, IntervalTier) else []
    )
    times = defaultdict(list)
    for time, kind in given.faults:
        times[kind].append(time)
    for kind, found in times.items():
        what = "intervals beyond its stated number" if kind == "uncounted" else f"{kind} intervals"
        matters = role not in _COUNTED_ONLY and kind != "uncounted" and any(containing(counted, time) for time in found)
        yield Finding(f"The tier '{given.name}' has {what} at {places(found)}.", matters)
    if role == "filled_pauses" and isinstance(used, IntervalTier) and (long := _too_long(used.labelled)):
        yield Finding(f"The tier '{given.name}' has a filled pause of many seconds at {starts(long)}.", True)


def check_length(tier: Tier, sound: Interval) -> Iterator[Finding]:
    """A TextGrid of another length may be that of another recording, or of a longer version of this one."""
    span, slack = Interval(*tier.domain or sound[:2]), max(SAME_LENGTH_S, SAME_LENGTH_SHARE * sound.duration)
    if abs(span.end - sound.end) > slack:
        ends = tier.times if isinstance(tier, PointTier) else [item.end for item in tier.labelled]
        message = f"The tier '{tier.name}' ends at {span.end:.2f} s, but the sound at {sound.end:.2f} s."
        yield Finding(f"{message} Is it the right TextGrid?", max(ends, default=0) > sound.end + slack)


def check_against_speech(
    role: str, tier: Tier, spoken: Mapping[str, Tier], turns: Sequence[Interval]
) -> Iterator[Finding]:
    """Words in silence, and speech without words, clauses or nuclei, in the `turns` that are measured."""
    phrases, fillers, nuclei = (spoken.get(stage) for stage in ("phrases", "filled_pauses", "nuclei"))
    if not isinstance(phrases, IntervalTier):
        return
    speech = common(union(phrases.labelled), turns)
    enough = FALSIFYING_SHARE * sum(phrase.duration for phrase in speech)
    if isinstance(tier, PointTier):
        covered = union(Interval(time - NUCLEUS_REACH, time + NUCLEUS_REACH) for time in tier.times)
    elif role in ("words", "clauses"):  # transcripts often leave the fillers out
        excused = (fillers, spoken.get("repairs") if role == "clauses" else None)
        covered = union(tier.labelled, *(each.labelled for each in excused if isinstance(each, IntervalTier)))
    else:  # a tier that is blank over most speech says nothing there only if it has ended
        covered = [Interval(*tier.domain)] if tier.domain else list(speech)
    blanks = [part for part in without(speech, covered) if part.lasts(MIN_BLANK)]
    if isinstance(nuclei, PointTier) and role != "nuclei":
        voiced = {containing(blanks, time) for time in nuclei.times}
        blanks = [blank for blank in blanks if blank in voiced]
    if blanks:
        message = f"The tier '{tier.name}' is blank over speech at {starts(blanks)}."
        yield Finding(message, sum(blank.duration for blank in blanks) > enough)
    if role == "words" and isinstance(tier, IntervalTier):
        words = [word for word in tier.labelled if count_words(word.label) and containing(turns, word.middle)]
        if silent := [word for word in words if word.lasts(2 * SLIVER) and not within(speech, word)]:
            message = f"The tier '{tier.name}' has a word inside a silent pause at {starts(silent)}."
            yield Finding(message, len(silent) > FALSIFYING_SHARE * len(words))
        if long := _too_long(words):
            message = f"The tier '{tier.name}' has a word of many seconds at {starts(long)}."
            yield Finding(message, sum(part.duration - 1 for part in common(speech, long) if part.lasts(1)) > enough)


def _too_long(words: Sequence[Interval]) -> list[Interval]:
    return [word for word in words if word.duration > LONGEST_WORD * max(count_words(word.label), 1)]
