"""Speed and memory, as ratios within one run. Name the parts to run; by default, the `USUAL` ones."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import starmap
from pathlib import Path
from unittest.mock import patch

import psutil
from threadpoolctl import threadpool_limits

import phonoflu
from benchmarks.baseline import baseline_seconds
from benchmarks.common import COMMAND, cpu_seconds, held_to_avx2, print_markdown, run
from benchmarks.material import write_mp3, write_recordings
from phonoflu.api.demo import DATA
from phonoflu.pipeline.presets import PRESETS

MINUTES, COPIES = 10, {"default": 6, "dejong2021": 1}
"""The default gets an hour, as copies of the baseline's minutes, so that its start weighs as it does in a study."""
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
CHOSEN = ("--set", "turns.measured=most")  # the material has several voices


def wall_seconds(*call: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, call)), check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def fresh(scratch: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=scratch))


def analyze(folder: Path, out: Path, *options: object) -> tuple[object, ...]:
    return COMMAND, "analyze", folder, "-o", out, *CHOSEN, *options


def cpu(scratch: Path, rates: tuple[int, ...] = (48_000, 16_000), presets: tuple[str, ...] = tuple(COPIES)) -> None:
    """The whole command on one core: its start, decoding, TextGrids, tables and report."""
    phonoflu.analyze(DATA / "demo.flac")  # the first run on a machine also compiles

    def row(rate: int, seconds: int) -> Iterator[str]:
        folder = write_recordings(fresh(scratch) / "in", MINUTES * 60 // seconds, seconds, rate)
        baseline = sum(map(baseline_seconds, sorted(folder.iterdir()))) / MINUTES
        yield from (f"{seconds} s", f"{rate / 1000:g} kHz", f"{baseline:.2f}")
        for preset in presets:
            study = fresh(scratch)
            for copy in range(COPIES[preset]):
                shutil.copytree(folder, study / str(copy), copy_function=os.link)
            call = analyze(study, fresh(scratch), "--preset", preset, "--jobs", 1)
            ours = cpu_seconds(partial(run, *call), runs=1) / (MINUTES * COPIES[preset])
            yield from (f"{ours:.2f}", f"{baseline / ours:.2f}×")

    print("CPU seconds per minute of audio, and speed against the baseline\n")
    header = ["Recordings of", "Rate", "Baseline", *(cell for preset in presets for cell in (preset, "Speed"))]
    print_markdown(header, (row(rate, seconds) for rate in rates for seconds in (300, 5)))


def avx2(scratch: Path) -> None:
    """`cpu` at 48 kHz as on a processor without AVX-512."""
    subprocess.run([sys.executable, "-m", "benchmarks.speed", "brief"], env=held_to_avx2(scratch), check=True)


def python(scratch: Path) -> None:
    """`phonoflu.analyze` in the caller's process against the command, with the libraries' threads left alone."""
    folder, free = write_recordings(scratch / "in", 4, 300, 48_000), ("env", *(f"-u{name}" for name in THREADS))
    script = "import sys, phonoflu; phonoflu.analyze(*sys.argv[1:], jobs=0)"
    calls = (sys.executable, "-c", script, folder, fresh(scratch)), analyze(folder, fresh(scratch), "--jobs", 1)
    here, command = (cpu_seconds(partial(run, *free, *call), runs=1) for call in calls)
    print_markdown(
        ["Python, CPU s", "The command", "Ratio"], [[f"{here:.1f}", f"{command:.1f}", f"{here / command:.2f}"]]
    )


def voices(scratch: Path) -> None:
    """What the stages noises and turns add to the default analysis at 48 kHz."""
    full, rows = PRESETS["default"], []
    bare = full._replace(stages=tuple(stage for stage in full.stages if stage not in ("noises", "turns")))
    for count, seconds in ((1, 300), (30, 5)):
        folder, times = write_recordings(scratch / str(seconds), count, seconds, 48_000), []
        for preset in (bare, full):
            with patch.dict(PRESETS, default=preset), threadpool_limits(1):
                times.append(cpu_seconds(partial(phonoflu.analyze, folder, jobs=0)) / (count * seconds / 60))
        rows.append([f"{count} × {seconds} s", *(f"{each:.2f}" for each in times), f"{times[1] / times[0] - 1:.0%}"])
    print_markdown(["Audio", "Without, CPU s a minute", "With", "Added"], rows)


def cores(scratch: Path) -> None:
    """Two workers against one, and a run with nothing to do against the first."""
    rows = []
    for count, seconds in ((600, 5), (10, 300), (1, 3600)):
        call = partial(analyze, write_recordings(scratch / str(seconds), count, seconds, 48_000))
        one, out = wall_seconds(*call(fresh(scratch), "--jobs", 1)), fresh(scratch)
        two = wall_seconds(*call(out, "--jobs", 2))
        again = min(wall_seconds(*call(out)) for _ in range(3))
        rows.append([f"{count} × {seconds} s", f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}×", f"{again / two:.1%}"])
    print_markdown(["Audio", "1 core, s", "2 cores, s", "Gain", "Unchanged, of the first run"], rows)


def memory(scratch: Path, cases: tuple[tuple[int, str, str], ...] = ((1, "stereo WAV", "default"),)) -> None:
    """The most that the command holds while it analyses hours of audio at 48 kHz, with all cores."""

    def row(hours: int, kind: str, preset: str) -> list[str]:
        folder = fresh(scratch) / "in"
        if kind.endswith("MP3"):
            write_mp3(folder, hours)
        else:
            write_recordings(folder, 1, hours * 3600, 48_000, 1 + kind.startswith("stereo"))
        largest = together = 0
        command = psutil.Popen(analyze(folder, fresh(scratch), "--preset", preset), stdout=subprocess.DEVNULL)
        while command.poll() is None:
            with suppress(psutil.Error):
                held = [each.memory_full_info() for each in (command, *command.children(recursive=True))]
                largest, together = max(largest, *(x.rss for x in held)), max(together, sum(x.pss for x in held))
            time.sleep(0.2)
        assert command.returncode == 0
        shutil.rmtree(folder)
        return [f"{hours} h, {kind}", preset, f"{largest / 1e9:.2f}", f"{together / 1e9:.2f}"]

    print_markdown(["Audio", "Preset", "Largest process, GB", "All together"], starmap(row, cases))


USUAL = (cpu, python, voices, cores, memory)
PARTS: dict[str, Callable[[Path], None]] = {
    **{part.__name__: part for part in (*USUAL, avx2)},
    "brief": partial(cpu, rates=(48_000,), presets=("default",)),
    "hours": partial(
        memory, cases=((10, "mono WAV", "default"), (10, "stereo MP3", "default"), (1, "mono WAV", "dejong2021"))
    ),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS))
    for name in parser.parse_args().parts or [part.__name__ for part in USUAL]:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))


if __name__ == "__main__":
    main()
