"""Which code and libraries made a result."""

from functools import cache
from pathlib import Path

from phonoflu.support.digests import bytes_digest
from phonoflu.version import __version__

_PACKAGE = Path(__file__).parents[1]


@cache
def code_digest(*layers: str) -> str:
    """A hash of these sub-packages' source. Unlike a version number, it cannot be forgotten when a method changes."""
    sources = sorted(path for layer in layers for path in (_PACKAGE / layer).rglob("*.py"))
    return bytes_digest(b"".join(path.read_bytes() for path in sources))


def versions() -> dict[str, str]:
    import platform
    from importlib.metadata import version

    import parselmouth

    libraries = {name: version(name) for name in ("av", "numba", "numpy", "onnxruntime", "soxr")}
    own = {"phonoflu": __version__, "praat": parselmouth.PRAAT_VERSION, "parselmouth": parselmouth.VERSION}
    return {**own, "python": platform.python_version(), **libraries}
