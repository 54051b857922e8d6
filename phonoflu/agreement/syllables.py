"""Agreement syllable by syllable, as de Jong, Pacilly & Heeren (2021) report it in their Tables 3 to 5."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from phonoflu.annotation.tiers import TOLERANCE, Candidate, Interval
from phonoflu.evaluation.metrics import pooled
from phonoflu.evaluation.uncertainty import bootstrap_counts

MARGIN = 0.12
CONFUSION = ("true_positives", "false_negatives", "false_positives", "true_negatives")
_AUC_BINS = 64
_ROC_POINTS = 200


class Syllables(NamedTuple):
    """One recording's syllables: whether the reference marks each, whether the detector does, and its score."""

    reference: np.ndarray
    found: np.ndarray
    scores: np.ndarray | None = None


class Roc(NamedTuple):
    """The rates of 'score >= threshold', from the strictest threshold down."""

    thresholds: np.ndarray
    false_positive_rate: np.ndarray
    true_positive_rate: np.ndarray


def claims(syllables: Sequence[Interval], events: Iterable[Interval], margin: float = MARGIN) -> list[Sequence[int]]:
    """The syllables of each event: those whose middle it covers, or else the closest one within `margin` seconds.

    The margin forgives an imprecise boundary; it does not make a filled pause of the syllables on either side of one.
    """
    middles = [syllable.middle for syllable in syllables]
    claimed: list[Sequence[int]] = []
    for event in events:
        first, after = bisect_left(middles, event.start), bisect_right(middles, event.end)
        if first < after:
            claimed.append(range(first, after))
        else:
            beside = [(event.overlap(syllables[k]), k) for k in (first - 1, first) if 0 <= k < len(syllables)]
            claimed.append([max(beside)[1]] if beside and max(beside)[0] >= -margin - TOLERANCE else [])
    return claimed


def marked(syllables: Sequence[Interval], events: Iterable[Interval], margin: float = MARGIN) -> np.ndarray:
    """Whether each syllable belongs to any of the events, which may come from several annotators."""
    result = np.zeros(len(syllables), bool)
    result[[k for claimed in claims(syllables, events, margin) for k in claimed]] = True
    return result


def syllable_scores(syllables: Sequence[Interval], candidates: Sequence[Candidate], margin: float) -> np.ndarray:
    """Each syllable's best score among a detector's candidates; minus infinity if it has none."""
    scores = np.full(len(syllables), -np.inf)
    spans = (Interval(candidate.start, candidate.end) for candidate in candidates)
    for candidate, claimed in zip(candidates, claims(syllables, spans, margin), strict=True):
        for k in claimed:
            if candidate.score > scores[k]:
                scores[k] = candidate.score
    return scores


def confusion_statistics(sums: np.ndarray) -> dict[str, np.ndarray]:
    """The measures of the paper's Table 4, and Cohen's kappa, of counts in the order of `CONFUSION`."""
    tp, fn, fp, tn = sums
    return {
        "accuracy": (tp + tn) / (tp + fn + fp + tn),
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "precision": tp / (tp + fp),
        "kappa": 2 * (tp * tn - fn * fp) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
    }


def roc_curve(truth: np.ndarray, scores: np.ndarray) -> Roc:
    """`truth` must hold both classes. Unlike scikit-learn's, it takes a score of minus infinity."""
    thresholds, level = np.unique(scores, return_inverse=True)
    negatives, positives = (np.bincount(level[side], minlength=len(thresholds))[::-1] for side in (~truth, truth))
    return Roc(thresholds[::-1], negatives.cumsum() / negatives.sum(), positives.cumsum() / positives.sum())


def summarize_syllables(recordings: Sequence[Syllables], groups: Sequence[Hashable] | None = None) -> dict[str, Any]:
    """The pooled confusion matrix and its measures with their intervals; with scores, also the ROC curve and AUC."""
    counts = np.array([np.bincount(2 * ~one.reference + ~one.found, minlength=4) for one in recordings])
    intervals = bootstrap_counts(counts, confusion_statistics, groups)
    summary: dict[str, Any] = {
        "syllables": int(counts.sum()),
        **dict(zip(CONFUSION, counts.sum(axis=0).tolist(), strict=True)),
        **pooled(counts, confusion_statistics),
        "auc": np.nan,
        "intervals": intervals,
    }
    truth = np.concatenate([one.reference for one in recordings])
    scored = [one.scores for one in recordings if one.scores is not None]
    scores = np.concatenate(scored) if len(scored) == len(recordings) else np.zeros(0)
    if np.isfinite(scores).any() and 0 < truth.sum() < len(truth):
        roc = roc_curve(truth, scores)
        x, y = np.append(0, roc.false_positive_rate), np.append(0, roc.true_positive_rate)
        shown = np.unique(np.searchsorted(x + y, np.linspace(0, 2, _ROC_POINTS)))
        summary["auc"] = float(np.trapezoid(y, x))
        summary["roc"] = {"false_positive_rate": x[shown].round(4), "true_positive_rate": y[shown].round(4)}
        intervals.update(bootstrap_counts(_histograms(truth, scores, list(map(len, scored))), _binned_auc, groups))
    return summary


def _histograms(truth: np.ndarray, scores: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """Each recording's scores in bins, by class: unlike ranks, these add up over a resample."""
    edges = np.quantile(scores[truth], np.linspace(0, 1, _AUC_BINS), method="nearest")
    # A score that equals an edge gets a bin of its own, so that few or tied scores keep their exact order.
    bins = np.searchsorted(edges, scores, "left") + np.searchsorted(edges, scores, "right")
    width = 2 * _AUC_BINS + 1
    cells = (2 * np.repeat(np.arange(len(sizes)), sizes) + truth) * width + bins
    return np.bincount(cells, minlength=2 * len(sizes) * width).reshape(len(sizes), -1).astype(float)


def _binned_auc(sums: np.ndarray) -> dict[str, np.ndarray]:
    negatives, positives = np.split(sums, 2)
    beaten = negatives.cumsum(axis=0) - negatives / 2
    return {"auc": (positives * beaten).sum(axis=0) / (positives.sum(axis=0) * negatives.sum(axis=0))}
