"""`phonoflu train fillers`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from phonoflu.cli.console import progress_bar, say
from phonoflu.cli.options import Json
from phonoflu.cli.sections import print_sections, say_left_out, show
from phonoflu.support.lists import split_commas


def fillers(
    inputs: Annotated[list[Path], Argument(help="An output folder, or recordings with TextGrids beside them.")],
    out: Annotated[Path, Option("--out", "-o", help="The model file to write.")] = Path("adapted.model"),
    tier: Annotated[str | None, Option(help="Your tier. Default: the corrected or accepted filled_pauses.")] = None,
    labels: Annotated[list[str] | None, Option(help="The labels that count, such as uh,um. Default: all.")] = None,
    group: Annotated[str | None, Option(help="The column to hold out by. Default: speaker, or the recording.")] = None,
    folds: Annotated[int, Option(help="The number of folds in the cross-validation.")] = 5,
    scratch: Annotated[
        bool, Option("--scratch", help="Fit a new detector, rather than adapt the shipped one.")
    ] = False,
    encoder_folder: Annotated[str, Option(help="The folder of the speech encoder, if it is not downloaded.")] = "",
    as_json: Json = False,
) -> None:
    """Adapt the filled-pause detector to your labels, and compare it with the shipped one on held-out speakers.

    Example: phonoflu train fillers results -o dutch.model
    """
    from phonoflu.training.fillers.adapt import train_fillers

    with progress_bar() as progress:
        summary = train_fillers(
            inputs, out, tier=tier, labels=split_commas(labels), group=group, folds=folds, scratch=scratch,
            encoder_folder=encoder_folder, progress=progress,
        )  # fmt: skip
    show(summary, as_json, _print_figures)
    say_left_out(summary["skipped"].values(), summary["failed"])
    if summary["trained"] is None:
        say(f"All labels are from one {summary['group']}, so none could be held out, and the new model is untested.")
    elif (summary["trained"]["f1"] or 0) <= (summary["shipped"]["f1"] or 0):
        say("The new model did no better than the shipped one. Keep to that, or label more recordings.")
    if summary["trained"] and summary["group"] == "recording":
        say("Recordings were held out, which flatters the model if speakers recur. Add a column 'speaker' to a table.")
    typer.echo(f"Use the model with: phonoflu analyze INPUT -o OUT --model {out}", err=as_json)
    if summary["failed"]:
        raise typer.Exit(1)


def _print_figures(summary: dict[str, Any]) -> None:
    def shown(value: float | None) -> str:
        return "-" if value is None else f"{value:.2f}"

    models = {"shipped": summary["shipped"], f"new, held out by {summary['group']}": summary["trained"]}
    rows = [
        [
            name,
            *(shown(figures[key]) for key in ("precision", "recall", "f1")),
            "-" if None in figures["intervals"]["f1"] else " to ".join(map(shown, figures["intervals"]["f1"])),
        ]
        for name, figures in models.items()
        if figures
    ]
    title = f"{summary['filled_pauses']} filled pauses in {summary['recordings']} recordings"
    print_sections([(title, ["model", "precision", "recall", "F1", "its 95% interval"], rows)])
