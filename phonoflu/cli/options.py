"""What several commands' options have in common."""

from collections.abc import Sequence
from typing import Annotated

from typer import Option

Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def split_commas(options: str | Sequence[str] | None) -> list[str]:
    """The items of an option that may be repeated, or list them with commas between."""
    texts = [options] if isinstance(options, str) else options or ()
    return [part.strip() for text in texts for part in text.split(",") if part.strip()]
