"""`phonoflu accept`."""

from pathlib import Path
from typing import Annotated

import typer

from phonoflu.cli.console import say, summarise


def accept(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="An output folder of phonoflu analyze.")],
    tier: Annotated[list[str], typer.Option("--tier", metavar="TIER", help="The tier that you checked.")],
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="The recordings; by default all.")] = None,
) -> None:
    """Mark a tier that you checked and found right.

    It is then kept like a corrected tier, and counts as yours in agreement and training.

    Example: phonoflu accept results anna_01 anna_02 --tier filled_pauses
    """
    from phonoflu.api import analysis as api

    analysis = api.accept(out, ids or (), tiers=tier, say=say)
    print(f"Accepted {', '.join(tier)}.")
    summarise(analysis)
