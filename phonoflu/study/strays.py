"""TextGrids that look like corrections, but were saved under a name that nothing reads."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from phonoflu.corpus.recordings import Recording, id_below, name_key, walk_files
from phonoflu.study.options import NAME
from phonoflu.study.state import state_path, textgrid_path

_COPY_MARKS = re.compile(r"conflict|konflikt|conflit|\bcopy\b|\(\d+\)$", re.IGNORECASE)


def find_strays(out: Path, recordings: Sequence[Recording]) -> dict[str, str]:
    """Each such file, with the id of the recording that it seems to belong to, if any.

    That is any unknown TextGrid in the output folder. Beside the audio, where people keep many, it is one with a
    recording's name as Praat spells it, or as a sync tool marks a conflict.
    """
    ids = {_plain(Path(each.id).name): each.id for each in recordings} | {
        _plain(each.id): each.id for each in recordings
    }
    ours, folders = {name_key(each.id) for each in recordings}, {each.audio.parent for each in recordings}
    strays, exact = {}, {f"{each.id}.TextGrid" for each in recordings}
    for path in walk_files(out, [".textgrid"], skip_outputs=True, skip=out / "export"):
        name = id_below(out, path)
        if name + path.suffix in exact:
            continue
        is_read = (
            name_key(name) in ours and textgrid_path(out, name).exists() and path.samefile(textgrid_path(out, name))
        )
        if not (
            is_read
            or path.parent in folders
            or (name_key(name) not in ours and state_path(out, "records", name).exists())
        ):
            strays[path.relative_to(out).as_posix()] = _owner(name, ids) or _owner(path.stem, ids)
    strays |= {path.name: "" for path in out.glob(f"{Path(NAME).stem}?*.toml") if _COPY_MARKS.search(path.stem)}
    return strays | dict(_beside_the_audio(recordings, folders))


def _beside_the_audio(recordings: Sequence[Recording], folders: set[Path]) -> Iterator[tuple[str, str]]:
    read = {each.textgrid for each in recordings}
    stems: dict[Path, dict[str, str]] = {folder: {} for folder in folders}
    for each in recordings:
        stems[each.audio.parent][_plain(each.audio.stem)] = each.id
    for folder, ids in stems.items():
        names = next(os.walk(folder), ("", [], []))[2]
        others = {Path(name).stem for name in names if not name.lower().endswith(".textgrid")}
        for path in (folder / name for name in names if name.lower().endswith(".textgrid") and name[0] != "."):
            if path not in read and path.stem not in others:
                owner = _owner(path.stem, ids) if _COPY_MARKS.search(path.stem) else ids.get(_plain(path.stem))
                if owner:
                    yield str(path), owner


def describe_stray(name: str, owner: str) -> str:
    advice = f" If it has your corrections to '{owner}', save them as {owner}.TextGrid in the output folder." * bool(
        owner
    )
    return f"{name} is not read.{advice}"


def _plain(name: str) -> str:
    """Praat suggests a name with underscores for the characters that it does not allow in an object's."""
    return re.sub(r"[\W_]", "_", name_key(name))


def _owner(name: str, ids: dict[str, str]) -> str:
    """The recording with the longest name that this one starts with."""
    parts = _plain(name).split("_")
    return next(filter(None, (ids.get("_".join(parts[:end])) for end in range(len(parts), 0, -1))), "")
