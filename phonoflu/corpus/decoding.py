"""Audio files as a stream of blocks. PyAV decodes them, but Praat decodes MP3, so that times match its waveform."""

import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from phonoflu.support.errors import InputError

if TYPE_CHECKING:
    import av

MAX_HOURS = 24
MAX_CHANNELS = 64
RATES = range(4_000, 768_001)
BLOCK = 1 << 17

_CONTAINERS = (
    "wav,w64,aiff,au,caf,nistsphere,flac,mp3,ogg,aac,ac3,amr,asf,avi,dss,flv,matroska,webm,mov,mp4,mpeg,mpegts,wv"
)

Track: TypeAlias = int | Callable[[Path, int], int]
"""An audio track's number, from 1, or a function that chooses one, given a file and its number of tracks."""


@dataclass
class Stream:
    """`blocks` yields arrays of channels x samples, scaled to +-1, once. `notes` is complete when it has run out."""

    rate: float
    channels: int
    blocks: Iterator[np.ndarray]
    start: float = 0.0
    notes: list[str] = field(default_factory=list)


def stream_array(samples: np.ndarray, rate: float, start: float = 0.0) -> Stream:
    """Samples in memory as a stream: one dimension, or two with the channels along the shorter one."""
    samples = np.atleast_2d(samples)
    if samples.ndim > 2 or samples.dtype.kind not in "fiu":
        raise InputError("Samples must be an array of numbers with one or two dimensions.")
    if samples.shape[0] > samples.shape[1] > 0:
        samples = samples.T
    _check_limits("The sound", rate, len(samples), samples.shape[1] / max(rate, 1))
    scale = 2.0 ** (8 * samples.itemsize - 1) if samples.dtype.kind != "f" else 1.0
    zero = scale if samples.dtype.kind == "u" else 0.0
    blocks = ((samples[:, at : at + BLOCK] - zero) / scale for at in range(0, samples.shape[1], BLOCK))
    return Stream(rate, len(samples), blocks, start)


class Header(NamedTuple):
    """`seconds` is 0 if the file does not say."""

    container: str
    codec: str
    seconds: float
    rate: int
    channels: int


def read_header(path: Path) -> Header:
    with _open(path) as container:
        return _describe(container)


@contextmanager
def stream_file(path: Path, track: Track = 1, *, double: bool = False) -> Iterator[Stream]:
    """Open a recording. With `double` the samples are exactly Praat's; otherwise single precision does."""
    with _open(path) as container:
        tracks = len(container.streams.audio)
        number = track if isinstance(track, int) else track(path, tracks) if tracks > 1 else 1
        if number > tracks:
            raise InputError(f"Track {number} was asked for, but {path.name} has {tracks}.")
        header = _describe(container, number - 1)
        _check_limits(path.name, header.rate, header.channels, header.seconds)
        if header.container == header.codec == "mp3":
            yield _stream_mp3(path)
        else:
            stream = Stream(header.rate, header.channels, iter(()))
            stream.blocks = _decode(path, container, number - 1, stream, "dbl" if double else "flt", header.seconds)
            yield stream


@contextmanager
def _open(path: Path) -> Iterator["av.container.InputContainer"]:
    import av

    try:
        if path.stat().st_size == 0:
            raise InputError(f"{path.name} is empty (0 bytes).")
        # A playlist in disguise could otherwise make FFmpeg open other files, or the network.
        options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
        options["max_probe_packets"] = "1"  # searching a WAV file for hidden codecs would take longer than decoding it
        # Before version 19, which Python 3.11 does not get, PyAV stops at a tag that is not UTF-8.
        lenient: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
        container = av.open(f"file:{path}", options=options, **lenient)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    except av.FFmpegError as error:
        raise InputError(f"{path.name} is not audio, or it is damaged ({error.strerror}).") from error
    with container:
        if not container.streams.audio or container.streams.audio[0].codec_context is None:
            raise InputError(f"{path.name} has no sound in it that can be decoded.")
        yield container


def _describe(container: "av.container.InputContainer", index: int = 0) -> Header:
    audio = container.streams.audio[index]
    seconds = float(audio.duration * audio.time_base) if audio.duration and audio.time_base else 0.0
    coding = audio.codec_context
    return Header(container.format.name, coding.codec.canonical_name, seconds, coding.sample_rate, coding.channels)


def _check_limits(name: str, rate: float, channels: int, seconds: float) -> None:
    if not RATES.start <= rate < RATES.stop:
        raise InputError(f"{name} has a sample rate of {rate:g} Hz; phonoflu takes 4 to 768 kHz.")
    if not 1 <= channels <= MAX_CHANNELS:
        raise InputError(f"{name} has {channels} channels; phonoflu takes 1 to {MAX_CHANNELS}.")
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"{name} is longer than the limit of {MAX_HOURS} hours. Split it into parts.")


def _stream_mp3(path: Path) -> Stream:
    import parselmouth

    try:
        with warnings.catch_warnings(action="ignore", category=parselmouth.PraatWarning):
            sound = parselmouth.Sound(str(path))
    except parselmouth.PraatError as error:
        raise InputError(f"Praat cannot decode {path.name} ({str(error).splitlines()[0]}). Save it as WAV.") from error
    except TypeError as error:
        raise InputError(f"Praat cannot open {path}, whose name is not valid Unicode. Rename it.") from error
    return stream_array(sound.values, sound.sampling_frequency)


def _decode(
    path: Path,
    container: "av.container.InputContainer",
    index: int,
    stream: Stream,
    sample_format: str,
    promised: float,
) -> Iterator[np.ndarray]:
    import av

    # Packed, since PyAV cannot hand out more than eight planes.
    gather = av.AudioResampler(format=sample_format, frame_size=BLOCK)
    count, damaged, is_opus = 0, False, _describe(container).codec == "opus"

    def frames() -> Iterator["av.AudioFrame"]:
        nonlocal damaged
        try:
            for frame in container.decode(audio=index):
                yield from gather.resample(frame)
        except (av.FFmpegError, ValueError):
            damaged = True
        yield from gather.resample(None)

    for frame in frames():
        count += frame.samples
        _check_limits(path.name, stream.rate, stream.channels, count / stream.rate)
        block = frame.to_ndarray().reshape(frame.samples, -1).T
        yield _without_bursts(block) if is_opus else block
    seconds = count / stream.rate
    if not count:
        raise InputError(f"{path.name} holds no samples that can be decoded.")
    if _is_cut_short(path) or (container.format.name != "aac" and seconds < 0.99 * promised - 0.25):
        stream.notes.append(f"The file is shorter than its header says: only {seconds:.1f} s exist.")
    elif damaged:
        stream.notes.append(f"The file is damaged after {seconds:.1f} s, and was analysed up to there.")


def _without_bursts(block: np.ndarray) -> np.ndarray:
    """FFmpeg turns a rare Opus packet into 10 ms of noise, far beyond full scale. Silence does less harm."""
    for at in np.flatnonzero((np.abs(block) > 2).any(axis=0)):
        block[:, max(at - 240, 0) : at + 240] = 0
    return block


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(32).ljust(32, b"\0")


def _is_cut_short(path: Path) -> bool:
    """FFmpeg corrects the stated length of WAV and AIFF files without a word, so look at the header itself."""
    header = first_bytes(path)
    layout = {b"RIFF": "<4xI", b"FORM": ">4xI", b"RF64": "<20xQ"}.get(header[:4])
    stated = struct.unpack_from(layout, header)[0] if layout else 0
    return path.stat().st_size + 64 < stated and not 0x7FFF_0000 <= stated <= 0xFFFF_FFFF  # a stream's placeholder
