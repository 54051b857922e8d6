"""The one cache of results, for stages, models, exports and rating features alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from phonoflu.support.digests import digest


class Cache:
    """One recording's results as JSON, by a digest of their inputs. Only those in `used` are worth storing again."""

    def __init__(self, stored: Mapping[str, Any] | None = None) -> None:
        self._stored = stored or {}
        self.used: dict[str, Any] = {}
        self.computed: list[str] = []

    def get(self, name: str, inputs: Sequence[object], compute: Callable[[], Any]) -> Any:
        key = f"{name}:{digest(*inputs)}"
        if key in self._stored:
            self.used[key] = self._stored[key]
        elif key not in self.used:
            self.used[key] = compute()
            self.computed.append(name)
        return self.used[key]

    def earlier(self, name: str) -> list[Any]:
        """What was stored under `name`, whatever its inputs were, in the order in which it was used."""
        return [value for key, value in self._stored.items() if key.rpartition(":")[0] == name]
