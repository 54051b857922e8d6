"""Decoded copies of recordings that a desktop Praat cannot open, so that their TextGrids can be corrected."""

import wave
from pathlib import Path

import numpy as np

from phonoflu.corpus.decoding import Track, first_bytes, read_header, stream_file
from phonoflu.support.files import replacing

_CODECS = {
    **dict.fromkeys(("wav", "aiff", "au", "nistsphere"), ("pcm_",)),
    "flac": ("flac",),
    "mp3": ("mp3",),
    "ogg": ("vorbis", "opus"),
}
_MAX_WAV_BYTES = 2**32 - 2**20


def praat_opens(path: Path) -> bool:
    """Beyond the codec, Praat fails on RF64, on FLAC that does not state its length, and on a misnamed MP3."""
    header = read_header(path)
    if not header.codec.startswith(_CODECS.get(header.container, ())):
        return False
    if header.container == "mp3":
        return path.suffix.lower() == ".mp3"
    return first_bytes(path)[:4] != b"RF64" and (header.container != "flac" or header.seconds > 0)


def write_playable_copy(source: Path, target: Path, track: Track = 1) -> None:
    """Write 16-bit WAV on the source's clock: with its channels and rate, or mono at 16 kHz if that would not fit."""
    import soxr

    header = read_header(source)
    fits = 2 * header.seconds * header.rate * header.channels < _MAX_WAV_BYTES
    with stream_file(source, track) as stream, replacing(target) as draft, wave.open(str(draft), "wb") as file:
        file.setparams((stream.channels if fits else 1, 2, round(stream.rate) if fits else 16_000, 0, "NONE", ""))
        resampler = None if fits else soxr.ResampleStream(stream.rate, 16_000, 1)
        for block in stream.blocks:
            samples = resampler.resample_chunk(block.mean(axis=0, dtype=np.float32)) if resampler else block.T
            file.writeframesraw(np.rint(np.nan_to_num(samples) * 32768).clip(-32768, 32767).astype(np.int16).tobytes())
