"""Whose speech it is: from the tiers `turns` and `phrases` to each voice's turns and events."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

from phonoflu.annotation.spans import by_floor_holder, common, containing, longest, union, within, without
from phonoflu.annotation.tiers import TOLERANCE, Interval, IntervalTier, PointTier, Tier, fold, labelled_intervals
from phonoflu.text.labels import first_spellings

NOBODY = ""
"""The voice of speech that a person has left outside every turn."""
LOOSE_EDGE, LOOSE_BLANK = 0.25, 0.5
"""Less of a phrase than this in another's turn, or in no turn, comes from a loose boundary."""
_EVER = 1e9


@dataclass(frozen=True)
class Conversation:
    """`speech` has the phrases, or their parts, each labelled with its voice."""

    speech: Sequence[Interval]

    @classmethod
    def of(cls, tiers: Mapping[str, Tier], *, by_hand: bool) -> "Conversation":
        """With `by_hand`, a person has checked the turns, and so meant any blank over speech, and any turn over
        silence: a close microphone may not have heard the question.
        """
        turns, phrases = tiers["turns"], tiers.get("phrases", tiers["turns"])
        assert isinstance(turns, IntervalTier)
        assert isinstance(phrases, IntervalTier)
        spelled = first_spellings()
        named = by_floor_holder(turn._replace(label=spelled(turn.label)) for turn in turns.labelled)
        blanks = without([Interval(-_EVER, _EVER, NOBODY)], named) if by_hand else []
        cells = _cells(sorted([*named, *blanks]) or [Interval(0, 0, "S1")])
        speech = [part for phrase in by_floor_holder(phrases.labelled) for part in _by_voice(phrase, cells)]
        return cls(sorted([*speech, *unheard_turns(named, speech, tiers)]) if by_hand else speech)

    @cached_property
    def seconds(self) -> dict[str, float]:
        """Each voice's amount of speech, from the most to the least."""
        total: dict[str, float] = defaultdict(float)
        for part in self.speech:
            total[part.label] += part.duration
        return {voice: total[voice] for voice in sorted(total, key=total.__getitem__, reverse=True) if voice != NOBODY}

    def share(self, voice: str) -> float:
        return self.seconds[voice] / sum(part.duration for part in self.speech)

    @cached_property
    def _owners(self) -> list[Interval]:
        return _cells(self.speech)

    def owner(self, time: float) -> str:
        """The voice that speaks at this time, or nearest to it."""
        cell = containing(self._owners, time)
        return cell.label if cell else NOBODY

    def opener(self, span: Interval) -> str:
        """The voice that begins a stretch of several words, whose middle may fall on a listener's "yes"."""
        return self.owner(min(span.middle, span.start + LOOSE_EDGE))

    def turns(self, voice: str, selected: Sequence[Interval], backchannel: float) -> list[Interval]:
        """The voice's turns within what is `selected`. Others' speech of under `backchannel` seconds ends none."""
        holes = [
            Interval(self._owners[first].start, self._owners[end - 1].end)
            for first, end, is_turn in self._others(voice, backchannel)
            if is_turn or first == 0 or end == len(self.speech)
        ]
        return [turn._replace(label=voice) for turn in without(selected, holes)]

    def latencies(self, voice: str, backchannel: float) -> list[float]:
        """The time from another's turn to each of the voice's own."""
        ends = (end for _, end, is_turn in self._others(voice, backchannel) if is_turn and end < len(self.speech))
        return [self.speech[end].start - self.speech[end - 1].end for end in ends]

    def _others(self, voice: str, backchannel: float) -> Iterator[tuple[int, int, bool]]:
        """Where in `speech` each run of other voices starts and ends, and whether it is a turn."""
        first = 0
        for is_own, group in groupby(self.speech, lambda part: part.label == voice):
            lengths = [part.duration for part in group]
            if not is_own:
                yield first, first + len(lengths), sum(lengths) >= backchannel - TOLERANCE
            first += len(lengths)

    def heard(self, voice: str, turns: Sequence[Interval]) -> list[Interval]:
        """The voice's `turns` without the backchannels in them."""
        return without(turns, [part for part in self.speech if part.label != voice])

    def only(self, voice: str, tiers: Mapping[str, Tier], turns: Sequence[Interval]) -> dict[str, Tier]:
        """The tiers with only this voice's events. An event is the voice's that speaks nearest to its middle."""
        if all(part.label == voice for part in self.speech):
            return dict(tiers)
        heard, own = self.heard(voice, turns), [part for part in self.speech if part.label == voice]

        def cut(role: str, tier: Tier) -> Tier:
            if isinstance(tier, PointTier):
                return replace(tier, items=[point for point in tier.items if self.owner(point.time) == voice])
            if role in ("noises", "clauses", "short_pauses"):  # they count only in the gaps of the voice's own speech
                return tier
            if role == "phrases":
                return replace(tier, items=common(tier.labelled, own), domain=None)
            if role in ("repairs", "repetitions", "corrections"):
                return replace(tier, items=[item for item in tier.labelled if self.opener(item) == voice], domain=None)
            if role == "segments":  # the silent ones too
                return replace(tier, items=[item for item in tier.items if containing(heard, item.middle)], domain=None)
            return replace(
                tier, items=[item for item in tier.labelled if self.owner(item.middle) == voice], domain=None
            )

        return {role: cut(role, tier) for role, tier in tiers.items()}


def unheard_turns(turns: Sequence[Interval], speech: Sequence[Interval], tiers: Mapping[str, Tier]) -> list[Interval]:
    """The silence in each turn that has none of its voice's `speech`."""
    sounding = union(speech, labelled_intervals(tiers.get("noises")))
    empty = (turn for turn in turns if all(part.label != turn.label for part in within(speech, turn)))
    return [part for turn in empty if (part := longest(without([turn], sounding))) and part.lasts(LOOSE_BLANK)]


def joined_turns(turns: Sequence[Interval]) -> list[Interval]:
    """A user's turns, with neighbours of one label joined if they touch, or if the tier names other speakers too."""
    has_others, joined = len({fold(turn.label) for turn in turns}) > 1, list(turns[:1])
    for turn in turns[1:]:
        if fold(turn.label) == fold(joined[-1].label) and (has_others or turn.start - joined[-1].end < TOLERANCE):
            joined[-1] = joined[-1]._replace(end=max(turn.end, joined[-1].end))
        else:
            joined.append(turn)
    return joined


def _cells(spans: Sequence[Interval]) -> list[Interval]:
    """Each span widened to halfway to its neighbours, so that all time has a label."""
    edges = [-_EVER, *((left.end + right.start) / 2 for left, right in pairwise(spans)), _EVER]
    return [Interval(start, end, span.label) for (start, end), span in zip(pairwise(edges), spans, strict=False)]


def _by_voice(phrase: Interval, cells: Sequence[Interval]) -> list[Interval]:
    parts = within(cells, phrase)
    named = [part for part in parts if part.label != NOBODY]
    firm = [part for part in parts if part.lasts(LOOSE_BLANK if part.label == NOBODY else LOOSE_EDGE)]
    firm = firm or [max(named or parts, key=lambda part: part.duration)]
    voices = [[*group] for _, group in groupby(within(_cells(firm), phrase), lambda part: part.label)]
    return [Interval(group[0].start, group[-1].end, group[0].label) for group in voices]
