"""`phonoflu praat`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

app = typer.Typer(help="The Praat plug-in.\n\nExample: phonoflu praat install", no_args_is_help=True)


@app.command()
def install(
    preferences: Annotated[
        Path | None, Option(help="Praat's preferences folder, if it is not in the usual place.")
    ] = None,
) -> None:
    """Add phonoflu's buttons to Praat. Run it again after moving or upgrading phonoflu.

    Example: phonoflu praat install
    """
    from phonoflu import install_plugin

    installed = install_plugin(preferences)
    for folder in installed.folders:
        typer.echo(f"Installed {folder}")
    for backup in installed.backups:
        typer.echo(f"The script that you had changed is now {backup}")
    typer.echo("Restart Praat, select a Sound, and press 'Analyse fluency'. More is under New > phonoflu.")
