"""`phonoflu agree`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from phonoflu.cli.options import Json
from phonoflu.cli.sections import print_sections, show
from phonoflu.support.lists import split_commas


def agree(
    out: Annotated[Path, Argument(help="An output folder, or any folder of TextGrids.")],
    reference: Annotated[list[str], Option(help="The tier that is taken as right. Repeat it for a union.")],
    tier: Annotated[str, Option(help="The tier to score.")],
    labels: Annotated[list[str] | None, Option(help="The reference's labels that count, such as uh,um.")] = None,
    tier_labels: Annotated[list[str] | None, Option(help="The same for the scored tier.")] = None,
    match: Annotated[
        str | None,
        Option(
            help="overlap (the default), tolerance or boundaries. "
            "Or turns, words, repairs or clauses, which is the default for a tier of that name."
        ),
    ] = None,
    tolerance: Annotated[float | None, Option(help="Seconds by which times may differ. Points use 0.05.")] = None,
    min_overlap: Annotated[float, Option(help="The share of their union that two intervals must overlap.")] = 0.0,
    syllables: Annotated[str | None, Option(help="A tier of syllables, to score per syllable too.")] = None,
    words: Annotated[str | None, Option(help="The words that repairs and clauses are counted in.")] = None,
    margin: Annotated[float, Option(help="Seconds by which a filled pause may miss its syllable.")] = 0.12,
    group: Annotated[str | None, Option(help="The column to resample by. Default: speaker, or else id.")] = None,
    where: Annotated[list[str] | None, Option(help="Only recordings with COLUMN=VALUE.")] = None,
    table: Annotated[Path | None, Option(help="Write a row for each recording to this CSV file.")] = None,
    mark: Annotated[bool, Option("--mark", help="Add a tier of hits and disagreements in OUT.")] = False,
    mark_into: Annotated[Path | None, Option(help="The same, in copies that go into this folder.")] = None,
    as_json: Json = False,
) -> None:
    """Score one tier against another: automatic against manual, or two annotators.

    Example: phonoflu agree results --reference fp_manual --tier filled_pauses
    """
    from phonoflu.agreement import marks, score, wording
    from phonoflu.report.refresh import add_to_report
    from phonoflu.study.folder import OutputFolder

    if mark or mark_into:
        marks.check_destination(out, mark_into)
    agreement = score.agree(
        out,
        reference,
        tier,
        labels=split_commas(labels),
        tier_labels=split_commas(tier_labels),
        match=match,
        tolerance=tolerance,
        min_overlap=min_overlap,
        syllables=syllables,
        words=words,
        margin=margin,
        group=group,
        where=where or (),
    )
    notes = []
    if table:
        agreement.write_rows(table)
    if mark or mark_into:
        kept = marks.mark_disagreements(agreement, mark_into)
        notes.append(f"The tier '{marks.marks_name(agreement)}' is in the TextGrids in {mark_into or out}.")
        notes += [f"{path} has edits of yours, and was left as it is." for path in kept]
    if OutputFolder.exists(out):
        try:
            notes.append(f"The plots are in {add_to_report(agreement)}.")
        except OSError as error:  # the figures are still worth having
            notes.append(f"The report could not be updated: {error.strerror}.")
    remarks = [] if as_json else wording.remarks(agreement.summary)
    show(agreement.summary, as_json, partial(_print_figures, agreement.comparison.title), *remarks, *notes)


def _print_figures(title: str, summary: dict[str, Any]) -> None:
    from phonoflu.agreement.wording import sections

    typer.echo(f"{title}\n")
    print_sections(sections(summary))
