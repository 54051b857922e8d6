"""Replacing a TextGrid that someone may have open in Praat, and may save at any moment."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from phonoflu.annotation.textgrid import encode_textgrid, read_textgrid
from phonoflu.annotation.tiers import Grid
from phonoflu.corpus.recordings import RECORDS_FOLDER
from phonoflu.support.digests import bytes_digest
from phonoflu.support.errors import InputError
from phonoflu.support.files import DRAFT_SUFFIX, move, replacing, write_file

ATTEMPTS = 5


class _SavedMeanwhileError(Exception):
    pass


def read_if_present(path: Path | None) -> bytes | None:
    try:
        return path.read_bytes() if path else None
    except FileNotFoundError:
        return None


def rewrite(path: Path, revise: Callable[[bytes | None], bytes]) -> None:
    """Replace the file by `revise` of its content. If it is saved in the meantime, start again from that version."""
    for _ in range(ATTEMPTS):
        before = read_if_present(path)
        try:
            after = revise(before)
        except InputError:
            if read_if_present(path) == before:
                raise
            continue  # it was read while half saved
        with suppress(_SavedMeanwhileError):
            return _swap(path, before, after)
    raise InputError(f"{path} kept changing during the run, and was left as it is. Run again.")


def update_textgrid(path: Path, change: Callable[[Grid], Grid]) -> None:
    rewrite(path, lambda content: encode_textgrid(change(read_textgrid(path, content))))


def back_up(out: Path, path: Path, content: bytes) -> Path:
    """Keep a version of a file in `out` that a person saved, named with the date of saving."""
    saved = datetime.fromtimestamp(path.stat().st_mtime).strftime("%Y-%m-%d_%H%M%S")
    below = path.relative_to(out)
    copy = out / RECORDS_FOLDER / "backups" / below.with_stem(f"{below.stem}.{saved}.{bytes_digest(content)[:4]}")
    write_file(copy, content)
    return copy


def _swap(path: Path, before: bytes | None, after: bytes) -> None:
    """Praat saves in place, so a second name for the old file catches even a save just before the swap."""
    if after == before:
        return
    old = path.with_name(f".{os.urandom(8).hex()}{DRAFT_SUFFIX}")
    try:
        with replacing(path) as draft:
            draft.write_bytes(after)
            with suppress(OSError):  # there is no old file, or the disk has no hard links
                os.link(path, old)
            if read_if_present(path) != before:
                raise _SavedMeanwhileError
        if old.exists() and old.read_bytes() != before:
            move(old, path)
            raise _SavedMeanwhileError
    finally:
        old.unlink(missing_ok=True)
