"""The report with its agreement section brought up to date. `analyze` leaves that out, for speed."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from phonoflu.agreement.comparison import Comparison
from phonoflu.agreement.files import files_of
from phonoflu.agreement.score import Agreement, compare
from phonoflu.corrections.history import AUTO
from phonoflu.report.comparisons import save_comparison, saved_comparisons
from phonoflu.report.details import update_details
from phonoflu.report.listening import copy_recordings
from phonoflu.report.page import write_page
from phonoflu.study.folder import OutputFolder
from phonoflu.support.errors import UsageError

_warn = logging.getLogger("phonoflu").warning


def update_report(out: str | Path, *, copy_audio: bool = False, say: Callable[[str], None] = _warn) -> Path:
    """Write OUT/report.html, scoring anew each saved comparison, and each stage that people have checked.

    With `copy_audio` the speech is copied into OUT, so that the page plays it on any computer. `say` gets a message
    for each recording that is missing or has changed.
    """
    folder = OutputFolder(Path(out))
    results = folder.results()
    details = update_details(folder.path, results, jobs=None)
    current = {Comparison(**one["comparison"]): one["current"] for one in saved_comparisons(folder.path, details)}
    for stage in sorted({stage for result in results for stage, how in result.checked.items() if how != "manual"}):
        current.setdefault(Comparison((stage,), stage + AUTO), False)
    for comparison in (comparison for comparison, holds in current.items() if not holds):
        with suppress(UsageError):  # its tiers are gone, so the page goes on calling it out of date
            save_comparison(compare(folder.path, files_of(results), comparison), details)
    for message in copy_recordings(folder.path, results) if copy_audio else ():
        say(message)
    return write_page(folder, results, details)


def add_to_report(agreement: Agreement) -> Path:
    """Show the result of `agree` in the report of the output folder that it was made from."""
    folder, results = OutputFolder(agreement.folder), agreement.results
    details = update_details(folder.path, results, jobs=None)
    save_comparison(agreement, details)
    return write_page(folder, results, details)
