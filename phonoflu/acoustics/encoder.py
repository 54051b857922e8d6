"""The speech encoder's frames of a recording, and what the heads make of them."""

from collections.abc import Iterator

from phonoflu.acoustics.audio import Audio, per_recording
from phonoflu.networks.encoder import WHISPER_TINY, Block
from phonoflu.networks.heads import Probabilities, load_head, probabilities, stretches

KEPT_SECONDS = 120  # a recording up to this long keeps its frames (37 MB) for whatever asks next


def encoder_frames(audio: Audio, folder: str = "") -> Iterator[Block]:
    """The recording's frames in order, at most 14 s at a time. Digital silence has none.

    `folder` holds the publisher's model.safetensors, if it is not to be downloaded.
    """
    if audio.duration <= KEPT_SECONDS:
        return iter(_kept_blocks(audio, folder))
    return WHISPER_TINY.frames(audio.samples, audio.start, folder)


def expect_head(audio: Audio, model: str, kind: str) -> None:
    """Say that a head will be asked for, so that it runs in the first head's pass of the encoder."""
    _heads(audio).setdefault((model, kind), None)


def head_probabilities(audio: Audio, model: str, kind: str, folder: str = "") -> list[Probabilities]:
    """What a head makes of each stretch of the recording between digital silences."""
    expect_head(audio, model, kind)
    known = _heads(audio)
    if known[model, kind] is None:
        results: dict[tuple[str, str], list[Probabilities]] = {key: [] for key in known if known[key] is None}
        heads = [load_head(*key) for key in results]
        for start, pieces in stretches(encoder_frames(audio, folder)):
            for result, values in zip(results.values(), probabilities(heads, pieces), strict=True):
                result.append(Probabilities(start, values))
        known.update(results)
    return known[model, kind] or []


@per_recording
def _heads(_audio: Audio) -> dict[tuple[str, str], list[Probabilities] | None]:
    """By model and kind; None for a head that is yet to run."""
    return {}


@per_recording
def _kept_blocks(audio: Audio, folder: str) -> list[Block]:
    return list(WHISPER_TINY.frames(audio.samples, audio.start, folder))
