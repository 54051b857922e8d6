"""The speech encoder's frames of a recording."""

from collections.abc import Iterator

from phonoflu.acoustics.audio import Audio, per_recording
from phonoflu.networks.encoder import WHISPER_TINY, Block

KEPT_SECONDS = 120  # a recording up to this long keeps its frames (37 MB) for whatever asks next


def encoder_frames(audio: Audio, folder: str = "") -> Iterator[Block]:
    """The recording's frames in order, at most 14 s at a time. Digital silence has none.

    `folder` holds the publisher's model.safetensors, if it is not to be downloaded.
    """
    if audio.duration <= KEPT_SECONDS:
        return iter(_kept_blocks(audio, folder))
    return WHISPER_TINY.frames(audio.samples, audio.start, folder)


@per_recording
def _kept_blocks(audio: Audio, folder: str) -> list[Block]:
    return list(WHISPER_TINY.frames(audio.samples, audio.start, folder))
