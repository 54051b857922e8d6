"""`phonoflu analyze`."""

from pathlib import Path
from typing import Annotated

import typer

from phonoflu.cli.console import progress_bar, say, summarise
from phonoflu.support.errors import UsageError


def analyze(
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT", help="The folder for the results.")],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[INPUT]...", help="Audio files, folders, tables of recordings or manifests."),
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help="default, dejong2021, fontan2018 or kondo2020.")
    ] = None,
    compare: Annotated[
        list[str] | None, typer.Option(metavar="PRESET", help="Show another preset's tiers beside the main ones.")
    ] = None,
    stage: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Make only this tier, and those that it needs.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting; see phonoflu settings.")
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Read settings from a file.")] = None,
    use: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=TIER", help="Use your own tier as a stage's result, or as transcript or events."),
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="What is spoken, such as en or nl: for --words and the 2021 formula."),
    ] = None,
    words: Annotated[
        bool | None,
        typer.Option("--words/--no-words", help="Add words, repairs and clauses, from transcripts or by recognition."),
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="Apply english-l2, or a model that you trained.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN,...", help="Pool the recordings that share these columns of your table: measures.by.csv."
        ),
    ] = None,
    unset: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="Take away a remembered setting, or preset, compare, models or by."),
    ] = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Forget all of the study's options, but not its inputs.")
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Recordings at once. By default, one for each core.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    timeout: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            min=1,
            help="Give up on a recording. By default: its length plus 10 minutes; longer for recognition.",
        ),
    ] = None,
) -> None:
    """Make a TextGrid for each recording, and a table of fluency measures.

    Correct the TextGrids in Praat and run it again: your corrections are kept, and the measures follow. The folder
    remembers its inputs and options in settings.toml, so after the first run -o OUT is enough.

    Example: phonoflu analyze recordings -o results --set phrases.min_pause=0.3
    """
    from phonoflu.api import analysis as api
    from phonoflu.support.cores import cpu_cores

    roles: dict[str, list[str]] = {}
    for role, tier in _pairs("--use", "ROLE=TIER", use):
        roles.setdefault(role.lower(), []).append(tier)
    with progress_bar() as progress:
        analysis = api.analyze(
            inputs,
            out,
            preset=preset,
            settings=dict(_pairs("--set", "KEY=VALUE", settings)),
            config=config,
            stages=stage or (),
            use={role: tiers if role == "events" else tiers[-1] for role, tiers in roles.items()},
            language=language,
            words=words,
            compare=compare or None,
            models=model or None,
            by=by or None,
            unset=unset or (),
            reset=reset,
            jobs=jobs or cpu_cores(),  # even one recording gets a worker, which may crash or hang
            scheduler=scheduler,
            timeout=timeout,
            progress=progress,
            say=say,
        )
    summarise(analysis)


def _pairs(option: str, form: str, texts: list[str] | None) -> list[tuple[str, str]]:
    pairs = [text.partition("=") for text in texts or ()]
    for key, equals, _ in pairs:
        if not equals:
            raise UsageError(f"{option} takes {form}, with no spaces around the = sign; not '{key}'.")
    return [(key.strip(), value.strip()) for key, _, value in pairs]
