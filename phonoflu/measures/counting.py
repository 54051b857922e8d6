"""Counting what the tiers show in one turn. A recording that is not divided into turns is one turn."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from phonoflu.annotation.spans import bridged, common, containing, gaps, union, within, without
from phonoflu.annotation.tiers import TOLERANCE, Interval, IntervalTier, PointTier, Tier, fold
from phonoflu.measures.spread import Spread, Tally
from phonoflu.text.counting import count_words
from phonoflu.text.labels import plain_label

FONTAN_PAUSE = 0.25
_WORDS = ("words", "spoken_words")  # a user's tier, for n_words; and the stage's
_middle = attrgetter("middle")
CLAUSE_MARGIN = 0.05
"""A pause this close to a clause's edge is at that edge, since a boundary placed by hand is not exact."""


@dataclass(frozen=True)
class Rules:
    """With `trim`, time is counted from first to last speech. `thresholds` are further minimum pauses."""

    min_pause: float
    min_break: float
    trim: bool
    thresholds: Sequence[float] = ()


@dataclass(frozen=True)
class Events:
    """The events of a recording's tiers, by stage or role, ready to be counted turn by turn.

    `laughs` are the laughs and coughs outside the phrases, which are neither speech nor pause.
    """

    intervals: Mapping[str, Sequence[Interval]] = field(default_factory=dict)
    nuclei: Sequence[float] | None = None
    laughs: Sequence[Interval] = ()

    @classmethod
    def of(cls, tiers: Mapping[str, Tier]) -> "Events":
        intervals = {role: events_of(role, tier) for role, tier in tiers.items() if isinstance(tier, IntervalTier)}
        nuclei = tiers.get("nuclei")
        sounds = (
            noise for noise in intervals.get("noises", ()) if plain_label(noise.label).startswith(("laugh", "cough"))
        )
        laughs = without(union(sounds), intervals.get("phrases", ()))
        return cls(intervals, sorted(nuclei.times) if isinstance(nuclei, PointTier) else None, laughs)

    def runs(self, phrases: Sequence[Interval], min_pause: float) -> list[Interval]:
        """The phrases, joined over each gap that is too short for a pause and has no laugh in it."""
        return without(bridged(phrases, min_pause), [gap for gap in gaps(phrases) if within(self.laughs, gap)])

    def pauses(self, speech: Sequence[Interval], shortest: float) -> dict[Interval, float]:
        """The gaps between stretches of speech that are silent for long enough, each with that length."""
        lengths = {gap: self.length(gap) for gap in gaps(speech)}
        return {gap: length for gap, length in lengths.items() if length >= shortest - TOLERANCE}

    def length(self, span: Interval) -> float:
        return span.duration - sum(laugh.duration for laugh in within(self.laughs, span))


def events_of(role: str, tier: IntervalTier) -> Sequence[Interval]:
    if role == "segments":  # splitting a segment in Praat leaves one half without a label
        return tier.items
    if role == "pseudo_syllables":
        return [interval for interval in tier.labelled if fold(interval.label) != "break"]
    return sorted(tier.labelled, key=_middle) if role in _WORDS else tier.labelled  # an aligner's may overlap


def tally_turn(events: Events, turn: Interval, rules: Rules) -> dict[str, Spread]:
    found = {role: within(intervals, turn) for role, intervals in events.intervals.items()}
    tally = {"duration": _lengths([turn])}
    if "phrases" in found:
        tally |= _tally_pauses(events, found, turn, rules)
        if "clauses" in found:
            tally |= _tally_clause_pauses(events.pauses(found["phrases"], rules.min_pause), events.intervals["clauses"])
    if "filled_pauses" in found:
        tally["fillers"] = _lengths(_centred_in(events.intervals["filled_pauses"], turn))
        runs = events.runs(found.get("phrases", ()), rules.min_pause)
        tally["voiced_fillers"] = _lengths(common(runs, found["filled_pauses"]))
    if events.nuclei is not None:
        times = events.nuclei[bisect_left(events.nuclei, turn.start) : bisect_left(events.nuclei, turn.end)]
        tally["syllables"] = Spread(len(times))
        if "filled_pauses" in found:
            tally["pruned"] = Spread(sum(not containing(found["filled_pauses"], time) for time in times))
    for role in (role for role in _WORDS if role in found):
        tally[role] = Spread(sum(count_words(word.label) for word in _centred_in(events.intervals[role], turn)))
    if "pseudo_syllables" in found:
        tally |= _tally_segments(events, found, turn, rules)
    return tally


def at_threshold(tally: Tally, threshold: float) -> Tally:
    """The tally as it is with another minimum pause."""
    suffix = f"@{threshold:g}"
    return {**tally, **{name.removesuffix(suffix): value for name, value in tally.items() if name.endswith(suffix)}}


def _tally_pauses(
    events: Events, found: Mapping[str, list[Interval]], turn: Interval, rules: Rules
) -> dict[str, Spread]:
    phrases = found["phrases"]
    tally = {"time": Spread.of(map(events.length, _counted_time(phrases, turn, rules)))}
    for suffix, threshold in {"": rules.min_pause, **{f"@{each:g}": each for each in rules.thresholds}}.items():
        split = _without(phrases, found.get("short_pauses", [])) if threshold < rules.min_pause else phrases
        tally[f"runs{suffix}"] = _lengths(events.runs(split, threshold))
        tally[f"pauses{suffix}"] = Spread.of(events.pauses(split, threshold).values())
    return tally


def _tally_clause_pauses(pauses: Mapping[Interval, float], clauses: Sequence[Interval]) -> dict[str, Spread]:
    def is_inside(pause: Interval) -> bool:
        clause = containing(clauses, pause.start - CLAUSE_MARGIN)
        return clause is not None and pause.end + CLAUSE_MARGIN < clause.end

    return {
        "mid_clause": Spread.of(length for pause, length in pauses.items() if is_inside(pause)),
        "end_clause": Spread.of(length for pause, length in pauses.items() if not is_inside(pause)),
    }


def _tally_segments(
    events: Events, found: Mapping[str, list[Interval]], turn: Interval, rules: Rules
) -> dict[str, Spread]:
    units = found["pseudo_syllables"]
    spans = _counted_time(units, turn, rules)
    tally = {
        "units": _lengths(units),
        "unit_time": Spread.of(map(events.length, spans)),
        "fontan_pauses": Spread.of(events.pauses(units, FONTAN_PAUSE).values()),
        "breaks": Spread.of(events.pauses(units, rules.min_break).values()),
    }
    if "segments" in found:
        tally["segments"] = _lengths(
            each for each in common(found["segments"], spans) if not containing(events.laughs, each.middle)
        )
    return tally


def _counted_time(speech: Sequence[Interval], turn: Interval, rules: Rules) -> list[Interval]:
    if not rules.trim:
        return [turn]
    return [Interval(speech[0].start, speech[-1].end)] if speech else []


def _without(phrases: Sequence[Interval], pauses: Sequence[Interval]) -> list[Interval]:
    inner = ((phrase, pause) for phrase in phrases for pause in within(pauses, phrase))
    return without(phrases, [pause for phrase, pause in inner if phrase.start < pause.start and pause.end < phrase.end])


def _centred_in(intervals: Sequence[Interval], turn: Interval) -> list[Interval]:
    """An event that crosses from one turn into the next counts once, in the turn that has its middle."""
    first, last = (bisect_left(intervals, edge - TOLERANCE, key=_middle) for edge in (turn.start, turn.end))
    return [Interval(max(start, turn.start), min(end, turn.end), label) for start, end, label in intervals[first:last]]


def _lengths(intervals: Iterable[Interval]) -> Spread:
    return Spread.of(interval.duration for interval in intervals)
