"""The one cache of results, for stages, models, exports and rating features alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from phonoflu.support.digests import digest


class Cache:
    """One recording's results as JSON, by a digest of their inputs. Only those in `used` are worth storing again."""

    def __init__(self, stored: Mapping[str, Any] | None = None) -> None:
        self._stored = {key: value for key, value in (stored or {}).items() if ":" in key}
        self.used: dict[str, Any] = {}
        self.computed: list[str] = list((stored or {}).get("computed", ()))

    def get(self, name: str, inputs: Sequence[object], compute: Callable[[], Any]) -> Any:
        key = f"{name}:{digest(*inputs)}"
        if key in self._stored:
            self.used[key] = self._stored[key]
        elif key not in self.used:
            self.used[key] = compute()
            self.computed.append(name)
        return self.used[key]

    def find(self, name: str, inputs: Sequence[object]) -> Any:
        """As `get`, but None if it would have to compute."""
        return self._stored.get(f"{name}:{digest(*inputs)}")

    def earlier(self, name: str) -> list[Any]:
        """What was stored under `name`, whatever its inputs were, in the order in which it was used."""
        return list(self._named(name).values())

    def reuse(self, name: str, number: int) -> Any:
        """One of the `earlier` results, which then counts as used."""
        key, self.used[key] = list(self._named(name).items())[number]
        return self.used[key]

    def keep_all_but(self, *names: str) -> None:
        """Let the stored results count as used, apart from those under these names."""
        self.used = {key: value for key, value in self._stored.items() if _name(key) not in names} | self.used

    def unfinished(self) -> dict[str, Any]:
        """What to store when the work will go on in another process."""
        return {**self._stored, **self.used, "computed": self.computed}

    @property
    def steps(self) -> set[str]:
        return set(map(_name, self.used))

    def _named(self, name: str) -> dict[str, Any]:
        return {key: value for key, value in self._stored.items() if _name(key) == name}


def _name(key: str) -> str:
    return key.rpartition(":")[0]
