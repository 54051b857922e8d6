"""What the commands that analyse show: one progress bar, and a summary."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from phonoflu.api.analysis import Analysis

MAX_MESSAGES = 10


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A callback that shows a bar from its first call until all is done, so as not to fight with a download's."""
    with ExitStack() as stack:

        @cache
        def bar(total: int) -> Callable[..., None]:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            progress = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
            return partial(progress.update, progress.add_task("Analysing", total=total))

        def update(done: int, total: int) -> None:
            if sys.stderr.isatty():
                bar(total)(completed=done)
            if done == total:
                stack.close()
                bar.cache_clear()

        yield update


def summarise(analysis: "Analysis") -> None:
    """Print the messages and the count of each status. Exit with status 1 if a recording has no full result."""
    rows, ids_by_message = analysis.rows, defaultdict(list)
    for row in sorted(rows, key=lambda row: row["status"] not in ("failed", "partial")):
        if row["message"]:
            ids_by_message[row["message"]].append(row["id"])
    for message, ids in list(ids_by_message.items())[:MAX_MESSAGES]:
        say(f"{ids[0]}{f' and {len(ids) - 1} more' if ids[1:] else ''}: {message}")
    if len(ids_by_message) > MAX_MESSAGES:
        say(f"{len(ids_by_message) - MAX_MESSAGES} more messages are in measures.csv.")
    statuses = ", ".join(f"{count} {status}" for status, count in Counter(row["status"] for row in rows).items())
    unchanged = len(set(analysis.ids) - set(analysis.updated))
    work = " Nothing had changed." if unchanged == len(rows) else f" {unchanged} had not changed." * bool(unchanged)
    print(f"{len(rows)} recording{'s' * (len(rows) != 1)}: {statuses or 'none'}.{work}")
    updated = set(analysis.updated)
    if others := Counter(row["status"] for row in analysis.other_rows if row["id"] in updated):
        print(
            f"Also renewed, of the study's other recordings: {', '.join(f'{n} {each}' for each, n in others.items())}."
        )
    print(f"The TextGrids, measures.csv and report.html are in {analysis.out}")
    if not analysis.complete:
        raise typer.Exit(1)
