"""`ratings compare`: does an automatic score follow some raters better than others? (Kondo et al. 2020, Tables 1-3)"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from phonoflu.evaluation.metrics import correlation_p, pearson
from phonoflu.ratings.apply import predict_ratings
from phonoflu.ratings.dataset import Target, load_dataset, match_items, numbers, own_column
from phonoflu.ratings.listeners.differences import dependent_z, independent_z, two_sided_p
from phonoflu.ratings.listeners.layouts import Ratings
from phonoflu.ratings.listeners.scales import parse_ratings
from phonoflu.support.errors import UsageError
from phonoflu.support.plain import plain

ALL = "all raters"
_GROUP_NAMES = ("rater_group", "rater_l1", "listener_group", "judge_group")


def compare_raters(
    out: str | Path,
    target: Target,
    *,
    score: str | None = None,
    model: str | Path | None = None,
    rater_group: str | None = None,
    groups: dict[str, Sequence[str]] | None = None,
    sample: str | None = None,
    per_recording: bool = False,
) -> dict[str, Any]:
    """Correlate an automatic score with each group of raters, and test the differences.

    The score is a column of measures.csv, or comes from a `model`. Raters are grouped by the ratings file's column
    `rater_group`, or by `groups` of their names; otherwise each is a group. `sample` is a column that splits the
    speakers, such as into those trained on and the rest. The unit is the speaker where there is a speaker column.
    """
    if not target.ratings or not (score or model):
        raise UsageError("Name the ratings with --ratings FILE, and the automatic score with --score or --model.")
    dataset = load_dataset(out, target)
    if not dataset.ordered:
        raise UsageError(f"List the levels from lowest to highest, such as --levels {','.join(dataset.levels)}.")
    scores = dataset.table
    if model:
        predicted = predict_ratings(out, model)
        scores = predicted.table.set_index("id").reindex(dataset.table.index)
        score = score or next(
            (name for name in scores if dataset.target.casefold() in name.casefold()), scores.columns[0]
        )
        dataset = dataset.noting(*(note for note in predicted.notes if note not in dataset.notes))
    name = own_column(dataset.folder, scores, str(score))
    by_speaker = dataset.speakers is not None and not per_recording
    units = pd.DataFrame(
        {
            "score": numbers(scores, name),
            "sample": dataset.table[own_column(dataset.folder, dataset.table, sample)].fillna("") if sample else "",
            "unit": dataset.speakers if by_speaker else dataset.table.index,
        },
        dataset.table.index,
    ).dropna()
    dataset = dataset.without(dict.fromkeys(dataset.table.index.difference(units.index), f"no {name}"))

    assert dataset.ratings is not None
    cells, (keys, items, _) = dataset.ratings.cells, match_items(dataset.ratings, dataset.table, dataset.results)
    values = pd.Series(parse_ratings(cells["text"], dataset.ratings.place, target.levels).values)
    members = _members(dataset.ratings, rater_group, groups) | {ALL: cells["rater"].notna()}
    rated = {}
    for group, own in members.items():
        combined = target.panel(dataset.ratings, values.where(own), items).combined
        pairs = units.assign(rating=keys.map(combined)).dropna()
        for part, rows in pairs.groupby("sample", sort=False):
            rated[part, group] = rows.groupby("unit")[["score", "rating"]].mean()
    correlations = [
        {"sample": part, "raters": group, "n_raters": cells["rater"][members[group]].nunique(), **_correlation(pairs)}
        for (part, group), pairs in sorted(rated.items(), key=lambda each: each[0][0])
    ]
    result = {"target": dataset.target, "score": name, "unit": "speaker" if by_speaker else "recording"}
    differences = list(_differences(rated))
    return plain(
        result
        | {
            "correlations": correlations,
            "differences": differences,
            "left_out": dict(dataset.left_out),
            "notes": dataset.notes,
        }
    )


def _members(ratings: Ratings, column: str | None, groups: dict[str, Sequence[str]] | None) -> dict[str, pd.Series]:
    """Which ratings belong to each group."""
    raters = ratings.cells["rater"]
    if groups:
        if strangers := sorted({name for names in groups.values() for name in names} - set(raters)):
            raise UsageError(f"There is no rater {', '.join(strangers)}. The raters are: {', '.join(raters.unique())}.")
        return {group: raters.isin(names) for group, names in groups.items()}
    column = column or ratings.table.find(*_GROUP_NAMES)
    labels = ratings.column(column) if column else raters
    return {label or "(no group)": labels == label for label in labels.unique()}


def _correlation(pairs: pd.DataFrame) -> dict[str, Any]:
    r = pearson(pairs["score"], pairs["rating"])
    return {"n": len(pairs), "r": r, "p": correlation_p(r, len(pairs))}


def _differences(rated: dict[tuple[str, str], pd.DataFrame]) -> Iterator[dict[str, Any]]:
    """Each two groups of raters within a sample, and each two samples of other speakers for the same raters."""
    for ((part, group), first), ((other_part, other_group), second) in combinations(rated.items(), 2):
        shared = first.index.intersection(second.index)
        if part == other_part and ALL not in (group, other_group):
            names = {"between": [group, other_group], "within": part}
        elif group == other_group and shared.empty:
            names = {"between": [part, other_part], "within": group}
        else:
            continue
        if shared.empty:
            a, b = _correlation(first), _correlation(second)
            test, count, z = "independent", a["n"] + b["n"], independent_z(a["r"], a["n"], b["r"], b["n"])
        else:
            first, second = first.loc[shared], second.loc[shared]
            score, ratings = (first["score"] + second["score"]) / 2, (first["rating"], second["rating"])
            test, count = "dependent", len(shared)
            z = dependent_z(pearson(score, ratings[0]), pearson(score, ratings[1]), pearson(*ratings), count)
        yield names | {"test": test, "n": count, "z": z, "p": two_sided_p(z), "one_tailed_p": two_sided_p(z) / 2}
