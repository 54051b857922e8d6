"""Which methods and libraries made a result."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from phonoflu.version import __version__

# The steps that are no stage. As with a stage's method, raise a version whenever the step's output changes.
DECODING = 2
COUNTING = 1
FORMANT_SLOPES = 1


class Origin(NamedTuple):
    """How one step is done. `model` is a shipped model's name or a path, and `digest` that of its file."""

    method: str
    version: int | str
    model: str = ""
    digest: str = ""


def changed_methods(then: Mapping[str, Origin], now: Mapping[str, Origin]) -> list[str]:
    """The steps that were asked for in the same way both times, and yet are done differently."""
    same = (step for step in now if step in then and then[step].method == now[step].method)
    return [step for step in same if then[step].model == now[step].model and then[step] != now[step]]


@cache
def versions() -> dict[str, str]:
    import platform
    from importlib.metadata import version

    import parselmouth

    libraries = {name: version(name) for name in ("av", "numba", "numpy", "onnxruntime", "soxr")}
    own = {"phonoflu": __version__, "praat": parselmouth.PRAAT_VERSION, "parselmouth": parselmouth.VERSION}
    return {**own, "python": platform.python_version(), **libraries}
