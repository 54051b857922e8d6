"""`phonoflu voice`."""

from pathlib import Path
from typing import Annotated

import typer

from phonoflu.cli.console import say, summarise


def voice(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="An output folder of phonoflu analyze.")],
    recording: Annotated[str, typer.Argument(metavar="ID", help="The recording.")],
    label: Annotated[str, typer.Argument(metavar="VOICE", help="Its label on the tier turns, such as S2.")],
) -> None:
    """Choose which of a recording's voices its row measures.

    Example: phonoflu voice results anna_01 S2
    """
    from phonoflu.api.analysis import choose_voice

    summarise(choose_voice(out, recording, label, say=say))
