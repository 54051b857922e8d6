"""Where the page finds the sound: in the recordings themselves, or in copies that were asked for."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.corpus.decoding import BLOCK, read_header
from phonoflu.pipeline.analysis import audio_options
from phonoflu.study.job import is_as_analysed
from phonoflu.study.result import Result
from phonoflu.support.digests import digest
from phonoflu.support.errors import InputError
from phonoflu.support.files import replacing
from phonoflu.support.links import link

FOLDER = "report_audio"


def audio_sources(out: Path, results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    """For each recording, the addresses for the browser to try in turn, and the one `channel` of them to play."""
    copies = {path.name for path in (out / FOLDER).glob("*.flac")}
    for result in results:
        copy = [f"{FOLDER}/{name}"] if copies and (name := _copy_name(result)) in copies else []
        # A relative link fails when the page is moved alone, or is reached through a symbolic link.
        originals = [link(out, result.playable), result.playable.absolute().as_uri()]
        if not (channel := _chosen_channel(result)):
            yield {"audio": copy + originals}
        else:
            yield {"audio": copy} if copy else {"audio": originals, "channel": channel}


def _chosen_channel(result: Result) -> int:
    """0 if the file has no other channels than those that were analysed."""
    channel: int = result.settings["audio.channel"]
    try:
        return 0 if channel == 1 and read_header(result.playable).channels == 1 else channel
    except InputError:
        return channel


def copy_recordings(out: Path, results: Sequence[Result]) -> Iterator[str]:
    """Save what was analysed (one channel at 16 kHz, silent outside any turns) as FLAC, which every browser plays.

    Yields a message for each recording that is no longer as it was analysed.
    """
    wanted = set()
    for result in results:
        wanted.add(path := out / FOLDER / _copy_name(result))
        if fault := _fault(result):
            outcome = "Its earlier copy is kept." if path.exists() else "It was not copied."
            yield f"{result.id}: {result.audio} {fault}. {outcome}"
        elif result.overview and not path.exists():
            _save(result, path)
    for path in set((out / FOLDER).glob(f"{'[0-9a-f]' * len(digest())}.flac")).difference(wanted):
        path.unlink()


def _fault(result: Result) -> str:
    try:
        is_same = is_as_analysed(result.audio, result.audio_digest, result.audio_stamp) or not result.overview
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    return "" if is_same else "has changed since it was analysed"


def _save(result: Result, path: Path) -> None:
    import av

    samples = Audio.from_file(result.audio, **audio_options(result.settings, result.turns)).samples
    starts = range(0, len(samples), BLOCK)
    gain = 32767 / max(1, *(np.abs(samples[at : at + BLOCK]).max() for at in starts))
    with replacing(path) as draft, draft.open("wb") as file, av.open(file, "w", format="flac") as container:
        stream = container.add_stream("flac", RATE, layout="mono")
        for at in starts:
            block = np.rint(gain * samples[at : at + BLOCK]).astype(np.int16)
            frame = av.AudioFrame.from_ndarray(block[None], layout="mono")
            frame.rate = RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _copy_name(result: Result) -> str:
    return f"{digest(result.audio_digest, result.overview)}.flac"  # the overview changes with the channel and turns
