"""Small tables of figures, in the terminal."""

from collections.abc import Iterable, Sequence

import typer


def print_sections(sections: Iterable[tuple[str, Sequence[str], Sequence[Sequence[str]]]]) -> None:
    """Each section is a title, a header and rows."""
    for title, header, rows in sections:
        first, *others = (max(map(len, column)) for column in zip(header, *rows, strict=True))
        typer.secho(title, bold=True)
        for name, *cells in (header, *rows):
            typer.echo("   ".join([f"  {name.ljust(first)}", *map(str.rjust, cells, others)]).rstrip())
        typer.echo()
