"""Where the page finds the sound: in the recordings themselves, or in copies that were asked for."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from phonoflu.study.folder import OutputFolder
from phonoflu.study.result import Result
from phonoflu.support.digests import digest
from phonoflu.support.errors import InputError
from phonoflu.support.files import replacing
from phonoflu.support.links import link

FOLDER = "report_audio"


def audio_links(out: Path, results: Sequence[Result]) -> list[list[str]]:
    """For each recording, the addresses for the browser to try in turn."""
    copies = {path.name for path in (out / FOLDER).glob("*.flac")}
    links = []
    for result in results:
        copy = [f"{FOLDER}/{name}"] if copies and (name := _copy_name(result)) in copies else []
        files = dict.fromkeys([result.playable, result.audio])
        # A relative link fails when OUT is moved alone, or is reached through a symbolic link.
        links.append([*copy, *(link(out, file) for file in files), result.audio.absolute().as_uri()])
    return links


def copy_recordings(folder: OutputFolder, results: Sequence[Result]) -> None:
    """Save what was analysed (one channel at 16 kHz, silent outside any turns) as FLAC, which every browser plays."""
    import parselmouth

    from phonoflu.acoustics.audio import RATE

    wanted = {folder.path / FOLDER / _copy_name(result): result for result in results if result.overview}
    for path, result in wanted.items():
        if not path.exists():
            with suppress(InputError), replacing(path) as draft:  # the page says so if a recording has gone
                samples = result.open_audio().samples
                with warnings.catch_warnings(action="ignore", category=parselmouth.PraatWarning):
                    parselmouth.Sound(samples / max(1, abs(samples).max()), RATE).save(str(draft), "FLAC")
    for path in set((folder.path / FOLDER).glob(f"{'[0-9a-f]' * len(digest())}.flac")).difference(wanted):
        path.unlink()


def _copy_name(result: Result) -> str:
    return f"{digest(result.audio_digest, result.overview)}.flac"  # the overview changes with the channel and turns
