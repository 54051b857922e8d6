"""`train_glm`: from labelled recordings to a formula, a cut-point, and the paper's tables and figures."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from phonoflu.agreement.syllables import MARGIN, Syllables, summarize_syllables
from phonoflu.evaluation.splits import check_protocol, group_codes
from phonoflu.networks.model_file import SUFFIX, ModelFile, save_model
from phonoflu.stages.fillers_glm import PUBLISHED, Formula, term_values
from phonoflu.support.errors import UsageError
from phonoflu.support.files import write_file
from phonoflu.support.lists import as_list
from phonoflu.support.plain import plain
from phonoflu.training.glm import fitting, plots
from phonoflu.training.glm.corpus import Corpus, measure_corpus
from phonoflu.version import __version__

FORMAT = 1
MIN_FILLED_PAUSES = 20
MIN_GROUPS = 4


def train_glm(
    inputs: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    tiers: Sequence[str] = (),
    labels: Sequence[str] = (),
    where: Sequence[str] = (),
    test: Sequence[str | Path] = (),
    test_where: Sequence[str] = (),
    group: str | None = None,
    protocol: str = "grouped",
    margin: float = MARGIN,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Write the model `out` and, beside it, its plots and the summary that is returned.

    `inputs` are output folders, or anything that `analyze` takes. `tiers` hold the annotators' filled pauses (those
    with one of `labels`, or all); by default, an output folder's checked tier does. `test` is a second corpus; `where`
    and `test_where` pick recordings by "COLUMN=VALUE". The protocol "grouped" keeps each `group` (the speaker, or else
    the recording) on one side of every split; "random" splits by syllable, as the paper does.
    """
    out, inputs = Path(out), as_list(inputs)
    check_protocol(protocol)
    if out.is_dir():
        raise UsageError(f"{out} is a folder. Name the model file to write, such as {out / 'swedish.model'}")
    measure = partial(
        measure_corpus, tiers=tiers, labels=labels, group=group, margin=margin, jobs=jobs, progress=progress
    )
    corpus = measure(inputs, where=where)
    second = measure(test or inputs, where=test_where) if test or test_where else None
    formula, training, summary = derive_formula(corpus, protocol, seed)
    if second:
        everything = np.ones(len(second.truth), bool)
        summary["second_corpus"] = _described(second) | _evaluate(formula, second, everything)
        summary["second_corpus"]["shared_groups"] = len(np.intersect1d(corpus.groups, second.groups))

    stem = out.name.removesuffix(SUFFIX)
    truth, scores = corpus.truth[training], formula.score(_filled_in(corpus))[training]
    plots.plot_density(out.with_name(f"{stem}.density.png"), truth, scores, formula.cut_point)
    plots.plot_roc(out.with_name(f"{stem}.roc.png"), truth, scores, formula.cut_point)
    summary = plain({"format": FORMAT, "phonoflu": __version__, "margin": margin, "seed": seed, **summary})
    write_file(out.with_name(f"{stem}.summary.json"), json.dumps(summary, indent=2))
    about = {key: summary[key] for key in ("weights", "cut_point", "phonoflu", "syllables", "filled_pauses")}
    save_model(ModelFile("glm", about), out)
    return summary


def derive_formula(corpus: Corpus, protocol: str, seed: int) -> tuple[Formula, np.ndarray, dict[str, Any]]:
    """The formula, which syllables it was trained on, and the record of the procedure with its held-out figures."""
    features = _filled_in(corpus)
    values = np.column_stack([term_values(term, features) for term in fitting.TERMS])
    kept = fitting.usable(values)
    groups = group_codes(corpus.groups) if protocol == "grouped" else np.arange(len(kept))
    if len(np.unique(groups[kept])) < MIN_GROUPS and kept.any():
        raise UsageError(
            f"Holding out by {corpus.group} needs at least {MIN_GROUPS} of them. "
            "Add recordings, or split by syllable, as the paper does, with --protocol random."
        )
    if (usable := corpus.truth[kept].sum()) < MIN_FILLED_PAUSES:
        raise UsageError(f"Only {usable} syllables are filled pauses; at least {MIN_FILLED_PAUSES} are needed.")
    testing = kept.copy()
    testing[kept] = fitting.held_out(groups[kept], corpus.truth[kept], seed)
    training = kept & ~testing
    truth = corpus.truth[training]
    model, steps = fitting.eliminate(values[training], truth, groups[training], seed)
    weights = dict(zip(model.terms, model.coefficients[1:].tolist(), strict=True))
    formula = Formula(weights, fitting.cut_point(truth, Formula(weights, 0).score(features)[training]))
    summary = {
        **formula._asdict(),
        "intercept": model.coefficients[0],
        "z": dict(zip(model.terms, model.z[1:], strict=True)),
        "steps": steps,
        **_described(corpus),
        "split_by": corpus.group if protocol == "grouped" else "syllable",
        "outliers": int((~kept).sum()),
        "training_syllables": int(training.sum()),
        "test": _evaluate(formula, corpus, testing),
    }
    return formula, training, summary


def _filled_in(corpus: Corpus) -> dict[str, np.ndarray]:
    """As in the paper, an undefined pitch feature takes the mean. F0z has had that done already."""
    spread = corpus.features["sdF0"]
    mean = np.nanmean(spread) if np.isfinite(spread).any() else np.nan
    return {**corpus.features, "sdF0": np.where(np.isnan(spread), mean, spread)}


def _described(corpus: Corpus) -> dict[str, Any]:
    return {
        "recordings": corpus.recordings,
        "syllables": len(corpus.truth),
        "filled_pauses": int(corpus.truth.sum()),
        "unmatched_filled_pauses": corpus.unmatched,
        "skipped": corpus.skipped,
        "failed": corpus.failed,
    }


def _evaluate(formula: Formula, corpus: Corpus, rows: np.ndarray) -> dict[str, Any]:
    """Table 4's measures for the new formula and the published ones, scored as `analyze` would score them."""
    groups, truth = group_codes(corpus.groups[rows]), corpus.truth[rows]
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    figures = {}
    for name, each in {"new": formula, **{f"published_{key}": value for key, value in PUBLISHED.items()}}.items():
        scores = each.score(corpus.features)[rows]
        scores[np.isnan(scores)] = -np.inf
        figures[name] = summarize_syllables(
            [Syllables(truth[k], scores[k] > each.cut_point, scores[k]) for k in members]
        )
        figures[name].pop("roc", None)
    return figures
