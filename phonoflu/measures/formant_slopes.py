"""How abruptly the formants move: the estimate of coarticulation of Fontan et al. (2018)."""

from collections.abc import Sequence

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.engines import formants
from phonoflu.annotation.spans import bridged, within
from phonoflu.annotation.tiers import Interval
from phonoflu.measures.spread import Spread


def tally_slopes(audio: Audio, units: Sequence[Interval], ceiling: float) -> list[dict[str, Spread]]:
    """For each turn, the changes of F1, F2 and F3 in Hz/s between neighbouring frames within pseudo-syllables."""
    speech = bridged(units, 1e-6)
    tracks = formants(audio, speech, ceiling)
    tallies = []
    for turn in audio.turns:
        tally = {}
        for number, track in enumerate(tracks, 1):
            frames = (track.frames(span.start, span.end) for span in within(speech, turn))
            slopes = np.concatenate([[], *(np.diff(track.values[f.start : f.stop]) for f in frames)]) / track.dx
            slopes = slopes[~np.isnan(slopes)]
            squares = slopes.var() * len(slopes) if len(slopes) else 0.0
            tally[f"f{number}_slopes"] = Spread(len(slopes), float(slopes.sum()), float(squares))
        tallies.append(tally)
    return tallies
