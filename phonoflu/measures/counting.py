"""Counting what the tiers show in one turn. A recording that is not divided into turns is one turn."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from phonoflu.annotation.spans import bridged, common, containing, gaps, within
from phonoflu.annotation.tiers import TOLERANCE, Interval, IntervalTier, PointTier, Tier, fold
from phonoflu.measures.spread import Spread, Tally
from phonoflu.text.counting import count_words

FONTAN_PAUSE = 0.25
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
    """The events of a recording's tiers, by stage or role, ready to be counted turn by turn."""

    intervals: Mapping[str, Sequence[Interval]] = field(default_factory=dict)
    nuclei: Sequence[float] | None = None

    @classmethod
    def of(cls, tiers: Mapping[str, Tier]) -> "Events":
        intervals = {role: events_of(role, tier) for role, tier in tiers.items() if isinstance(tier, IntervalTier)}
        nuclei = tiers.get("nuclei")
        return cls(intervals, sorted(nuclei.times) if isinstance(nuclei, PointTier) else None)


def events_of(role: str, tier: IntervalTier) -> Sequence[Interval]:
    if role == "segments":  # splitting a segment in Praat leaves one half without a label
        return tier.items
    if role == "pseudo_syllables":
        return [interval for interval in tier.labelled if fold(interval.label) != "break"]
    return sorted(tier.labelled, key=_middle) if role == "words" else tier.labelled  # an aligner's may overlap


def tally_turn(events: Events, turn: Interval, rules: Rules) -> dict[str, Spread]:
    found = {role: within(intervals, turn) for role, intervals in events.intervals.items()}
    tally = {"duration": _lengths([turn])}
    if "phrases" in found:
        tally |= _tally_pauses(found, turn, rules)
        if "clauses" in found:
            tally |= _tally_clause_pauses(gaps(bridged(found["phrases"], rules.min_pause)), events.intervals["clauses"])
    if "filled_pauses" in found:
        tally["fillers"] = _lengths(_centred_in(events.intervals["filled_pauses"], turn))
        runs = bridged(found.get("phrases", ()), rules.min_pause)
        tally["voiced_fillers"] = _lengths(common(runs, found["filled_pauses"]))
    if events.nuclei is not None:
        times = events.nuclei[bisect_left(events.nuclei, turn.start) : bisect_left(events.nuclei, turn.end)]
        tally["syllables"] = Spread(len(times))
        if "filled_pauses" in found:
            tally["pruned"] = Spread(sum(not containing(found["filled_pauses"], time) for time in times))
    if "words" in found:
        tally["words"] = Spread(sum(count_words(word.label) for word in _centred_in(events.intervals["words"], turn)))
    if "pseudo_syllables" in found:
        tally |= _tally_segments(found, turn, rules)
    return tally


def at_threshold(tally: Tally, threshold: float) -> Tally:
    """The tally as it is with another minimum pause."""
    suffix = f"@{threshold:g}"
    return {**tally, **{name.removesuffix(suffix): value for name, value in tally.items() if name.endswith(suffix)}}


def _tally_pauses(found: Mapping[str, list[Interval]], turn: Interval, rules: Rules) -> dict[str, Spread]:
    phrases = found["phrases"]
    tally = {"time": _lengths(_counted_time(phrases, turn, rules))}
    for suffix, threshold in {"": rules.min_pause, **{f"@{each:g}": each for each in rules.thresholds}}.items():
        split = _without(phrases, found.get("short_pauses", [])) if threshold < rules.min_pause else phrases
        runs = bridged(split, threshold)
        tally |= {f"runs{suffix}": _lengths(runs), f"pauses{suffix}": _lengths(gaps(runs))}
    return tally


def _tally_clause_pauses(pauses: Sequence[Interval], clauses: Sequence[Interval]) -> dict[str, Spread]:
    def is_inside(pause: Interval) -> bool:
        clause = containing(clauses, pause.start - CLAUSE_MARGIN)
        return clause is not None and pause.end + CLAUSE_MARGIN < clause.end

    return {
        "mid_clause": _lengths(pause for pause in pauses if is_inside(pause)),
        "end_clause": _lengths(pause for pause in pauses if not is_inside(pause)),
    }


def _tally_segments(found: Mapping[str, list[Interval]], turn: Interval, rules: Rules) -> dict[str, Spread]:
    units = found["pseudo_syllables"]
    spans, silences = _counted_time(units, turn, rules), gaps(units)
    tally = {
        "units": _lengths(units),
        "unit_time": _lengths(spans),
        "fontan_pauses": _lengths(gap for gap in silences if gap.lasts(FONTAN_PAUSE)),
        "breaks": _lengths(gap for gap in silences if gap.lasts(rules.min_break)),
    }
    if "segments" in found:
        tally["segments"] = _lengths(segment for span in spans for segment in within(found["segments"], span))
    return tally


def _counted_time(speech: Sequence[Interval], turn: Interval, rules: Rules) -> list[Interval]:
    if not rules.trim:
        return [turn]
    return [Interval(speech[0].start, speech[-1].end)] if speech else []


def _without(phrases: Sequence[Interval], pauses: Sequence[Interval]) -> list[Interval]:
    parts = []
    for phrase in phrases:
        inner = (pause for pause in within(pauses, phrase) if phrase.start < pause.start and pause.end < phrase.end)
        parts += gaps([Interval(phrase.start, phrase.start), *inner, Interval(phrase.end, phrase.end)])
    return parts


def _centred_in(intervals: Sequence[Interval], turn: Interval) -> list[Interval]:
    """An event that crosses from one turn into the next counts once, in the turn that has its middle."""
    first, last = (bisect_left(intervals, edge - TOLERANCE, key=_middle) for edge in (turn.start, turn.end))
    return [Interval(max(start, turn.start), min(end, turn.end), label) for start, end, label in intervals[first:last]]


def _middle(interval: Interval) -> float:
    return (interval.start + interval.end) / 2


def _lengths(intervals: Iterable[Interval]) -> Spread:
    return Spread.of(interval.duration for interval in intervals)
