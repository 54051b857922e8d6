"""Short hashes. Output folders store them, so a change here needs a new record format."""

import hashlib
import json


def digest(*parts: object) -> str:
    """A hash of anything that JSON can hold."""
    return bytes_digest(json.dumps(parts, sort_keys=True).encode())


def bytes_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
