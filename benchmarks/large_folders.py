"""The CPU time of `agree`, `report` and `export` on output folders of many recordings, made by copying a few."""

import os
import shutil
from argparse import ArgumentParser
from functools import partial
from itertools import cycle
from pathlib import Path

import phonoflu
from benchmarks.common import COMMAND, ONE_CORE, cpu_seconds, print_markdown, run
from benchmarks.material import write_recordings
from phonoflu.study.folder import run_path
from phonoflu.study.state import read_state, state_path, textgrid_path, write_state
from phonoflu.support.collecting import collect_seldom

OUT = Path("out", "large_folders")
STUDY = Path(phonoflu.__file__).parent / "demo_data" / "study" / "recordings.csv"
FORMATS = ("elan", "events", "dejong2021")
COMMANDS = {
    "`report`, the first time": "report",
    "`report`, again": "report",
    "`agree`": "agree --reference fp_reference --tier filled_pauses",
    **{f"`export --format {name}`": f"export --format {name}" for name in FORMATS},
}


def enlarge(small: Path, large: Path, size: int) -> None:
    """The exports' acoustic measurements are copied too: they are made once, and grow with the audio's length."""
    state = read_state(run_path(small))
    entries = list(zip(map(str, range(size)), cycle(state["recordings"])))
    for kind in ("records", "vowel_acoustics", "syllable_features"):
        state_path(large, kind, "").parent.mkdir(parents=True)
        for name, entry in entries:
            if state_path(small, kind, entry["id"]).exists():
                shutil.copy(state_path(small, kind, entry["id"]), state_path(large, kind, name))
    for name, entry in entries:
        shutil.copy(textgrid_path(small, entry["id"]), textgrid_path(large, name))
    recordings = [entry | {"id": name, "columns": {"speaker": name[:-1]}} for name, entry in entries]
    write_state(run_path(large), state | {"place": str(large.absolute()), "recordings": recordings})


def first_events() -> None:
    """The first export of events against the analysis, in this process and with the models loaded."""
    inputs = {
        "5 minutes, WAV at 48 kHz": write_recordings(OUT / "long", 1, 300, 48_000),
        "60 clips of 5 s, WAV at 48 kHz": write_recordings(OUT / "clips", 60, 5, 48_000),
        "the demo's study, Opus": STUDY,
    }
    rows = []
    for number, (name, recordings) in enumerate(inputs.items()):
        out = OUT / str(number)
        analysis = cpu_seconds(partial(phonoflu.analyze, recordings, out, jobs=0), runs=1)
        first, again = (cpu_seconds(partial(phonoflu.export, out, "events", jobs=1), runs=1) for _ in range(2))
        rows.append([name, f"{analysis:.2f}", f"{first / analysis:.1%}", f"{again / analysis:.1%}"])
    print_markdown(["Audio", "Analysis, CPU s", "First export of events", "Again"], rows)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[500, 5000])
    parser.add_argument("--no-exports", action="store_true", help="time only agree and report")
    arguments = parser.parse_args()
    os.environ.update(ONE_CORE)
    collect_seldom()  # as the command does
    sizes, small, large = arguments.sizes, OUT / "small", OUT / "large"
    commands = {name: line for name, line in COMMANDS.items() if not (arguments.no_exports and "export" in name)}
    shutil.rmtree(OUT, ignore_errors=True)
    phonoflu.analyze(STUDY, small, jobs=0)
    if not arguments.no_exports:
        for name in FORMATS:
            phonoflu.export(small, name)
        first_events()
    columns = []
    for size in sizes:
        enlarge(small, large, size)
        calls = (partial(run, COMMAND, *line.split(), large) for line in commands.values())
        columns.append([f"{cpu_seconds(call, runs=1):.1f}" for call in calls])
        shutil.rmtree(large)
    print_markdown(["CPU s", *(f"{size:,} recordings" for size in sizes)], zip(commands, *columns, strict=True))


if __name__ == "__main__":
    main()
