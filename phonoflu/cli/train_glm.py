"""`phonoflu train glm`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from phonoflu.cli.console import progress_bar, say
from phonoflu.cli.options import Json
from phonoflu.cli.sections import print_sections, say_left_out, show
from phonoflu.support.lists import split_commas

_FORMULAS = {"new": "New", "published_en": "2021 English", "published_nl": "2021 Dutch"}


def glm(
    inputs: Annotated[list[Path], Argument(help="An output folder, or recordings with TextGrids beside them.")],
    out: Annotated[Path, Option("--out", "-o", help="The model file to write.")] = Path("glm.model"),
    tier: Annotated[
        list[str] | None, Option(help="An annotator's tier; repeat it for more. Default: the checked filled_pauses.")
    ] = None,
    labels: Annotated[list[str] | None, Option(help="The labels that count, such as uh,um. Default: all.")] = None,
    where: Annotated[list[str] | None, Option(help="Only recordings with COLUMN=VALUE.")] = None,
    test: Annotated[list[Path] | None, Option(help="A second corpus to test on.")] = None,
    test_where: Annotated[list[str] | None, Option(help="Test on the recordings with COLUMN=VALUE.")] = None,
    group: Annotated[str | None, Option(help="The column to hold out by. Default: speaker, or the recording.")] = None,
    protocol: Annotated[str, Option(help="grouped, or random to split by syllable as the paper does.")] = "grouped",
    margin: Annotated[float, Option(min=0, max=1, help="Seconds by which a pause may miss its syllable.")] = 0.12,
    seed: Annotated[int, Option(min=0, help="Another seed gives other splits.")] = 0,
    jobs: Annotated[int | None, Option(min=1, help="Recordings at once. Default: one for each core.")] = None,
    as_json: Json = False,
) -> None:
    """Derive a filled-pause formula for a new language, by the procedure of de Jong, Pacilly & Heeren (2021).

    Example: phonoflu train glm recordings --tier fp_manual -o swedish.model
    """
    from phonoflu.training.glm.train import train_glm

    with progress_bar() as progress:
        summary = train_glm(
            inputs,
            out,
            tiers=tier or (),
            labels=split_commas(labels),
            where=where or (),
            test=test or (),
            test_where=test_where or (),
            group=group,
            protocol=protocol,
            margin=margin,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    show(summary, as_json, _print_figures)
    second = summary.get("second_corpus", {"skipped": {}, "failed": {}, "shared_groups": 0})
    failed = summary["failed"] | second["failed"]
    say_left_out([*summary["skipped"].values(), *second["skipped"].values()], failed)
    if second["shared_groups"]:
        say(f"{second['shared_groups']} speakers or recordings are in both corpora, which flatters the new formula.")
    typer.echo(f"Use the model with: phonoflu analyze INPUT -o OUT --preset dejong2021 --model {out}", err=as_json)
    if failed:
        raise typer.Exit(1)


def _print_figures(summary: dict[str, Any]) -> None:
    from phonoflu.agreement.wording import SYLLABLE_MEASURES, measure_rows

    typer.echo(
        f"{summary['recordings']} recordings, {summary['syllables']} syllables, {summary['filled_pauses']} of them "
        f"filled pauses. {summary['unmatched_filled_pauses']} labelled pauses lie near no syllable; "
        f"{summary['outliers']} syllables with extreme or undefined values were left out.\n"
    )
    steps = [
        [step["removed"] or "", step["reason"], f"{step['delta']:.6f}", "" if step["p"] is None else f"{step['p']:.3f}"]
        for step in summary["steps"]
    ]
    terms = [[term, f"{weight:+.3f}", f"{summary['z'][term]:.1f}"] for term, weight in summary["weights"].items()]
    sections = [
        ("Backward elimination", ["Removed", "Why", "Error after", "p"], steps),
        (f"A filled pause scores above {summary['cut_point']:.4f}", ["Term", "Weight", "z"], terms),
    ]
    tests = {f"Test set, held out by {summary['split_by']}": summary["test"]}
    for title, figures in (tests | {"Second corpus": summary.get("second_corpus")}).items():
        if figures:
            new, *published = (measure_rows(figures[name], SYLLABLE_MEASURES) for name in _FORMULAS)
            rows = [[*row, *(other[k][1] for other in published)] for k, row in enumerate(new)]
            first, *others = _FORMULAS.values()
            sections.append(
                (f"{title}: {figures['new']['syllables']} syllables", ["", first, "95% interval", *others], rows)
            )
    print_sections(sections)
