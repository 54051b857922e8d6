"""The results of the ratings commands as small tables of text."""

from collections.abc import Mapping, Sequence
from typing import Any

from phonoflu.evaluation.splits import PROTOCOLS
from phonoflu.ratings.features.base import NO_SET
from phonoflu.text.wording import some

Section = tuple[str, list[str], list[list[str]]]
Result = Mapping[str, Any]

MAX_ROWS = 12
_SCORE_FIGURES = {"r": "r", "r2": "R²", "rmse": "RMSE"}
_LEVEL_FIGURES = {name: name.capitalize() for name in ("accuracy", "precision", "recall", "specificity", "f1")}
_ICCS = {"ICC(2,1)": "ICC(2,1), one rater", "ICC(2,k)": "ICC(2,k), their mean", "ICC(3,k)": "Alpha"}


def model_name(model: Result) -> str:
    window = f", {model['window']:g} s" if model["window"] else ""
    inputs = [*[model["features"]] * (model["features"] != NO_SET), *model["predictors"]]
    return f"{some(inputs)}{window}, {model['method']}"


def comparison_rows(fit: Result) -> list[dict[str, Any]]:
    """A flat row for each model that was compared."""
    names = _figures(fit)
    return [
        {"model": model_name(model)}
        | {f"{protocol}_{name}": model[protocol][name] for protocol in PROTOCOLS if protocol in model for name in names}
        for model in fit["comparison"]
    ]


def fit_sections(fit: Result) -> list[Section]:
    """The details come first, so that the figures that matter stay on the screen."""
    sections = [_severity(fit["target"], fit["severity"])] if fit["adjusted"] else []
    if rows := fit.get("correlations"):
        title = "Correlations with the rating" + (f" (strongest of {len(rows)})" if len(rows) > MAX_ROWS else "")
        columns = {
            "n": "n",
            "r": "Pearson r",
            "rho": "Spearman rho",
            "rho_p": "p",
            "rho_p_grouped": f"p by {fit['group']}",
        }
        sections.append(_section(title, rows[:MAX_ROWS], "feature", columns))
    if (model := fit.get("regression")) and model["predictors"]:
        title = (
            f"Regression: R = {_cell(model['R'])}, adjusted R² = {_cell(model['adjusted_r2'])}; "
            f"normality of residuals, p {_p(model['residuals']['ks_p'], equals='= ')}"
        )
        columns = {"beta": "Beta", "p": "p", "p_grouped": f"p by {fit['group']}", "share": "Share of R²"}
        sections.append(_section(title, model["predictors"], "name", columns))
    names = _figures(fit)
    main = next(iter(names))
    if rows := comparison_rows(fit):
        columns = {key: key.replace("_", " ") for key in rows[0] if key != "model" and key.endswith((main, "r2", "f1"))}
        title = f"Models compared (allowing for the choice among them, {main} is {_cell(fit['after_choosing'])})"
        sections.append(_section(title, rows, "model", columns))
    if fit["levels"]:
        rows = [
            row | {f"said{at}": count for at, count in enumerate(counts)}
            for row, counts in zip(fit["per_level"], fit["confusion"], strict=True)
        ]
        said = {f"said{at}": f"as {level}" for at, level in enumerate(fit["levels"])}
        columns = said | {name: label for name, label in names.items() if name != main}
        sections.append(_section(f"Each rated level, as predicted ({fit['protocol']})", rows, "level", columns))
    return [*sections, _overview(fit)]


def _overview(fit: Result) -> Section:
    names, baselines = _figures(fit), fit["baselines"]
    main = next(iter(names))
    blind = baselines.get("commonest") or baselines["mean"]
    rows = {
        f"Cross-validated by {fit['group']}": fit.get("grouped"),
        "Cross-validated at random": fit.get("random"),
        "In-sample": fit["in_sample"],
        "Baseline: duration alone": baselines["duration"],
        f"Baseline: always {blind.get('level', 'the mean')}": blind,
    }
    flat = [
        {"name": name, **row, "speakers": row.get("per_speaker", {}).get(main)} for name, row in rows.items() if row
    ]
    columns = {main: names[main], "interval": "95% interval"} | names
    columns |= {"speakers": "Per speaker", "p_chance": "p (chance)"}
    title = f"{fit['target']} from {model_name(fit)}: {fit['n']} recordings in {fit['n_groups']} groups"
    return _section(title, flat, "name", columns)


def reliability_sections(result: Result) -> list[Section]:
    dimensions = result["dimensions"]
    pairs = [
        pair | {"name": f"{one['dimension']}: {' and '.join(pair['raters'])}"}
        for one in dimensions
        for pair in one["pairs"]
    ]
    rows = [one | one["distribution"] for one in dimensions]
    agreement = [
        _section(
            f"Agreement on {one['dimension']}: {one['n']} rated, {len(one['raters'])} raters, {one['gaps']} gaps",
            [
                {"name": title, "value": one["icc"][name], "interval": one["icc_intervals"][name]}
                for name, title in _ICCS.items()
            ],
            "name",
            {"value": "Value", "interval": "95% interval"},
        )
        for one in dimensions
        if len(one["raters"]) > 1
    ]
    adjusted = ", adjusted for severity" * any(one["adjusted"] for one in dimensions)
    spread = {"min": "Min", "max": "Max", "mean": "Mean", "sd": "SD", "ks": "K-S D", "ks_p": "p (normality)"}
    return [
        _section("Pairs of raters", pairs, "name", {"n": "n", "rho": "Spearman rho", "p": "p"}),
        *(_severity(one["dimension"], one["severity"]) for one in dimensions),
        *agreement,
        _section(f"Distribution of the raters' {result['aggregate']}{adjusted}", rows, "dimension", spread),
    ]


def _severity(dimension: str, raters: Sequence[Result]) -> Section:
    columns = {"n": "n", "mean": "Mean", "severity": "Severity", "se": "SE"}
    columns |= {"group": "Group"} if any(rater["group"] > 1 for rater in raters) else {}
    return _section(
        f"Raters of {dimension} (a severity of 1 is a point lower than the others)", raters, "rater", columns
    )


def compare_sections(result: Result) -> list[Section]:
    rows = [row | {"name": ", ".join(filter(None, (row["sample"], row["raters"])))} for row in result["correlations"]]
    title = f"Correlation of {result['score']} with {result['target']}, over {result['unit']}s"
    sections = [_section(title, rows, "name", {"n_raters": "Raters", "n": "n", "r": "Pearson r", "p": "p"})]
    if rows := [
        row | {"name": " vs ".join(row["between"]) + f" ({row['within']})" * bool(row["within"])}
        for row in result["differences"]
    ]:
        columns = {"test": "Test", "z": "z", "p": "p", "one_tailed_p": "One-tailed p"}
        sections.append(_section("Differences between the correlations", rows, "name", columns))
    return sections


def remarks(result: Result) -> list[str]:
    """What was left out, and the notes."""
    left_out = [f"Left out ({why}): {some(names)}." for why, names in result.get("left_out", {}).items()]
    return [*left_out, *result.get("notes", ())]


def _figures(fit: Result) -> dict[str, str]:
    return _LEVEL_FIGURES if fit["levels"] else _SCORE_FIGURES


def _section(title: str, rows: Sequence[Result], name: str, columns: Mapping[str, str]) -> Section:
    """Columns without any value are left out."""
    shown = {key: label for key, label in columns.items() if any(_cell(row.get(key)) for row in rows)}
    is_p = {key: "p" in key.split("_") for key in shown}
    cells = [[row[name], *((_p if is_p[key] else _cell)(row.get(key)) for key in shown)] for row in rows]
    return title, ["", *shown.values()], cells


def _cell(value: object) -> str:
    if isinstance(value, list):
        return " to ".join(_cell(end) or "undefined" for end in value) if any(map(_cell, value)) else ""
    return "" if value is None else f"{value:z.3f}" if isinstance(value, float) else str(value)


def _p(value: float | None, equals: str = "") -> str:
    return "" if value is None else "<= 0.001" if value <= 0.001 else f"{equals}{value:.3f}"
