"""From the recordings' counts to the figures of a comparison."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from phonoflu.agreement.files import groups_of
from phonoflu.agreement.recording import Scored
from phonoflu.agreement.syllables import summarize_syllables
from phonoflu.agreement.units import HIT
from phonoflu.evaluation.metrics import pooled
from phonoflu.evaluation.uncertainty import bootstrap_counts
from phonoflu.measures.spread import ratio

QUANTITIES = {"count": "Count", "rate": "Rate per second", "share": "Share of time"}
MIN_RECORDINGS_TO_CORRELATE = 3


def summarize(scored: Sequence[Scored], rows: Sequence[dict[str, Any]], group: str | None) -> dict[str, Any]:
    """`rows` come from `recording_rows`. A recording with an empty `group` cell is a group of its own."""
    groups = groups_of([one.file for one in scored], group)
    unit, counts = scored[0].unit, np.array([one.sums for one in scored])
    syllables = [one.syllables for one in scored if one.syllables is not None]
    return {
        "unit": unit.name,
        **pooled(counts, unit.statistics),
        **unit.counts(counts.sum(axis=0)),
        "intervals": bootstrap_counts(counts, unit.statistics, groups),
        "matching": "; ".join(dict.fromkeys(one.matched.rule for one in scored)),
        "recordings": len(scored),
        "resampled": group or "recording",
        "groups": len(set(groups)),
        "errors": _timing_errors(scored),
        "time_base": "phonation time" if _have_phrases(scored) else "duration",
        "correlations": {name: _correlation(rows, name, groups) for name in QUANTITIES if not unit.in_seconds},
        "per_syllable": summarize_syllables(syllables, groups) if len(syllables) == len(scored) else None,
    }


def recording_rows(scored: Sequence[Scored]) -> list[dict[str, Any]]:
    """Each recording's counts, and the count, rate and share of time of each side's events."""
    rows, have_phrases = [], _have_phrases(scored)
    for one in scored:
        time = (one.phonation_time or 0.0) if have_phrases else one.duration
        unit, sums, (reference, found, pairs, *_) = one.unit, np.array([one.sums]), one.matched
        figures = pooled(sums, unit.extra)
        row: dict[str, Any] = {"id": one.file.id, **unit.counts(sums[0]), **figures, "time_s": time}
        if unit.in_seconds:
            row["voices"] = "; ".join(sorted({f"{found[j].label} = {reference[i].label}" for i, j in pairs}))
        for side, events in () if unit.in_seconds else (("reference", reference), ("tier", found)):
            row[f"{side}_count"] = len(events)
            row[f"{side}_rate"] = ratio(len(events), time)
            row[f"{side}_share"] = ratio(sum(event.duration for event in events), time)
        rows.append(row)
    return rows


def disagreements(scored: Sequence[Scored]) -> list[dict[str, Any]]:
    """Each with its recording, tier, times, kind and labels, in order of time."""
    return [
        {"id": one.file.id, "tier": one.tier, **verdict._asdict()}
        for one in scored
        for verdict in sorted(one.verdicts)
        if verdict.kind != HIT
    ]


def _have_phrases(scored: Sequence[Scored]) -> bool:
    return all(one.phonation_time is not None for one in scored)


def _timing_errors(scored: Sequence[Scored]) -> dict[str, dict[str, float]]:
    """The hits' distances from the reference, in seconds. A positive bias means late."""
    pairs = [(one.matched.reference[i], one.matched.found[j]) for one in scored for i, j in one.matched.timed]
    if not pairs:
        return {}
    edges = np.array([(reference[:2], found[:2]) for reference, found in pairs])
    if (edges[..., 0] == edges[..., 1]).all(axis=0).any():  # one side has points: measure from middle to middle
        middles = edges.mean(axis=2)
        errors = {"time": middles[:, 1] - middles[:, 0]}
    else:
        shifts = edges[:, 1] - edges[:, 0]
        errors = {"onset": shifts[:, 0], "offset": shifts[:, 1], "boundary": shifts.ravel()}
    return {
        name: {"median_s": np.median(abs(values)), "mean_s": abs(values).mean(), "bias_s": values.mean()}
        for name, values in errors.items()
    }


def _correlation(rows: Sequence[dict[str, Any]], quantity: str, groups: Sequence[Hashable]) -> dict[str, Any]:
    values = np.array([(row[f"reference_{quantity}"], row[f"tier_{quantity}"]) for row in rows], float)
    defined = np.isfinite(values).all(axis=1)
    if defined.sum() < MIN_RECORDINGS_TO_CORRELATE:
        return {"r": math.nan, "interval": (math.nan, math.nan), "n": int(defined.sum())}
    x, y = np.where(defined[:, None], values - values[defined][0], 0).T  # shifted, so that a constant is exactly 0
    moments = np.column_stack([defined, x, y, x * x, y * y, x * y])
    interval = bootstrap_counts(moments, _pearson, groups)["r"]
    return {"r": pooled(moments, _pearson)["r"], "interval": interval, "n": int(defined.sum())}


def _pearson(sums: np.ndarray) -> dict[str, np.ndarray]:
    n, x, y, xx, yy, xy = sums
    return {"r": np.clip((n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y)), -1, 1)}
