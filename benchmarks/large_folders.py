"""The CPU time of `agree`, `report` and `export` on output folders of many recordings, made by copying a few."""

import gc
import shutil
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path

import phonoflu
from benchmarks.common import cpu_seconds, print_markdown
from phonoflu.agreement.score import agree
from phonoflu.cli.main import GC_THRESHOLD
from phonoflu.exports.writing import export
from phonoflu.report.page import write_report
from phonoflu.study.folder import run_path
from phonoflu.study.state import read_state, state_path, textgrid_path, write_state

OUT = Path("out", "large_folders")
STUDY = Path(phonoflu.__file__).parent / "demo_data" / "study" / "recordings.csv"
FORMATS = ("elan", "events", "dejong2021")
COMMANDS: dict[str, Callable[[Path], object]] = {
    "agree": partial(agree, reference="fp_reference", tier="filled_pauses"),
    "report, the first time": write_report,
    "report, again": write_report,
    **{f"export {name}": partial(export, format=name, jobs=1) for name in FORMATS},
}


def enlarge(small: Path, large: Path, size: int) -> None:
    """The exports' acoustic measurements are copied too: they are made once, and grow with the audio's length."""
    run = read_state(run_path(small))
    entries = list(zip(map(str, range(size)), cycle(run["recordings"])))
    for kind in ("records", "vowel_acoustics", "syllable_features"):
        state_path(large, kind, "").parent.mkdir(parents=True)
        for name, entry in entries:
            if state_path(small, kind, entry["id"]).exists():
                shutil.copy(state_path(small, kind, entry["id"]), state_path(large, kind, name))
    for name, entry in entries:
        shutil.copy(textgrid_path(small, entry["id"]), textgrid_path(large, name))
    recordings = [entry | {"id": name, "columns": {"speaker": name[:-1]}} for name, entry in entries]
    write_state(run_path(large), run | {"recordings": recordings})


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[500, 5000])
    parser.add_argument("--no-exports", action="store_true", help="time only agree and report")
    arguments = parser.parse_args()
    gc.set_threshold(GC_THRESHOLD)  # as the command does
    sizes, small, large = arguments.sizes, OUT / "small", OUT / "large"
    commands = {name: work for name, work in COMMANDS.items() if not (arguments.no_exports and "export" in name)}
    shutil.rmtree(OUT, ignore_errors=True)
    minutes = phonoflu.analyze(STUDY, small, jobs=0).measures["duration_s"].sum() / 60
    for name in () if arguments.no_exports else FORMATS:
        first = cpu_seconds(partial(export, small, name, jobs=1), runs=1)
        print(f"export {name}, the first time: {first / minutes:.2f} CPU s per minute of audio")
    columns = []
    for size in sizes:
        enlarge(small, large, size)
        columns.append([f"{cpu_seconds(partial(work, large), runs=1):.1f}" for work in commands.values()])
        shutil.rmtree(large)
    print()
    print_markdown(["CPU s", *(f"{size:,} recordings" for size in sizes)], zip(commands, *columns, strict=True))


if __name__ == "__main__":
    main()
