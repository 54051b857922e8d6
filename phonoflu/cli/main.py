"""The command's entry point: its sub-commands, and how an error becomes one line and an exit status."""

import errno
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from phonoflu.errors import PhonofluError, UsageError
from phonoflu.version import __version__

_ADVICE = {
    errno.ENOSPC: "Make room on the disk and run again: finished recordings are kept.",
    errno.EACCES: "Close the file if another program has it open, or choose a folder that you may write to.",
    errno.EROFS: "Choose a folder that you may write to.",
}

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
train = typer.Typer(no_args_is_help=True)
train.info.help = """Train a detector on your own labelled TextGrids.

    Example: phonoflu train fillers results
    """

for group, module, name in [
    (app, "analyze", "analyze"),
    (app, "accept", "accept"),
    (app, "agree", "agree"),
    (app, "report", "report"),
    (app, "export", "export"),
    (app, "settings", "settings"),
    (app, "demo", "demo"),
    (app, "ratings", "app"),
    (app, "praat", "app"),
    (train, "train_glm", "glm"),
    (train, "train_fillers", "fillers"),
    (train, "train_mistakes", "mistakes"),
]:
    try:
        found = getattr(import_module(f"phonoflu.cli.{module}"), name)
    except ImportError:
        continue
    group.add_typer(found, name=module) if name == "app" else group.command()(found)
app.add_typer(train, name="train")


def _show_version(asked: bool) -> None:
    if asked:
        import parselmouth

        print(f"phonoflu {__version__}, with Praat {parselmouth.PRAAT_VERSION} (parselmouth {parselmouth.VERSION})")
        raise typer.Exit


@app.callback()
def phonoflu(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the versions in use.")
    ] = False,
) -> None:
    """Measure the fluency of speech without a transcript.

    Example: phonoflu analyze recordings -o results
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows console or pipe cannot show every name
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="phonoflu")
    except PhonofluError as error:
        print(f"phonoflu: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        advice = _ADVICE.get(error.errno or 0, "")
        print(f"phonoflu: {place}{error.strerror or error}. {advice}".strip(), file=sys.stderr)
        sys.exit(1)
