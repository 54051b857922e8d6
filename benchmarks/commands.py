"""The CPU seconds of each command through each interface that offers it, with one worker, on the demo's study.

Name the rows to run by their first words, such as `ratings` or "export --format elan". Needs Linux.
"""

import ctypes
import os
import shlex
import shutil
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import phonoflu
from benchmarks.common import COMMAND, ONE_CORE, cpu_seconds, print_markdown, run
from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.api.demo import DATA
from phonoflu.corpus.tables import read_table, write_table

MAKE = ("make", "-f", Path(__file__).parents[1] / "Makefile", f"PHONOFLU={COMMAND}")
INCLUDES = "".join(f"\ninclude ../procedures/{name}.proc" for name in ("phonoflu", "analysing", "checking"))
OPEN_FIRST = '@startChecking: here$ + "/out", "filled_pauses", ""\n'
RATED = phonoflu.Target("fluency", "ratings.csv")
SET_CHILD_SUBREAPER = 36


class Row(NamedTuple):
    """A command, as its `name` and the `rest` of its arguments; and the same in Python, for make and in Praat."""

    name: str
    rest: str = ""
    python: Callable[[], object] | None = None
    make: str = ""
    praat: str = ""
    sizes: tuple[int, ...] = (18, 54)


def analysis(options: str, inputs: str = "table.csv", larger: int = 18, **keywords: object) -> Row:
    settings, model = "words=yes" * ("words" in keywords), "english-l2" * ("models" in keywords)
    return Row(
        f"analyze {options}".strip(),
        f"{inputs} -o new",
        partial(phonoflu.analyze, inputs, "new", **keywords),
        f"measures INPUT={inputs} OUT=new ARGS='{options}'",
        f'@analyseFolder: here$ + "/{inputs}", here$ + "/new", "", "", "{settings}", "{model}"',
        (1, larger),
    )


ROWS = (
    analysis(""),
    analysis("--words", larger=4, words=True),
    analysis("--words", "audio", larger=3, words=True)._replace(name="analyze audio --words", rest="-o new"),
    analysis("--model english-l2", larger=9, models=["english-l2"]),
    Row(
        "analyze audio/0.opus",
        "-o new",
        partial(phonoflu.analyze, "audio/0.opus"),
        "measures INPUT=audio/0.opus OUT=new",
        'Read from file: here$ + "/audio/0.opus"\nrunScript: "analyse_now.praat"',
        (1,),
    ),
    Row(
        "analyze -o out",
        python=partial(phonoflu.analyze, out="out"),
        make="measures OUT=out",
        praat='@analyseFolder: "", here$ + "/out", "", "", "", ""',
    ),
    Row(
        "accept out 0",
        "--tier filled_pauses",
        partial(phonoflu.accept, "out", "0", tiers="filled_pauses"),
        praat=OPEN_FIRST + 'runScript: "save_checked.praat"',
    ),
    Row(
        "voice",
        "out 0 S1",
        partial(phonoflu.choose_voice, "out", "0", "S1"),
        praat=OPEN_FIRST + '@measureVoice: selected ("TextGrid"), 1',
    ),
    Row(
        "agree",
        "out --reference fp_reference --tier filled_pauses",
        partial(phonoflu.agree, "out", "fp_reference", "filled_pauses"),
        "agreement OUT=out REFERENCE=fp_reference",
    ),
    Row("report", "out", partial(phonoflu.update_report, "out"), "report OUT=out"),
    Row("report --copy-audio", "out", partial(phonoflu.update_report, "out", copy_audio=True)),
    *(
        Row(f"export --format {name}", "out", partial(phonoflu.export, "out", name))
        for name in ("events", "elan", "dejong2021")
    ),
    Row("ratings reliability", "ratings.csv", partial(phonoflu.rater_reliability, "ratings.csv")),
    Row("ratings fit", "out --ratings ratings.csv --target fluency", partial(phonoflu.fit_ratings, "out", RATED)),
    Row("ratings apply", "out --model ../rated.model", partial(phonoflu.apply_model, "out", "../rated.model")),
    Row(
        "ratings compare",
        "out --ratings ratings.csv --target fluency --score speech_rate",
        partial(phonoflu.compare_raters, "out", RATED, score="speech_rate"),
    ),
    Row("ratings windows", "out", partial(phonoflu.mark_windows, "out")),
    Row(
        "train glm",
        "out -o new/my.model --tier judge",
        partial(phonoflu.train_glm, "out", "new/my.model", tiers=["judge"]),
    ),
    Row(
        "train fillers",
        "table.csv -o new/my.model --tier fp_reference",
        partial(phonoflu.train_fillers, "table.csv", "new/my.model", tier="fp_reference"),
        sizes=(6, 18),
    ),
    Row(
        "train mistakes",
        "table.csv -o new/my.model --judge judge",
        partial(phonoflu.train_mistakes, ["table.csv"], "new/my.model", ["judge"]),
    ),
    Row("demo", "-o new", partial(phonoflu.run_demo, "new"), "demo", sizes=(1,)),
    Row("settings", python=partial(phonoflu.describe_settings, "default"), sizes=(1,)),
    Row("praat install", "--preferences new", partial(phonoflu.install_plugin, "new"), sizes=(1,)),
    Row("--help", sizes=(1,)),
)


@cache
def study(scratch: Path, size: int) -> Path:
    """The demo's recordings, repeated under new ids, with a `judge` who finds a mistake in every other second."""
    folder, source, rows, ratings = scratch / str(size), DATA / "study", [], []
    (folder / "audio").mkdir(parents=True)
    given = read_table(source / "ratings.csv").rows
    for name, row in zip(map(str, range(size)), cycle(read_table(source / "recordings.csv").rows)):
        shutil.copy(source / row["audio"], folder / "audio" / f"{name}.opus")
        grid = read_textgrid(source / f"{row['id']}.TextGrid")
        judge = IntervalTier("judge", [Interval(at, at + 0.5, "es"[at % 2]) for at in range(1, 5)])
        write_textgrid(replace(grid, tiers=[*grid.tiers, judge]), folder / "audio" / f"{name}.TextGrid")
        rows.append(row | {"id": name, "audio": f"audio/{name}.opus"})
        ratings += [rating | {"id": name} for rating in given if rating["id"] == row["id"]]
    for name, table in (("table.csv", rows), ("ratings.csv", ratings)):
        write_table(folder / name, table, list(table[0]))
    if size in Row._field_defaults["sizes"]:
        phonoflu.analyze(folder / "table.csv", folder / "out", jobs=0)
        shutil.copytree(folder / "out", folder / "analysed")
    return folder


def press(script: Path, lines: str) -> None:
    script.write_text(f'here$ = "{Path.cwd()}"\n{lines}{INCLUDES}\n', encoding="utf-8")
    run("praat", "--no-pref-files", "--no-plugins", "--run", script)


def seconds(work: Callable[[], object], folder: Path) -> float:
    """Of this process and its children, with the study as its analysis left it."""
    for name in ("new", "out", "phonoflu-demo"):
        shutil.rmtree(folder / name, ignore_errors=True)
    if (folder / "analysed").exists():
        shutil.copytree(folder / "analysed", folder / "out")
    with chdir(folder):
        return cpu_seconds(work, runs=1)


def timed(row: Row, scratch: Path, script: Path) -> list[str]:
    folders = [study(scratch, size) for size in row.sizes]
    if row.python:
        seconds(row.python, folders[0])  # imports, downloads and compiling do not count
    ways = (
        partial(run, COMMAND, *shlex.split(f"{row.name} {row.rest}")),
        row.python,
        row.make and shutil.which("make") and partial(run, *MAKE, *shlex.split(row.make)),
        row.praat and shutil.which("praat") and partial(press, script, row.praat),
    )
    cells = [" / ".join(f"{seconds(way, folder):.2f}" for folder in folders) if way else "" for way in ways]
    return [f"`{row.name}`", " / ".join(map(str, row.sizes)), *cells]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=[""])
    rows = [row for row in ROWS if row.name.startswith(tuple(parser.parse_args().rows))]
    os.environ.update(ONE_CORE)
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        script = phonoflu.install_plugin(scratch).folders[0] / "scripts" / "press.praat"
        with chdir(study(scratch, 18)):
            phonoflu.fit_ratings("out", RATED, save=scratch / "rated.model")
        header = ["`phonoflu`", "Recordings", "Command", "Python, once loaded", "make", "Plug-in"]
        print_markdown(header, (timed(row, scratch, script) for row in rows))


if __name__ == "__main__":
    main()
