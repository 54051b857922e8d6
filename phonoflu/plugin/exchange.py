"""The files through which Praat and phonoflu talk. It imports little, so that a broken library still gets a reply.

Praat writes STEM.request, with STEM.wav and STEM.TextGrid where there are any. The answer goes back as STEM.reply,
with STEM.reply.TextGrid and STEM.reply.Table.
"""

import csv
import io
import os
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path

from phonoflu.support.errors import PhonofluError
from phonoflu.support.files import write_file


def serve(stem: Path) -> None:
    """Answer Praat's request. Whatever goes wrong is part of the reply."""
    # Some Praats wait for ever on a program that prints much. Libraries and workers inherit the descriptors.
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    _write_reply(stem, {"error": "phonoflu crashed, or was stopped for lack of memory."})  # stands if it does
    try:
        from phonoflu.plugin.requests import answer

        reply = answer(stem, *_read_request(stem))
    except (PhonofluError, OSError) as error:
        reply = {"error": str(error)}
    except Exception as error:
        cause = f"phonoflu failed unexpectedly ({type(error).__name__}). The Info window has the details."
        reply = {"error": cause, "traceback": traceback.format_exc()}
    _write_reply(stem, reply)


def file_at(stem: Path, suffix: str) -> Path:
    return stem.with_name(f"{stem.name}.{suffix}")


def write_praat_table(path: Path, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Praat's own format, in which a cell may hold any text."""
    text = io.StringIO()
    text.write('File type = "ooTextFile"\nObject class = "Table"\n\n')
    writer = csv.writer(text, delimiter=" ", quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([[len(columns), *columns], [len(rows)]])
    writer.writerows([len(row), *row] for row in rows)
    write_for_praat(path, text.getvalue())


def write_for_praat(path: Path, text: str) -> None:
    write_file(path, text.encode("utf-16", errors="replace"))  # read rightly whatever Praat's text preferences are


def _read_request(stem: Path) -> list[str]:
    """The action and its arguments: the cells of a Table's only row."""
    from parselmouth import read
    from parselmouth.praat import call

    table = read(str(file_at(stem, "request")))
    labels = (call(table, "Get column label", k + 1) for k in range(call(table, "Get number of columns")))
    return [call(table, "Get value", 1, label) for label in labels]


def _write_reply(stem: Path, reply: Mapping[str, str]) -> None:
    write_praat_table(file_at(stem, "reply"), ["key", "value"], list({"error": "", "message": "", **reply}.items()))
