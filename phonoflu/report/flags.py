"""Which recordings need a look, and why."""

from collections.abc import Container, Iterator, Mapping, Sequence

from phonoflu.report.outliers import explain_outliers
from phonoflu.study.result import Result
from phonoflu.study.strays import describe_stray

MAX_CLIPPED_SHARE = 0.001
MIN_SNR_DB = 15.0

_STATUS = {
    "failed": ("Failed", "There is no result."),
    "partial": ("Partial", "Some measures are missing."),
    "no_speech": ("No speech", "No speech was found."),
    "too_short": ("Too short", "The recording is too short to analyse."),
}


def find_flags(
    results: Sequence[Result], strays: Mapping[str, str], waiting: Container[str] = ()
) -> list[list[tuple[str, str]]]:
    """For each recording, pairs of a kind of trouble and a sentence about it. `waiting` has the ids with new edits."""
    flags = [list(_own_flags(result, is_waiting=result.id in waiting)) for result in results]
    places = {result.id: at for at, result in enumerate(results)}
    for name, owner in strays.items():
        if owner in places:
            flags[places[owner]].append(("Unread TextGrid", describe_stray(name, owner)))
    for at, sentence in explain_outliers(results).items():
        flags[at].append(("Outlier", sentence))
    return flags


def _own_flags(result: Result, *, is_waiting: bool) -> Iterator[tuple[str, str]]:
    if is_waiting:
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
