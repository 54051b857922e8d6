"""Decoded copies of recordings that a desktop Praat cannot open, so that their TextGrids can be corrected."""

import re
import struct
import wave
from pathlib import Path

import numpy as np

from phonoflu.corpus.decoding import Track, stream_file, survey
from phonoflu.corpus.headers import first_bytes, read_chunks
from phonoflu.support.files import replacing

_LAWS = ("pcm_alaw", "pcm_mulaw")
# By the way in which a file starts. Praat tries Ogg only after tables, which it knows by a tab in the first line.
_CODECS = {
    rb"RIFF....WAVE": ("pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f32le", "pcm_f64le", *_LAWS),
    rb"FORM....AIF[FC]": ("pcm_s8", "pcm_s16be", "pcm_s24be", "pcm_s32be", "pcm_s16le"),
    rb"\.snd\0\0\0[\x18-\xff]": ("pcm_s8", "pcm_s16be", *_LAWS),
    rb"NIST_1A\n   1024.*sample_n_bytes -i": ("pcm_s16le", "pcm_s16be", *_LAWS),
    rb"fLaC": ("flac",),
    rb"ID3|\xff": ("mp3",),
    rb"(?![^\n\r]*\t)OggS.{24}(OpusHead|\x01vorbis)": ("opus", "vorbis"),
}
_MAX_WAV_BYTES = 2**32 - 2**20


def praat_opens(path: Path) -> bool:
    """Whether Praat surely shows the sound that phonoflu analyses, at the same times."""
    head = first_bytes(path)
    codecs = next((codecs for start, codecs in _CODECS.items() if re.match(start, head, re.DOTALL)), ())
    if not codecs or not _has_usual_details(path, head):
        return False
    header, is_plain = survey(path)
    return is_plain and header.codec in codecs


def _has_usual_details(path: Path, head: bytes) -> bool:
    if head.startswith((b"ID3", b"\xff")):
        return path.suffix.lower() == ".mp3"
    if head.startswith(b"fLaC"):
        return (int.from_bytes(head[20:22]) >> 4 & 31) + 1 in (8, 16, 24)  # bits in a sample
    if not head.startswith((b"RIFF", b"FORM")):
        return True
    if not (chunks := read_chunks(path)) or len(chunks.format) < 16:
        return False
    if head.startswith(b"FORM"):
        return chunks.format[18:22] in (b"", b"NONE", b"sowt") and not chunks.is_open_ended
    coding, channels, frame_bytes, bits = struct.unpack_from("<HH8xHH", chunks.format)
    is_regular = frame_bytes == channels * -(-bits // 8) and (coding != 0xFFFE or len(chunks.format) == 40)
    return is_regular and (not chunks.is_open_ended or chunks.stated > 2**32 - 100)


def write_playable_copy(source: Path, target: Path, track: Track = 1) -> None:
    """Write 16-bit WAV on the source's clock: with its channels and rate, or mono at 16 kHz if that would not fit."""
    with replacing(target) as draft:
        if not _write(source, draft, track, is_small=False):
            _write(source, draft, track, is_small=True)


def _write(source: Path, target: Path, track: Track, *, is_small: bool) -> bool:
    """False if it does not fit. A browser's recording does not state its length, so that may show only on the way."""
    import soxr

    with stream_file(source, track) as stream, wave.open(str(target), "wb") as file:
        channels, rate = (1, 16_000) if is_small else (stream.channels, round(stream.rate))
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        resampler = soxr.ResampleStream(stream.rate, rate, 1) if is_small else None
        for block in stream.blocks:
            samples = resampler.resample_chunk(block.mean(axis=0, dtype=np.float32)) if resampler else block.T
            if not is_small and 2 * (channels * file.tell() + samples.size) > _MAX_WAV_BYTES:
                return False
            file.writeframesraw(np.rint(np.nan_to_num(samples) * 32768).clip(-32768, 32767).astype(np.int16).tobytes())
    return True
