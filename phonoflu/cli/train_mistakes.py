"""`phonoflu train mistakes`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from phonoflu.cli.options import Json
from phonoflu.cli.sections import print_sections, say_left_out, show
from phonoflu.support.lists import split_commas

_FIGURES = ("accuracy", "precision", "recall", "specificity", "f1")


def mistakes(
    inputs: Annotated[list[Path], Argument(help="Recordings with TextGrids, or a table that lists one word per file.")],
    out: Annotated[Path, Option("--out", "-o", help="The model file to write, such as espace.model.")],
    judge: Annotated[list[str], Option(help="A judge's tier or column. Repeat it for each judge.")],
    mistake: Annotated[str, Option(help="The labels of words with the mistake, such as e,wrong.")] = "e",
    correct: Annotated[str, Option(help="The labels of words without it.")] = "s,n",
    poor: Annotated[str, Option(help="The labels of words to drop for poor quality.")] = "r",
    method: Annotated[str, Option(help="svm, forest or knn. Its settings are found by grid search.")] = "svm",
    window: Annotated[float | None, Option(help="Seconds heard from the onset. Default: 95% of the words fit.")] = None,
    group: Annotated[str | None, Option(help="The column to hold out by. Default: speaker, or the recording.")] = None,
    protocol: Annotated[str, Option(help="grouped, or random to show a split by word beside it.")] = "grouped",
    name: Annotated[str, Option(help="The tier in which the model will mark its finds.")] = "mistakes",
    words: Annotated[str, Option(help="The tier whose words it will check. Without one, it takes phrases.")] = "words",
    as_json: Json = False,
) -> None:
    """Train a detector for one pronunciation mistake, from words that judges have labelled.

    Example: phonoflu train mistakes words.csv --judge judge1 --judge judge2 -o espace.model
    """
    from phonoflu.training.mistakes.train import train_mistakes
    from phonoflu.training.mistakes.words import Labels

    labels = Labels(*map(split_commas, (mistake, correct, poor)))
    summary = train_mistakes(
        inputs, out, judge, labels=labels, method=method, window=window, group=group, protocol=protocol, name=name,
        words=words,
    )  # fmt: skip
    show(summary, as_json, _print_figures)
    say_left_out((), summary["failed"])
    if summary["group"] == "recording":
        typer.echo(
            "Recordings were held out, not speakers, so the figures are too high if anyone speaks in several. "
            "List the recordings in a table with a column 'speaker'.",
            err=as_json,
        )
    typer.echo(f"Apply the model with: phonoflu analyze INPUT -o OUT --model {out}", err=as_json)
    if summary["failed"]:
        raise typer.Exit(1)


def _print_figures(summary: dict[str, Any]) -> None:
    splits = {f"by {summary['group']}": summary} | ({"random words": summary["random"]} if "random" in summary else {})
    figures = [[name, *(f"{split[name]:.1%}" for split in splits.values())] for name in _FIGURES]
    words = [[label, str(n), f"{summary['marked_by_label'][label]:.1%}"] for label, n in summary["labels"].items()]
    words += [[f"dropped: {reason}", str(count), ""] for reason, count in summary["dropped"].items()]
    print_sections([("Words", ["label", "n", "marked"], words), ("Cross-validated", ["held out", *splits], figures)])
    if summary["interval"]:
        typer.echo("The accuracy's 95% interval is {:.1%} to {:.1%}.".format(*summary["interval"]))
    typer.echo(f"Always giving the commoner answer scores {summary['commonest']:.1%}.")
    typer.echo(f"Test against chance: p = {summary['p_chance']:.3f}.")
