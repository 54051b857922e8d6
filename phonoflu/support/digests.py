"""Short hashes. Output folders store them, so a change here needs a new record format."""

import hashlib
import json
from collections.abc import Iterable
from itertools import islice

_LENGTH = 24


def digest(*parts: object) -> str:
    """A hash of anything that JSON can hold."""
    return bytes_digest(json.dumps(parts, sort_keys=True).encode())


def lists_digest(*lists: Iterable[object]) -> str:
    """The `digest` of these as lists, without holding a whole one."""
    hashed = hashlib.sha256()
    for number, items in enumerate(map(iter, lists)):
        hashed.update(b"], [" if number else b"[[")
        comma = b""
        while batch := list(islice(items, 5000)):
            hashed.update(comma + json.dumps(batch).encode()[1:-1])
            comma = b", "
    hashed.update(b"]]")
    return hashed.hexdigest()[:_LENGTH]


def bytes_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_LENGTH]
