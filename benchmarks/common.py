"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier, Tier
from phonoflu.corpus.recordings import Recording, find_recordings
from phonoflu.pipeline.graph import analyze_audio
from phonoflu.pipeline.settings import resolve

MANIFESTS = Path(__file__).parents[1] / "corpora_manifests"
COMMAND = Path(sys.executable).with_name("phonoflu")
ONE_CORE = {"LOKY_MAX_CPU_COUNT": "1"}
"""The environment in which phonoflu starts one worker at most."""


def corpus(name: str, **columns: str) -> list[Recording]:
    """The recordings of a manifest that have these values in their columns."""
    return [r for r in find_recordings([MANIFESTS / f"{name}.toml"]) if columns.items() <= r.columns.items()]


def by_speaker(recordings: Iterable[Recording]) -> list[list[Recording]]:
    def speaker(recording: Recording) -> str:
        return recording.columns["speaker"]

    return [list(group) for _, group in groupby(sorted(recordings, key=speaker), speaker)]


def samples_of(recordings: Iterable[Recording]) -> list[np.ndarray]:
    return [Audio.from_file(recording.audio).samples for recording in recordings]


def reference(recording: Recording, name: str) -> list[Interval]:
    """The events on one of the corpus's own tiers."""
    tier = recording.textgrid and read_textgrid(recording.textgrid).find(name)
    assert isinstance(tier, IntervalTier), f"{recording.id} has no tier {name}"
    return tier.labelled


def run_parts(*parts: Callable[[], None]) -> None:
    """Those that the command line names, or else all."""
    named = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or named:
        named[name]()


def run_stage(samples: np.ndarray, preset: str, stage: str) -> Tier:
    settings = resolve(preset)
    audio = Audio.from_samples(samples, as_recorded=settings["audio.as_recorded"])
    return analyze_audio(audio, settings, [stage])[0][stage]


def cpu_seconds(work: Callable[[], object], runs: int = 3) -> float:
    """The fastest of several runs, so that loading and compiling do not count."""
    times = []
    for _ in range(runs):
        start = _cpu_so_far()
        work()
        times.append(_cpu_so_far() - start)
    return min(times)


def _cpu_so_far() -> float:
    """Of this process, and of its children that have ended."""
    return time.process_time() + sum(os.times()[2:4])


def run(*call: object) -> None:
    """Wait also for the processes that outlive their parent, as the plug-in's do, so that their time counts."""
    process = subprocess.Popen(list(map(str, call)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, process_group=0)
    printed = process.communicate()[0].decode()
    assert process.returncode == 0, printed
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-process.pid, 0)


def held_to_avx2(scratch: Path) -> dict[str, str]:
    """An environment in which no library finds AVX-512. Needs a C compiler, and a Linux that can trap CPUID."""
    library = scratch / "avx2.so"
    run("cc", "-O2", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("avx2.c"))
    # A worker would otherwise turn on Python's fault handler, which takes the trap for a crash.
    return os.environ | {"LD_PRELOAD": str(library), "NUMBA_CACHE_DIR": str(scratch), "PYTHONFAULTHANDLER": ""}


def print_markdown(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    for row in chain((header, ["---"] * len(header)), rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print(flush=True)
