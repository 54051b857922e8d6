"""Making audio files as recorders, browsers and cameras do."""

from fractions import Fraction

import av
import numpy as np
import soundfile

from phonoflu.corpus.decoding import stream_file

RATE = 16_000


def clean_speech(data):
    return soundfile.read(data / "audio/clean.wav", dtype="float32")[0]


def encode(path, tracks, codec, *, retime=lambda time: time, tags=None, video=False, **options):
    """`retime` gives each packet's new time, or None for one that is not sent."""
    with av.open(str(path), "w", options=options) as file:
        picture = file.add_stream("mpeg4", rate=25, width=16, height=16) if video else None
        streams = [file.add_stream(codec, rate=RATE, layout="mono") for _ in tracks]
        for stream in streams:
            stream.metadata.update(tags or {})
        if picture:
            file.mux([*picture.encode(av.VideoFrame(16, 16, "yuv420p")), *picture.encode()])
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(np.atleast_2d(samples), format="flt", layout="mono")
            frame.sample_rate, frame.pts, frame.time_base = RATE, 0, Fraction(1, RATE)
            for packet in [*stream.encode(frame), *stream.encode()]:
                if not packet.size or packet.pts is None:
                    file.mux(packet)
                elif (time := retime(packet.pts / RATE)) is not None:
                    packet.pts = packet.dts = round(time * RATE)
                    file.mux(packet)
    return path


def decode(path, track=1):
    """The first channel, its rate, and the notes as one text."""
    with stream_file(path, track) as stream:
        return np.concatenate([block[0] for block in stream.blocks]), stream.rate, " ".join(stream.notes)
