"""Training a mistake detector, and measuring it on speakers that it has not heard."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from phonoflu.acoustics.audio import RATE
from phonoflu.annotation.tiers import fold
from phonoflu.corpus.recordings import find_recordings
from phonoflu.corpus.speakers import speaker_column
from phonoflu.corpus.tables import find_column
from phonoflu.evaluation.methods.fitting import Recipe, fit_predictor
from phonoflu.evaluation.metrics import accuracy, confusion, per_level_metrics
from phonoflu.evaluation.splits import PROTOCOLS, assign_folds, check_protocol, cross_predict, group_codes
from phonoflu.evaluation.uncertainty import bootstrap_interval, chance_p
from phonoflu.networks.model_file import ModelFile, save_model
from phonoflu.support.errors import UsageError, unknown
from phonoflu.support.lists import as_list
from phonoflu.training.destination import check_destination
from phonoflu.training.mistakes import features
from phonoflu.training.mistakes.addon import KIND
from phonoflu.training.mistakes.words import Collection, Labels, Word, collect_words

METHODS = ("svm", "forest", "knn")
FOLDS = 5
MIN_WORDS = 5  # with the mistake, and without
WINDOW_COVERS = 0.95  # the share of the words that fit in the default window
PHRASE_ALLOWANCE = 1.5  # a phrase this many times longer than the longest word trained on is not taken for a word


def train_mistakes(
    inputs: str | Path | Sequence[str | Path],
    out: str | Path,
    judges: Sequence[str],
    *,
    labels: Labels | None = None,
    method: str = METHODS[0],
    window: float | None = None,
    group: str | None = None,
    protocol: str = PROTOCOLS[0],
    name: str = "mistakes",
    words: str = "words",
) -> dict[str, Any]:
    """Save a detector to `out`, and return its cross-validated figures.

    `judges` names tiers, or columns of a table of one-word files. `window` is the seconds heard from each word's onset.
    `group` is the column to hold out by (default: the speaker's). `protocol="random"` adds the figures of a split by
    word. Applied, the model checks the intervals of the tier `words`, and marks its finds in the tier `name`.
    """
    _check(Path(out), judges, method, window, protocol, name, words)
    found = collect_words(find_recordings(as_list(inputs)), judges, labels or Labels())
    y = _targets(found)
    column, groups = _groups(found.words, group)
    seconds = [len(word.samples) / RATE for word in found.words]
    window = window or round(float(np.quantile(seconds, WINDOW_COVERS)), 2)
    x = np.array([features.word_features(word.samples, window) for word in found.words])
    recipe = Recipe(method, search=True)
    summary = {
        "method": method,
        "window": window,
        "words": len(y),
        "labels": dict(Counter(word.label for word in found.words)),
        "dropped": dict(found.dropped),
        "failed": found.failed,
        "group": column or "recording",
        "groups": int(groups.max()) + 1,
        "commonest": float(np.bincount(y).max() / len(y)),
        **_held_out(x, y, groups, recipe, found.words),
    }
    if protocol == "random":
        summary["random"] = _held_out(x, y, np.arange(len(y)), recipe, found.words)
    predictor, arrays = fit_predictor(x, y, groups, recipe).pack("detector")
    about = {
        "name": name,
        "words": words,
        "window": window,
        "longest_phrase": PHRASE_ALLOWANCE * max(seconds),
        "features": features.VERSION,
        "predictor": predictor,
    }
    save_model(ModelFile(KIND, about, arrays), Path(out))
    return summary


def _check(
    out: Path, judges: Sequence[str], method: str, window: float | None, protocol: str, name: str, words: str
) -> None:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    check_protocol(protocol)
    if not judges:
        raise UsageError("Name each judge's tier or column with --judge.")
    if window is not None and not features.SHORTEST <= window <= features.LONGEST:
        raise UsageError(f"The window must be from {features.SHORTEST:g} to {features.LONGEST:g} s, not {window:g}.")
    if not name.strip() or fold(name) in map(fold, (words, *judges)):
        raise UsageError("The detector's tier needs a name of its own. Give one with --name.")
    check_destination(out)


def _targets(found: Collection) -> np.ndarray:
    y = np.array([word.mistaken for word in found.words], int)
    correct, mistaken = np.bincount(y, minlength=2)
    if min(correct, mistaken) < MIN_WORDS:
        why = [f" Dropped ({reason}): {count}." for reason, count in found.dropped.items()]
        why += [f" {len(found.failed)} recordings failed, such as {n}: {cause}" for n, cause in found.failed.items()][
            :1
        ]
        raise UsageError(
            f"{mistaken} words with the mistake and {correct} without can be used; at least {MIN_WORDS} of each "
            f"are needed.{''.join(why)}"
        )
    return y


def _groups(words: Sequence[Word], group: str | None) -> tuple[str | None, np.ndarray]:
    """The column that says whose each word is, if there is one, and the words' group numbers."""
    columns = {column for word in words for column, cell in word.recording.columns.items() if cell}
    column = find_column(columns, group) if group else speaker_column(word.recording.columns for word in words)
    if group and not column and group not in ("id", "recording"):
        raise unknown("column to group by named", group, sorted(columns))
    owners = (word.recording for word in words)
    groups = group_codes([fold(owner.columns.get(column, "")) if column else owner.id for owner in owners])
    if not groups.any():
        raise UsageError(
            f"All words are from one {column or 'recording'}, so none can be held out. Add other speakers."
        )
    return column, groups


def _held_out(x: np.ndarray, y: np.ndarray, groups: np.ndarray, recipe: Recipe, words: Sequence[Word]) -> dict:
    """Precision, recall and F1 are those of the mistakes. The grid is searched inside each fold."""
    said = cross_predict(
        lambda train, test: fit_predictor(x[train], y[train], groups[train], recipe)(x[test]),
        assign_folds(groups, y, FOLDS),
    )
    counts, labels = confusion(y, said, 2), np.array([word.label for word in words])
    interval = bootstrap_interval(lambda rows: accuracy(y[rows], said[rows]), groups)
    return {
        "accuracy": accuracy(y, said),
        "interval": list(interval) if np.isfinite(interval).all() else None,
        "p_chance": chance_p(y, said, groups, levels=True),
        **{name: float(np.nan_to_num(values[0])) for name, values in per_level_metrics(y, said, [1]).items()},
        "confusion": counts.tolist(),
        "marked_by_label": {str(label): float(said[labels == label].mean()) for label in np.unique(labels)},
    }
