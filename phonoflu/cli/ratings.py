"""`phonoflu ratings`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from phonoflu.cli.console import progress_bar
from phonoflu.cli.options import Json
from phonoflu.cli.sections import print_sections, show
from phonoflu.support.errors import UsageError
from phonoflu.support.lists import split_commas

app = typer.Typer(no_args_is_help=True)
app.info.help = """Relate the measures to listeners' ratings, and score new recordings.

    Example: phonoflu ratings fit results --ratings ratings.csv --target fluency
    """

Out = Annotated[Path, Argument(help="An output folder of phonoflu analyze.")]
Jobs = Annotated[int | None, Option(min=1, help="Processes that extract features. Default: one for each core.")]
Raters = Annotated[list[str] | None, Option("--rater", help="Only these raters; in a wide file, their columns.")]
Aggregate = Annotated[
    str | None,
    Option(help="The raters' plain mean or median. Default: the mean, adjusted for severity if there are gaps."),
]
Standardise = Annotated[bool, Option("--standardise", help="Make each rater's scores z-scores first.")]
Levels = Annotated[str | None, Option(help="The levels from lowest to highest, such as low,mid,high.")]


@app.command()
def reliability(
    ratings: Annotated[Path, Argument(help="A CSV or xlsx file of ratings, long or wide.")],
    target: Annotated[str | None, Option(help="Only this dimension.")] = None,
    raters: Raters = None,
    levels: Levels = None,
    aggregate: Aggregate = None,
    standardise: Standardise = False,
    save: Annotated[Path | None, Option(help="Write each recording's combined ratings to this CSV file.")] = None,
    as_json: Json = False,
) -> None:
    """Say how well the raters agree, how severe each is, and how their ratings are distributed.

    Example: phonoflu ratings reliability ratings.csv
    """
    from phonoflu.ratings.listeners.reliability import rater_reliability
    from phonoflu.ratings.wording import reliability_sections

    result = rater_reliability(
        ratings,
        target=target,
        raters=raters or (),
        levels=split_commas(levels),
        aggregate=aggregate,
        standardise=standardise,
        save=save,
    )
    _show(result, reliability_sections(result), as_json, *([f"Combined ratings: {save}"] if save else []))


@app.command()
def fit(
    out: Out,
    target: Annotated[str, Option(help="The rating: a column of the recordings' table, or of --ratings.")],
    ratings: Annotated[Path | None, Option(help="A CSV or xlsx file of ratings, long or wide.")] = None,
    raters: Raters = None,
    aggregate: Aggregate = None,
    standardise: Standardise = False,
    cutoffs: Annotated[str | None, Option(help="Grades at which levels begin, such as 7.5,9 (on the median).")] = None,
    levels: Levels = None,
    features: Annotated[
        list[str] | None,
        Option(
            help="measures (the default), speed-breakdown-repair, fontan2018, kondo2020, dejong2021, "
            "dejong2021-fillers, mfcc23, spectral34 or encoder. A + joins sets, and a comma compares them.",
        ),
    ] = None,
    predictor: Annotated[
        list[str] | None,
        Option(help="A measure or a column of yours. Without --features, only these."),
    ] = None,
    annotation: Annotated[str, Option(help="The tiers to measure: current, manual or automatic.")] = "current",
    window: Annotated[
        list[str] | None,
        Option(help="Seconds; 0 takes recordings whole. Several are compared."),
    ] = None,
    shift: Annotated[float, Option(help="Also train on windows that start this much later.")] = 0.0,
    speeds: Annotated[str | None, Option(help="Also train at these speeds, such as 0.9,1.1, or all.")] = None,
    mfccs: Annotated[int, Option(help="The number of MFCCs in mfcc23.")] = 20,
    method: Annotated[
        list[str] | None,
        Option(
            help="For scores: stepwise, linear, ridge, lasso, svr, rfr, two-step, within-linear (or -ridge, ...). "
            "For levels: svm, forest, knn, bayes, mlp, cnn, rnn, logistic, ordinal, cumulative, two-step-ordinal, "
            "best-ordinal. Several are compared.",
        ),
    ] = None,
    search: Annotated[bool, Option("--search", help="Tune the method by grid search, inside each fold.")] = False,
    keep: Annotated[int, Option(help="Keep only this many features. 0 keeps all.")] = 0,
    select: Annotated[str, Option(help="How --keep ranks features: univariate or trees.")] = "univariate",
    group: Annotated[str | None, Option(help="The column whose groups are held out. Default: speaker.")] = None,
    protocol: Annotated[str, Option(help="grouped, or random to add a split that ignores the groups.")] = "grouped",
    folds: Annotated[int, Option(help="The number of folds.")] = 10,
    seed: Annotated[int, Option(help="Draws other folds.")] = 0,
    save: Annotated[Path | None, Option(help="Where to save the model. Default: under OUT/ratings.")] = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Predict a rating or level from the recordings, test that on held-out speakers, and save the model.

    Example: phonoflu ratings fit results --ratings ratings.csv --target fluency
    """
    from phonoflu.ratings.candidates import Features
    from phonoflu.ratings.dataset import Target
    from phonoflu.ratings.features.base import NO_SET
    from phonoflu.ratings.features.windows import PAPER_SPEEDS
    from phonoflu.ratings.fit import fit_ratings
    from phonoflu.ratings.wording import fit_sections

    with progress_bar() as progress:
        result = fit_ratings(
            out,
            Target(target, ratings, raters or (), aggregate, standardise, _numbers(cutoffs), split_commas(levels)),
            features=Features(
                split_commas(features) or [NO_SET if predictor else "measures"],
                predictor or (),
                _numbers(window),
                shift,
                PAPER_SPEEDS if speeds == "all" else _numbers(speeds),
                mfccs,
                annotation,
            ),
            method=split_commas(method),
            group=group,
            protocol=protocol,
            search=search,
            keep=keep,
            select=select,
            folds=folds,
            seed=seed,
            save=save,
            jobs=jobs,
            progress=progress,
        )
    _show(result, fit_sections(result), as_json, f"Tables and plots: {result['folder']}", f"Model: {result['model']}")


@app.command()
def compare(
    out: Out,
    ratings: Annotated[Path, Option(help="A CSV or xlsx file of ratings, long or wide.")],
    target: Annotated[str, Option(help="The dimension that was rated.")],
    score: Annotated[str | None, Option(help="The automatic score: a column of measures.csv.")] = None,
    model: Annotated[str | None, Option(help="Or a model that gives the score.")] = None,
    rater_group: Annotated[
        list[str] | None, Option(help="The ratings' column that groups the raters, or NAME=RATER,RATER for each group.")
    ] = None,
    sample: Annotated[str | None, Option(help="A column that splits the speakers into separate samples.")] = None,
    per_recording: Annotated[bool, Option("--per-recording", help="Correlate recordings, not speakers.")] = False,
    raters: Raters = None,
    levels: Levels = None,
    aggregate: Aggregate = None,
    standardise: Standardise = False,
    as_json: Json = False,
) -> None:
    """Correlate an automatic score with each group of raters, and test whether the correlations differ.

    Example: phonoflu ratings compare results --ratings ratings.csv --target fluency --score speech_rate
    """
    from phonoflu.ratings.compare import compare_raters
    from phonoflu.ratings.dataset import Target
    from phonoflu.ratings.wording import compare_sections

    listed = [option.partition("=") for option in rater_group or ()]
    if len(listed) > 1 and not all(names for *_, names in listed):
        raise UsageError("Give --rater-group one column, or NAME=RATER,RATER for each group.")
    result = compare_raters(
        out,
        Target(target, ratings, raters or (), aggregate, standardise, levels=split_commas(levels)),
        score=score,
        model=model,
        rater_group=next((name for name, _, names in listed if not names), None),
        groups={name: split_commas(names) for name, _, names in listed if names},
        sample=sample,
        per_recording=per_recording,
    )
    _show(result, compare_sections(result), as_json)


@app.command()
def apply(
    out: Out,
    model: Annotated[str, Option(help="A file that ratings fit saved, or english-l2.")],
    allow_other_settings: Annotated[
        bool,
        Option("--allow-other-settings", help="Go on though OUT was analysed with other settings than the model's."),
    ] = False,
    save: Annotated[Path | None, Option(help="Where to write the table. Default: under OUT/ratings.")] = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Score analysed recordings with a saved model. One that works on windows adds a tier to their TextGrids.

    Example: phonoflu ratings apply new_results --model fluency.model
    """
    from phonoflu.ratings.apply import apply_model

    with progress_bar() as progress:
        result = apply_model(
            out, model, allow_other_settings=allow_other_settings, save=save, jobs=jobs, progress=progress
        )
    _show(
        result, [], as_json, f"Scored {result['scored']} of {len(result['predictions'])} recordings: {result['table']}"
    )
    if result["failed"]:
        raise typer.Exit(1)


@app.command()
def windows(
    out: Out,
    window: Annotated[float, Option(help="The length of a window, in seconds.")] = 5.0,
    shift: Annotated[float, Option(help="Add a second tier, of windows that start this much later.")] = 0.0,
    as_json: Json = False,
) -> None:
    """Add the fixed windows that ratings fit cuts to each TextGrid, as a tier.

    Example: phonoflu ratings windows results --window 5 --shift 2.5
    """
    from phonoflu.ratings.marking import mark_windows

    result = mark_windows(out, window=window, shift=shift)
    _show(result, [], as_json, f"{result['windows']} windows are in the TextGrids in {out}.")


def _numbers(options: str | Sequence[str] | None) -> list[float]:
    try:
        return [float(part) for part in split_commas(options)]
    except ValueError as error:
        raise UsageError(f"'{','.join(split_commas(options))}' is not a list of numbers, such as 0.9,1.1.") from error


def _show(result: Mapping[str, Any], sections: Sequence[Any], as_json: bool, *closing: str) -> None:
    from phonoflu.ratings.wording import remarks

    show(result, as_json, lambda _: print_sections(sections), *remarks(result), *closing)
