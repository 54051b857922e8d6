"""Audio to time phonoflu on: real L2 speech if the corpora are at hand, or else the synthetic demo study."""

import os
import wave
from functools import cache
from pathlib import Path

import av
import numpy as np
import soxr

from benchmarks.common import corpus
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.api.demo import DATA
from phonoflu.corpus.manifests import ROOT_VARIABLE
from phonoflu.corpus.recordings import find_recordings

PIECE = 5
"""Recordings are made of pieces of this many seconds."""


@cache
def speech() -> np.ndarray:
    recordings = corpus("avalinguo") if os.environ.get(ROOT_VARIABLE) else find_recordings([DATA / "study"])
    return np.concatenate([Audio.from_file(recording.audio).samples for recording in recordings[::4]])


def write_recordings(folder: Path, count: int, seconds: int, rate: int = RATE, channels: int = 1) -> Path:
    """16-bit WAV files of the speech, which starts again, a little shifted, when it has run out."""
    folder.mkdir(parents=True)
    source, at = speech(), 0
    for number in range(count):
        with wave.open(str(folder / f"{number:04}.wav"), "wb") as file:
            file.setparams((channels, 2, rate, 0, "NONE", ""))
            for _ in range(seconds // PIECE):
                piece = soxr.resample(source.take(range(at, at + PIECE * RATE), mode="wrap"), RATE, rate)
                file.writeframesraw((piece * 25_000).clip(-32768, 32767).astype(np.int16).repeat(channels).tobytes())
                at += PIECE * RATE
    return folder


def write_mp3(folder: Path, hours: int) -> None:
    """One file in stereo at 48 kHz: the frames of 20 minutes of the speech, again and again."""
    samples, encoder = np.resize(speech(), 1200 * RATE), av.CodecContext.create("libmp3lame", "w")
    encoder.sample_rate, encoder.layout, encoder.format, encoder.bit_rate = 48_000, "stereo", "fltp", 128_000
    sound = av.AudioFrame.from_ndarray(np.tile(0.75 * soxr.resample(samples, RATE, 48_000), (2, 1)), "fltp", "stereo")
    sound.sample_rate = 48_000
    frames = b"".join(map(bytes, [*encoder.encode(sound), *encoder.encode(None)]))
    folder.mkdir(parents=True)
    with (folder / "0000.mp3").open("wb") as file:
        file.writelines([frames] * 3 * hours)
