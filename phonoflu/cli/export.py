"""`phonoflu export`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


def export(
    out: Annotated[Path, Argument(help="An output folder.")],
    kind: Annotated[str, Option("--format", help="dejong2021, elan or events.")],
    jobs: Annotated[int | None, Option(min=1, help="Processes for acoustic measurements. Default: all cores.")] = None,
) -> None:
    """Write the results for the 2021 scripts' users, for ELAN, or as a table of events, under OUT/export.

    Example: phonoflu export results --format events
    """
    from phonoflu.exports import writing

    done = writing.export(out, kind, jobs=jobs)
    typer.echo(done.written[0] if len(done.written) == 1 else f"{len(done.written)} files in {done.folder}")
    for path in done.kept:
        typer.echo(f"{path} has edits of yours, and was left as it is. Move it away to export it anew.", err=True)
    for name, reason in done.failed.items():
        typer.echo(f"{name}: {reason}", err=True)
    if done.kept or done.failed:
        raise typer.Exit(1)
