"""Audio files as a stream of blocks. PyAV decodes them, but Praat decodes MP3, so that times match its waveform."""

import re
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

import numpy as np

from phonoflu.corpus import mp3
from phonoflu.corpus.headers import Chunks, Corrected, first_bytes, read_chunks, stated_mp3_frames
from phonoflu.corpus.timeline import Piece, with_gaps
from phonoflu.support.errors import InputError
from phonoflu.support.files import file_stamp

if TYPE_CHECKING:
    import av

MAX_HOURS = 24
MAX_CHANNELS = 64
RATES = range(4_000, 768_001)
BLOCK = 1 << 17
MAX_GAP = 3600
"""A longer step in the packet times, in seconds, is a jump of the clock and not a silence."""

_MAX_BROADCAST_GAP = 10  # MPEG streams send silence too, and are joined without mending their clocks
_MAX_LATE_START = 60
_SLACK = 0.25
_EXACT_LENGTH = ("flac", "au", "nistsphere", "w64", "caf")
_PRAATS_MP3 = re.compile(rb"ID3|\xff[\xe2\xe3\xf2-\xf7\xfa-\xff]")
_SHORTER = "The file is shorter than its header says: only {:.1f} s exist."
_CONTAINERS = (
    "wav,w64,aiff,au,caf,nistsphere,flac,mp3,ogg,aac,ac3,amr,asf,avi,dss,flv,matroska,webm,mov,mp4,mpeg,mpegts,wv"
)

Track: TypeAlias = int | Callable[[Path, list[int]], int]
"""An audio track's number, from 1, or a function that chooses among the numbers of a file's tracks."""


@dataclass
class Stream:
    """`blocks` yields arrays of channels x samples, scaled to +-1, once. Then `notes` and `survey` are final."""

    rate: float
    channels: int
    blocks: Iterator[np.ndarray]
    start: float = 0.0
    notes: list[str] = field(default_factory=list)
    survey: "Survey | None" = None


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


class Survey(NamedTuple):
    """A file `is_plain` if it has one track, whose samples are those that its header promises, without gaps."""

    header: Header
    is_plain: bool


_last_survey: dict[Hashable, Survey] = {}


def read_header(path: Path) -> Header:
    with _open(path) as (container, _):
        return _describe(_choose(path, container, _first))


def survey(path: Path) -> Survey:
    """What decoding a file shows of it. For the file that was decoded last, this costs nothing."""
    if found := _last_survey.get(file_stamp(path)):
        return found
    with stream_file(path, _first) as stream:
        deque(stream.blocks, maxlen=0)
    assert stream.survey
    return stream.survey


@contextmanager
def stream_file(path: Path, track: Track = 1, *, double: bool = False) -> Iterator[Stream]:
    """Open a recording. With `double` the samples are exactly Praat's; otherwise single precision does."""
    stamp = file_stamp(path) if path.exists() else None
    with _open(path) as (container, chunks):
        audio = _choose(path, container, track)
        header = _describe(audio)
        _check_limits(path.name, header.rate, header.channels, header.seconds)
        stream = Stream(header.rate, header.channels, iter(()))
        if header.container == header.codec == "mp3" and _PRAATS_MP3.match(first_bytes(path)):
            stream.blocks = _decode_mp3(path, audio, stream)
        else:
            stream.blocks = _decode(path, audio, chunks, stream, "dbl" if double else "flt")
        if not isinstance(track, int) and len(_tracks(container)) > 1:
            number = container.streams.audio.index(audio) + 1
            stream.notes.append(
                f"The file has {len(container.streams.audio)} audio tracks. Track {number} was taken for the one with "
                "the speech; to analyse another, set audio.track."
            )
        yield stream
    _last_survey.clear()
    if stream.survey:
        _last_survey[stamp] = stream.survey


@contextmanager
def _open(path: Path) -> Iterator[tuple["av.container.InputContainer", Chunks | None]]:
    import av

    with ExitStack() as stack:
        try:
            if path.stat().st_size == 0:
                raise InputError(f"{path.name} is empty (0 bytes).")
            source: Any = f"file:{path}"
            if (chunks := read_chunks(path)) and chunks.held > chunks.stated:
                source = stack.enter_context(Corrected(path, *chunks.correction))
            # A playlist in disguise could otherwise make FFmpeg open other files, or the network.
            options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
            options["max_probe_packets"] = "1"  # searching a WAV for hidden codecs would take longer than decoding it
            # Before version 19, which Python 3.11 does not get, PyAV stops at a tag that is not UTF-8.
            lenient: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
            container = stack.enter_context(av.open(source, "r", options=options, **lenient))
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
        except av.FFmpegError as error:
            raise InputError(f"{path.name} is not audio, or it is damaged ({error.strerror}).") from error
        yield container, chunks


def _tracks(container: "av.container.InputContainer") -> list[int]:
    """The numbers of those that can be decoded."""
    return [number for number, audio in enumerate(container.streams.audio, 1) if audio.codec_context is not None]


def _first(_path: Path, tracks: list[int]) -> int:
    return tracks[0]


def _choose(path: Path, container: "av.container.InputContainer", track: Track) -> "av.AudioStream":
    if not (tracks := _tracks(container)):
        raise InputError(f"{path.name} has no sound in it that can be decoded.")
    number = track if isinstance(track, int) else track(path, tracks) if len(tracks) > 1 else tracks[0]
    if number not in tracks:
        have = f"only track{'s' * (len(tracks) > 1)} {', '.join(map(str, tracks))}"
        raise InputError(f"Track {number} was asked for, but {path.name} has {have}. Change audio.track.")
    return container.streams.audio[number - 1]


def _describe(audio: "av.AudioStream") -> Header:
    container, coding = _container(audio), audio.codec_context
    seconds = _stated_seconds(audio) or (container.duration or 0) / 1e6
    return Header(container.format.name, coding.codec.canonical_name, seconds, coding.sample_rate, coding.channels)


def _container(audio: "av.AudioStream") -> "av.container.InputContainer":
    return cast("av.container.InputContainer", audio.container)


def _stated_seconds(audio: "av.AudioStream") -> float:
    if audio.duration and audio.time_base:
        return float(audio.duration * audio.time_base)
    container = _container(audio)  # WebM states only the whole file's length
    return (container.duration or 0) / 1e6 if len(container.streams) == 1 and not _origin(container) else 0.0


def _origin(container: "av.container.InputContainer") -> float:
    """The packet time that is the recording's time 0. A sound that starts after it is late, not a piece of a stream."""
    start = (container.start_time or 0) / 1e6
    return 0.0 if container.format.name.startswith(("matroska", "mov")) and start < _MAX_LATE_START else start


def _check_limits(name: str, rate: float, channels: int, seconds: float) -> None:
    if not RATES.start <= rate < RATES.stop:
        raise InputError(f"{name} has a sample rate of {rate:g} Hz; phonoflu takes 4 to 768 kHz.")
    if not 1 <= channels <= MAX_CHANNELS:
        raise InputError(f"{name} has {channels} channels; phonoflu takes 1 to {MAX_CHANNELS}.")
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"{name} is longer than the limit of {MAX_HOURS} hours. Split it into parts.")


def _decode_mp3(path: Path, audio: "av.AudioStream", stream: Stream) -> Iterator[np.ndarray]:
    header, frames, count = _describe(audio), mp3.find_frames(_container(audio).demux(audio)), 0
    for piece in mp3.praat_pieces(path, frames.starts, header.rate, header.channels):
        count += piece.shape[1]
        _check_limits(path.name, stream.rate, stream.channels, count / stream.rate)
        yield from (piece[:, at : at + BLOCK].copy() for at in range(0, piece.shape[1], BLOCK))
    seconds, stated = count / stream.rate, stated_mp3_frames(path) * mp3.frame_samples(stream.rate) / stream.rate
    if seconds < stated - _SLACK:
        stream.notes.append(_SHORTER.format(seconds))
    elif not stated and frames.is_cut_off:
        stream.notes.append(f"The file seems cut off after {seconds:.1f} s: its last frame is incomplete.")
    stream.survey = Survey(header, is_plain=True)


def _decode(
    path: Path, audio: "av.AudioStream", chunks: Chunks | None, stream: Stream, sample_format: str
) -> Iterator[np.ndarray]:
    header, container = _describe(audio), _container(audio)
    max_gap = _MAX_BROADCAST_GAP if header.container in ("mpeg", "mpegts") else MAX_GAP
    count, gaps, jumps, failures = 0, list[float](), list[float](), list[Exception]()

    def blocks() -> Iterator[np.ndarray]:
        gatherer = _Gatherer(sample_format, header.rate)
        for gap, frame in with_gaps(_frames(path, audio, failures), _origin(container)):
            if gap:
                yield from gatherer.flush()
                if gap > max_gap:
                    jumps.append(count / stream.rate)
                else:
                    _check_limits(path.name, stream.rate, stream.channels, count / stream.rate + gap)
                    gaps.append(gap)
                    yield from gatherer.silence(stream.channels, round(gap * stream.rate))
            yield from gatherer.add(frame)
        yield from gatherer.flush()

    for block in blocks():
        count += block.shape[1]
        _check_limits(path.name, stream.rate, stream.channels, count / stream.rate)
        yield block
    if not count:
        raise InputError(f"{path.name} holds no samples that can be decoded.")

    seconds, stated = count / stream.rate, _stated_seconds(audio)
    if chunks:
        is_shorter = chunks.held + 64 < chunks.stated and not chunks.is_open_ended
        is_longer = chunks.held > chunks.stated
    else:
        slack = _SLACK + (header.container not in _EXACT_LENGTH) * 0.01 * stated
        is_shorter = seconds < stated - slack and not jumps and header.container not in ("aac", "mp3")
        is_longer = seconds > stated + slack > slack and header.container in _EXACT_LENGTH
    if is_shorter:
        stream.notes.append(_SHORTER.format(seconds))
    elif failures:
        stream.notes.append(f"The file is damaged after {seconds:.1f} s, and was analysed up to there.")
    if is_longer:
        stream.notes.append(f"The file holds more than its header says. All {seconds:.1f} s were analysed.")
    if sum(gaps) > _SLACK:
        stream.notes.append(f"The file has no sound for {sum(gaps):.1f} s of its time, which was taken as silence.")
    if jumps:
        stream.notes.append(f"The file's clock jumps after {jumps[0]:.1f} s. No pause was put there.")
    # Praat pads a WAV or AIFF file that is cut short, so its times still hold.
    as_stated = not is_longer if chunks else abs(seconds - stated) < _SLACK and not failures
    stream.survey = Survey(header, as_stated and not gaps and not jumps and len(container.streams.audio) == 1)


def _frames(path: Path, audio: "av.AudioStream", failures: list[Exception]) -> Iterator[Piece["av.AudioFrame"]]:
    """Up to the first packet that cannot be decoded."""
    import av

    tick = float(audio.time_base or 0)
    try:
        decoder = _decoder(path, audio)
        for packet in _container(audio).demux(audio):
            for frame in decoder.decode(packet):
                pts = frame.pts
                yield Piece(None if pts is None else pts * tick, frame.samples / frame.sample_rate, frame)
    except (av.FFmpegError, ValueError) as error:
        failures.append(error)


def _decoder(path: Path, audio: "av.AudioStream") -> "av.AudioCodecContext":
    import av

    given = audio.codec_context
    if given.name == "opus":  # FFmpeg's own decoder turns a rare packet into a burst of noise
        name = "libopus"
    elif re.fullmatch("pcm_.*le", given.name) and first_bytes(path).startswith(b"RIFX"):  # taken for little-endian
        name = given.name.removesuffix("le") + "be"
    else:
        return given
    decoder = cast(av.AudioCodecContext, av.CodecContext.create(name, "r"))
    decoder.extradata, decoder.layout, decoder.sample_rate = given.extradata, given.layout, given.sample_rate
    decoder.options = {"request_sample_fmt": "flt", "pkt_timebase": str(audio.time_base)}
    return decoder


class _Gatherer:
    """Turns frames into blocks of channels x samples, with the channels of the first and at one rate."""

    def __init__(self, sample_format: str, rate: int) -> None:
        self._format, self._rate = sample_format, rate
        self._resampler: av.AudioResampler | None = None
        self._layout: av.AudioLayout | None = None

    def add(self, frame: "av.AudioFrame") -> Iterator[np.ndarray]:
        import av

        if not self._resampler:
            self._layout = self._layout or frame.layout
            # Packed, since PyAV cannot hand out more than eight planes.
            self._resampler = av.AudioResampler(self._format, self._layout, self._rate, frame_size=BLOCK)
            return self._blocks(frame)
        try:
            return self._blocks(frame)
        except ValueError:  # the channels or the rate have changed
            return chain(self.flush(), self.add(frame))

    def flush(self) -> Iterator[np.ndarray]:
        blocks, self._resampler = self._blocks(None), None
        return blocks

    def silence(self, channels: int, samples: int) -> Iterator[np.ndarray]:
        kind = np.float64 if self._format == "dbl" else np.float32
        return (np.zeros((channels, min(BLOCK, samples - at)), kind) for at in range(0, samples, BLOCK))

    def _blocks(self, frame: "av.AudioFrame | None") -> Iterator[np.ndarray]:
        full = self._resampler.resample(frame) if self._resampler else []
        return (each.to_ndarray().reshape(each.samples, -1).T for each in full)
