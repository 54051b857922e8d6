"""Which methods and libraries made a result."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

from phonoflu.version import __version__

# The steps that are no stage. As with a stage's method, raise a version whenever the step's output changes.
DECODING = 2
COUNTING = 4
FORMANT_SLOPES = 1


class Origin(NamedTuple):
    """How one step is done. `model` is a shipped model's name or a path, and `digest` that of its file."""

    method: str
    version: int | str
    model: str = ""
    digest: str = ""


def changed_methods(then: Mapping[str, Origin], now: Mapping[str, Origin]) -> list[str]:
    """The steps that were asked for in the same way both times, and yet are done differently."""
    shared = ((step, then[step], now[step]) for step in now if step in then)
    return [
        step
        for step, old, new in shared
        if (old.method, old.model) == (new.method, new.model)
        and (old.version != new.version or old.digest not in ("", new.digest))
    ]


def described(steps: Iterable[str]) -> str:
    words = {
        "decoding": "the decoding of audio files",
        "counting": "the counting",
        "formant_slopes": "the formant slopes",
    }
    return ", ".join(words.get(step, PurePath(step).name) for step in steps)


def merged_versions(made_by: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """Each program's version, or its versions with "and" between them."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for each in made_by:
        for program, version in each.items():
            found[program][version] = None
    return {program: " and ".join(sorted(each)) for program, each in found.items()}


@cache
def versions() -> dict[str, str]:
    import platform
    from importlib.metadata import version

    import parselmouth

    libraries = {name: version(name) for name in ("av", "numba", "numpy", "onnxruntime", "soxr")}
    own = {"phonoflu": __version__, "praat": parselmouth.PRAAT_VERSION, "parselmouth": parselmouth.VERSION}
    return {**own, "python": platform.python_version(), **libraries}
