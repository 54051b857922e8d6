"""A command's figures: as small tables, or as JSON."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import typer

_UNLIMITED = 100_000  # columns: a long name is neither wrapped nor cut


def show(result: Mapping[str, Any], as_json: bool, print_figures: Callable[[Any], None], *notes: str) -> None:
    """Print the result, and then the notes. Beside JSON they go to standard error, so that the output parses."""
    if as_json:
        typer.echo(json.dumps(result, indent=2))
    else:
        print_figures(result)
    for note in notes:
        typer.echo(note, err=as_json)


def print_sections(sections: Iterable[tuple[str, Sequence[str], Sequence[Sequence[str]]]]) -> None:
    """Each section is a title, a header and rows. One without rows is left out."""
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Column, Table

    console = Console(width=_UNLIMITED, markup=False, emoji=False, highlight=False)
    for title, (first, *others), rows in sections:
        if rows:
            columns = (Column(name, justify="right") for name in others)
            table = Table(first, *columns, box=None, header_style="", padding=(0, 0, 0, 3), pad_edge=False)
            for row in rows:
                table.add_row(*row)
            console.print(title, style="bold")
            console.print(Padding.indent(table, 2))
            console.print()


def say_left_out(skipped: Iterable[str], failed: Mapping[str, str]) -> None:
    """Count the causes for which a training skipped recordings, and name each recording that failed."""
    for cause, count in Counter(skipped).items():
        typer.echo(f"Left out {count} recording{'s' * (count > 1)}. {cause}", err=True)
    for recording, cause in failed.items():
        typer.echo(f"Left out {recording}: {cause}", err=True)
