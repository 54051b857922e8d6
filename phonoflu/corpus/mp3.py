"""MP3 with the very samples that Praat shows, in flat memory.

Other decoders, and Praat's own LongSound, lie on another clock. So Praat decodes the file, a piece at a time. A frame
builds on those before it, so the pieces overlap; the decoder counts in integers, so they then agree to the bit.
"""

import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from phonoflu.support.errors import InputError
from phonoflu.support.files import temporary_folder

if TYPE_CHECKING:
    import av

PIECE = 3000
"""In frames, as are the next two."""
_OVERLAP = 100  # at the lowest bit rate, a frame's data may begin 85 frames before it
_MARKER = 3


class Frames(NamedTuple):
    """The byte at which each starts, and whether the last one is incomplete."""

    starts: Sequence[int]
    is_cut_off: bool


def frame_samples(rate: float) -> int:
    return 1152 if rate >= 32_000 else 576


def find_frames(packets: Iterable["av.Packet"]) -> Frames:
    import av

    starts, sizes, is_short = array("q"), dict[bytes, int](), False
    with suppress(av.FFmpegError):
        for packet in packets:
            if head := bytes(packet)[:3]:  # frames that start with the same three bytes have the same size
                is_short = packet.size < sizes.setdefault(head, packet.size)
                if head >= b"\xff\xe0" and packet.pos is not None:  # and not with a tag, where two files were joined
                    starts.append(packet.pos)
    return Frames(starts, is_short)


def praat_pieces(path: Path, starts: Sequence[int], rate: int, channels: int) -> Iterator[np.ndarray]:
    """Arrays of channels x samples that, end to end, equal `parselmouth.Sound(path).values`.

    Praat leaves out a frame that it cannot decode, and makes up the length with zeros at the end. It leaves out the
    first ones of a piece too, so how many it did is measured: by the zeros after a noise that is added as a marker.
    """
    size = frame_samples(rate)

    def marked(start: int, end: int) -> tuple[np.ndarray, int]:
        samples = _decode(path, start, end, _marker(rate, channels))
        left_out = int(samples[0, ::-1].astype(bool).argmax()) // size * size
        return samples[:, : -left_out - (_MARKER - 1) * size], left_out  # Praat never reads a file's last frame

    start = known = zeros = 0
    for overlap, end in zip(starts[PIECE - _OVERLAP :: PIECE], starts[PIECE:-1:PIECE], strict=False):
        samples, left_out = marked(start, end)
        yield samples[:, known:]
        samples, only_here = marked(overlap, end)
        start, known, zeros = overlap, samples.shape[1], zeros + left_out - only_here
    samples = _decode(path, start, path.stat().st_size)
    yield samples[:, known : samples.shape[1] + zeros]
    yield np.zeros((channels, max(zeros, 0)))


def _decode(path: Path, start: int, end: int, marker: bytes = b"") -> np.ndarray:
    import parselmouth

    with path.open("rb") as file, temporary_folder() as folder:
        file.seek(start)
        (piece := folder / "piece.mp3").write_bytes(file.read(end - start) + marker)
        try:
            with warnings.catch_warnings(action="ignore", category=parselmouth.PraatWarning):
                return parselmouth.Sound(str(piece)).values
        except parselmouth.PraatError as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"Praat cannot decode {path.name} ({cause}). Save it as WAV.") from error


@cache
def _marker(rate: int, channels: int) -> bytes:
    import av

    encoder = av.AudioCodecContext.create("libmp3lame", "w")
    encoder.sample_rate, encoder.layout, encoder.format = rate, av.AudioLayout(f"{channels}c"), av.AudioFormat("fltp")
    noise = np.random.default_rng(0).random((channels, 4096), np.float32) - 0.5
    frame = av.AudioFrame.from_ndarray(noise, "fltp", encoder.layout)
    frame.sample_rate = rate
    return b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode()][:_MARKER]))
