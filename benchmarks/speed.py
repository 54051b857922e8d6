"""Speed and memory, as ratios within one run. Name the parts to run; by default, all but `hours`."""

import shutil
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from unittest.mock import patch

import psutil
from threadpoolctl import threadpool_limits

import phonoflu
from benchmarks.baseline import baseline_seconds
from benchmarks.common import cpu_seconds, print_markdown
from benchmarks.material import write_recordings
from phonoflu.api.demo import DATA
from phonoflu.pipeline.presets import PRESETS

COMMAND = (sys.executable, "-m", "phonoflu")
CHOSEN = ("--set", "turns.measured=most")  # the material has several voices


def wall_seconds(*call: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, call)), check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def fresh(scratch: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=scratch))


def cpu(scratch: Path) -> None:
    """The whole Python call, with decoding, TextGrids, tables and report, on one core and with the models loaded."""
    rows = []
    for rate in (16_000, 44_100, 48_000):
        for count, seconds in ((2, 300), (60, 5)):
            folder = write_recordings(scratch / f"{rate}-{seconds}", count, seconds, rate)
            minutes, baseline = count * seconds / 60, sum(map(baseline_seconds, sorted(folder.iterdir())))
            row: list[object] = [f"{count} × {seconds} s", f"{rate / 1000:g} kHz", f"{baseline / minutes:.2f}"]
            for preset in ("default", "dejong2021"):
                phonoflu.analyze(DATA / "demo.flac", preset=preset)
                with threadpool_limits(1):
                    ours = cpu_seconds(partial(phonoflu.analyze, folder, fresh(scratch), preset=preset, jobs=0), runs=1)
                row += [f"{ours / minutes:.2f}", f"{baseline / ours:.2f}×"]
            rows.append(row)
    print("CPU seconds per minute of audio, and speed against the baseline\n")
    print_markdown(["Audio", "Rate", "Baseline", "default", "Speed", "dejong2021", "Speed"], rows)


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
    for count, seconds in ((1000, 5), (16, 300)):
        analyze = (*COMMAND, "analyze", write_recordings(scratch / str(seconds), count, seconds), *CHOSEN, "-o")
        one, out = wall_seconds(*analyze, fresh(scratch), "--jobs", 1), fresh(scratch)
        two = wall_seconds(*analyze, out, "--jobs", 2)
        again = min(wall_seconds(*analyze, out) for _ in range(3))
        rows.append([f"{count} × {seconds} s", f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}×", f"{again / two:.1%}"])
    print_markdown(["Audio", "1 worker, s", "2 workers, s", "Gain", "Unchanged, of the first run"], rows)


def memory(scratch: Path, cases: tuple[tuple[int, int, str], ...] = ((1, 2, "default"),)) -> None:
    """The most that any one process holds while it analyses hours of audio at 48 kHz."""
    rows = []
    for hours, channels, preset in cases:
        folder = write_recordings(fresh(scratch) / "in", 1, hours * 3600, 48_000, channels)
        start, peak = time.perf_counter(), 0
        run = psutil.Popen(
            [*COMMAND, "analyze", folder, *CHOSEN, "-o", fresh(scratch), "--preset", preset], stdout=subprocess.DEVNULL
        )
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, *(each.memory_info().rss for each in (run, *run.children(recursive=True))))
            time.sleep(0.05)
        assert run.returncode == 0
        rows.append([f"{hours} h", channels, preset, f"{time.perf_counter() - start:.0f}", f"{peak / 1e6:.0f}"])
        shutil.rmtree(folder)
    print_markdown(["Audio", "Channels", "Preset", "Seconds", "Peak MB"], rows)


PARTS: dict[str, Callable[[Path], None]] = {
    **{part.__name__: part for part in (cpu, voices, cores, memory)},
    "hours": partial(memory, cases=((1, 1, "default"), (10, 1, "default"), (1, 1, "dejong2021"))),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS))
    for name in parser.parse_args().parts or list(PARTS)[:-1]:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))


if __name__ == "__main__":
    main()
