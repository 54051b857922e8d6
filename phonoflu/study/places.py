"""Paths in an output folder, which may be moved or copied, alone or together with its recordings."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from phonoflu.corpus.recordings import RECORDS_FOLDER


def absolute(path: str | os.PathLike[str]) -> Path:
    """Links are not resolved, since that would change a recording's name."""
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100


def valid_text(path: str) -> str:
    """A file's name need not be valid Unicode, but TOML must be."""
    return path.encode(errors="replace").decode()


@dataclass(frozen=True)
class Places:
    """`out` is the output folder, and `then` is where it was at its last run, if that is known."""

    out: Path
    then: Path | None

    @cached_property
    def here(self) -> Path:
        """The folder under the name that it had, if that still leads to it: through a link, `..` is elsewhere."""
        return self.then if self.then and self.then.exists() and self.then.samefile(self.out) else self.out

    @cached_property
    def _is_copy(self) -> bool:
        return self.then is None or (self.then / RECORDS_FOLDER).exists()

    def relative(self, path: Path) -> str:
        """From the output folder, unless the two have nothing in common."""
        if path.parts[:2] != self.here.parts[:2]:
            return path.as_posix()
        return Path(os.path.relpath(path, self.here)).as_posix()

    def shown(self, path: Path) -> str:
        """As it stands in the settings file."""
        return valid_text(self.relative(path))

    def store(self, path: Path) -> str:
        return f"{path}\n{self.relative(path)}"

    def restore(self, stored: str) -> Path:
        """A stored path. A copy of a project uses its own files; a folder that moved alone uses the old ones."""
        old, _, relative = stored.rpartition("\n")
        if not old:
            return absolute(self.here / Path(relative).expanduser())
        if self.here == self.then:
            return Path(old)
        near, far = absolute(self.here / relative), Path(old)
        # In a copy, a file that is gone from its folder was still there. The folders above OUT tell nothing.
        is_near = near.exists() or (near.parent.exists() and near.parent not in self.here.parents)
        if far.is_absolute() and far.exists():
            return near if is_near and self._is_copy else far
        return far if far.is_absolute() and not is_near and (far.parent.exists() or not near.parent.exists()) else near
