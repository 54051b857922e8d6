"""How abruptly the formants move: the estimate of coarticulation of Fontan et al. (2018)."""

from collections.abc import Sequence

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.engines import formants
from phonoflu.annotation.spans import bridged, common
from phonoflu.annotation.tiers import Interval
from phonoflu.measures.spread import Spread


def tally_slopes(
    audio: Audio, units: Sequence[Interval], ceiling: float, groups: Sequence[Sequence[Interval]] = ()
) -> list[dict[str, Spread]]:
    """The changes of F1, F2 and F3 in Hz/s between neighbouring frames within pseudo-syllables.

    There is a tally for each of the `groups` of spans, or else for each turn.
    """
    speech = bridged(units, 1e-6)
    tracks = formants(audio, speech, ceiling)
    tallies = []
    for group in groups or [[turn] for turn in audio.turns]:
        tally = {}
        for number, track in enumerate(tracks, 1):
            frames = (track.frames(span.start, span.end) for span in common(speech, group))
            slopes = np.concatenate([[], *(np.diff(track.values[f.start : f.stop]) for f in frames)]) / track.dx
            slopes = slopes[~np.isnan(slopes)]
            squares = slopes.var() * len(slopes) if len(slopes) else 0.0
            tally[f"f{number}_slopes"] = Spread(len(slopes), float(slopes.sum()), float(squares))
        tallies.append(tally)
    return tallies
