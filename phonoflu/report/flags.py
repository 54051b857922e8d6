"""Which recordings need a look, and why."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from phonoflu.study.result import Result
from phonoflu.study.strays import describe_stray

MAX_CLIPPED_SHARE = 0.001
MIN_SNR_DB = 15.0
OUTLIER_MEASURES = (
    "speech_rate",
    "articulation_rate",
    "phonation_time_ratio",
    "mean_silent_pause_s",
    "filled_pauses_per_100_syllables",
    "segment_rate",
    "pseudo_syllable_rate",
)
FENCE = 3.0
"""An outlier lies more than this many interquartile ranges outside the quartiles."""
MIN_RECORDINGS_FOR_OUTLIERS = 10

_STATUS = {
    "failed": ("Failed", "There is no result."),
    "partial": ("Partial", "Some measures are missing."),
    "no_speech": ("No speech", "No speech was found."),
    "too_short": ("Too short", "The recording is too short to analyse."),
}


def find_flags(results: Sequence[Result], strays: Mapping[str, str]) -> list[list[tuple[str, str]]]:
    """For each recording, pairs of a kind of trouble and a sentence about it."""
    flags = [list(_own_flags(result)) for result in results]
    places = {result.id: at for at, result in enumerate(results)}
    for name, owner in strays.items():
        if owner in places:
            flags[places[owner]].append(("Unread TextGrid", describe_stray(name, owner)))
    analysed = np.array([result.status in ("ok", "partial") for result in results], bool)
    outlying: dict[int, list[str]] = {}
    for name in OUTLIER_MEASURES:
        values = np.where(analysed, measure_values(results, name), np.nan)
        if np.isfinite(values).sum() < MIN_RECORDINGS_FOR_OUTLIERS:
            continue
        low, middle, high = np.nanquantile(values, [0.25, 0.5, 0.75])
        reach = FENCE * (high - low) or math.inf  # where most values are equal, the rest are not outliers
        for k in np.flatnonzero((values < low - reach) | (values > high + reach)).tolist():
            outlying.setdefault(k, []).append(f"{name} is {values[k]:.3g}, against a median of {middle:.3g}.")
    for k, sentences in outlying.items():
        flags[k].append(("Outlier", " ".join(sentences)))
    return flags


def measure_values(results: Sequence[Result], name: str) -> list[float]:
    """A numeric measure of each recording; NaN where it has none."""
    cells = (result.measures.get(name) for result in results)
    return [math.nan if cell is None else cell for cell in cells]


def _own_flags(result: Result) -> Iterator[tuple[str, str]]:
    if result.is_waiting():
        yield "Waiting for analyze", "Its tiers have been edited. The measures are from before: run phonoflu analyze."
    if result.status in _STATUS:
        kind, sentence = _STATUS[result.status]
        yield kind, result.message or sentence
    elif result.message:
        yield "Message", result.message
    if (clipped := result.overview.get("clipped_share", 0)) > MAX_CLIPPED_SHARE:
        yield "Clipping", f"{clipped:.1%} of the samples are at full scale."
    snr = result.overview.get("snr_db")
    if result.status in ("ok", "partial") and snr is not None and snr < MIN_SNR_DB:
        yield "Heavy noise", f"The speech is only {snr:.1f} dB above the quietest moments."
