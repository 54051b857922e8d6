"""Remembers what phonoflu wrote into a folder, so that it replaces its own files and never a person's edits."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from phonoflu.annotation.textgrid import as_written
from phonoflu.annotation.tiers import Grid, Tier
from phonoflu.support.digests import bytes_digest
from phonoflu.support.files import write_file

FORMAT = 1
NAME = ".phonoflu-written.json"


class Ledger:
    """`kept` lists the files that were left as they are, because they differ from what was last written."""

    def __init__(self, folder: Path, digests: dict[str, str]) -> None:
        self.folder, self.digests = folder, digests
        self.written: list[Path] = []
        self.kept: list[Path] = []

    def _is_ours(self, name: str, content: bytes) -> bool:
        return self.digests.get(name) == bytes_digest(content)

    def _remember(self, name: str, content: bytes) -> None:
        self.digests[name] = bytes_digest(content)

    def write(self, name: str, content: str | bytes) -> None:
        """Write the file `name`, below the folder, unless someone else made or changed it."""
        path, data = self.folder / name, content.encode() if isinstance(content, str) else content
        if path.exists() and (present := path.read_bytes()) != data and not self._is_ours(name, present):
            self.kept.append(path)
            return
        write_file(path, data)
        self._remember(name, data)
        self.written.append(path)

    def put_tier(self, grid: Grid, tier: Tier, key: str, path: Path) -> Grid:
        """Add a tier to the grid of the file `path`, or renew it there unless someone has edited it."""
        tier, key = as_written(tier, grid.start, grid.end), f"{key}/{tier.name}"
        earlier = [other for other in grid.tiers if other.name == tier.name]
        if any(other.digest != tier.digest and not self._is_ours(key, other.digest.encode()) for other in earlier):
            self.kept.append(path)
            return grid
        self._remember(key, tier.digest.encode())
        renewed = [tier if other.name == tier.name else other for other in grid.tiers]
        return replace(grid, tiers=renewed if earlier else [*renewed, tier])

    def remove_others(self, spared: Iterable[str] = ()) -> None:
        """Delete the unchanged files of earlier runs that this run neither wrote nor kept, but for those `spared`."""
        current = {*self.written, *self.kept, *(self.folder / name for name in spared)}
        for name in list(self.digests):
            path = self.folder / name
            ours = ".." not in path.parts[len(self.folder.parts) :] and path.is_relative_to(self.folder)
            if ours and path not in current and path.is_file() and self._is_ours(name, path.read_bytes()):
                path.unlink()
                del self.digests[name]


@contextmanager
def open_ledger(folder: Path) -> Iterator[Ledger]:
    """The folder's ledger, saved on leaving. Without one, or with a damaged one, every file counts as a person's."""
    digests: dict[str, str] = {}
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads((folder / NAME).read_bytes())
        digests = dict(stored["digests"]) if stored["format"] == FORMAT else {}
    try:
        yield Ledger(folder, digests)
    finally:
        if digests:
            write_file(folder / NAME, json.dumps({"format": FORMAT, "digests": digests}))
