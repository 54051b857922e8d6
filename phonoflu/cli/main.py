"""The command's entry point: its sub-commands, and how an error becomes one line and an exit status."""

import errno
import io
import sys
from typing import Annotated

import typer

from phonoflu.cli import praat, ratings
from phonoflu.cli.accept import accept
from phonoflu.cli.agree import agree
from phonoflu.cli.analyze import analyze
from phonoflu.cli.demo import demo
from phonoflu.cli.export import export
from phonoflu.cli.report import report
from phonoflu.cli.settings import settings
from phonoflu.cli.train_fillers import fillers
from phonoflu.cli.train_glm import glm
from phonoflu.cli.train_mistakes import mistakes
from phonoflu.cli.voice import voice
from phonoflu.support.collecting import collect_seldom
from phonoflu.support.errors import PhonofluError, UsageError
from phonoflu.version import __version__

_ADVICE = {
    errno.ENOSPC: "Make room on the disk and run again: finished recordings are kept.",
    errno.EACCES: "Close the file if another program has it open, or choose a folder that you may write to.",
    errno.EROFS: "Choose a folder that you may write to.",
}

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (analyze, accept, voice, agree, report, export, settings, demo):
    app.command()(command)
app.add_typer(ratings.app, name="ratings")
app.add_typer(praat.app, name="praat")

train = typer.Typer(
    no_args_is_help=True,
    help="Train a detector on your own labelled TextGrids.\n\nExample: phonoflu train fillers results -o mine.model",
)
for trainer in (fillers, glm, mistakes):
    train.command()(trainer)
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
    """Measure the fluency of speech, with or without a transcript.

    Example: phonoflu analyze recordings -o results
    """


def main() -> None:
    collect_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows console or pipe cannot show every name
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="phonoflu", windows_expand_args=False)  # a * in a label, or a ~ or % in a name, is meant
    except PhonofluError as error:
        print(f"phonoflu: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        advice = _ADVICE.get(error.errno or 0, "")
        print(f"phonoflu: {place}{error.strerror or error}. {advice}".strip(), file=sys.stderr)
        sys.exit(1)
