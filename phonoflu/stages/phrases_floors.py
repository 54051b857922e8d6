"""The stretches in which one voice holds the floor and no noise is marked. A phrase lies within one of them."""

from collections.abc import Sequence
from itertools import pairwise

from phonoflu.annotation.spans import within, without
from phonoflu.annotation.tiers import Interval, IntervalTier, fold

SLOPPY = 0.2
"""Seconds by which the edge of a turn may miss the silence that was meant."""


def floors(
    whole: Interval, sounds: Sequence[Interval], turns: IntervalTier | None, noises: IntervalTier | None
) -> list[Interval]:
    """`whole` without the noises, cut at each change of voice and labelled with the voice.

    What lies in no turn goes with a turn beside it, so no speech is left out.
    """
    spoken = [turn._replace(label=fold(turn.label)) for turn in turns.labelled] if turns else []
    changes = [(left, right) for left, right in pairwise(spoken) if left.label != right.label]
    silences = without([whole], sounds)
    cuts = [min(max(_change_time(left, right, silences), whole.start), whole.end) for left, right in changes]
    voices = [left.label for left, _ in changes] + [spoken[-1].label if spoken else ""]
    quiet = without([whole], noises.labelled if noises else [])
    return [
        part._replace(label=voice)
        for (start, end), voice in zip(pairwise([whole.start, *cuts, whole.end]), voices, strict=True)
        for part in within(quiet, Interval(start, end))
    ]


def _change_time(left: Interval, right: Interval, silences: Sequence[Interval]) -> float:
    """In the longest silence between two turns, or else in the nearest one; midway if there is none."""
    between = Interval(left.end, right.start)
    near = Interval(left.end - min(SLOPPY, left.duration / 2), right.start + min(SLOPPY, right.duration / 2))
    best = max(within(silences, near), key=between.overlap, default=between)
    return (best.start + best.end) / 2
