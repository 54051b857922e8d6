"""Links from a document to a file."""

import os
from functools import cache
from pathlib import Path
from urllib.parse import quote


def link(folder: Path, target: Path) -> str:
    """The URL of `target` for a document in `folder`: relative, so that the two can move together."""
    return _folder_link(folder.absolute(), target.absolute().parent) + quote(os.fsencode(target.name))


@cache
def _folder_link(folder: Path, target: Path) -> str:
    try:
        return f"./{quote(os.fsencode(Path(os.path.relpath(target, folder)).as_posix()))}/"
    except ValueError:  # on another drive
        return f"{target.as_uri()}/"
