"""Synthetic speech with known times, from the Piper voices. It needs espeak-ng on the PATH to spell out the words."""

import functools
import json
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from phonoflu.acoustics.audio import RATE
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.runtime import open_session
from phonoflu.support.errors import UnavailableError

if TYPE_CHECKING:
    import onnxruntime

REPOSITORY = "rhasspy/piper-voices"
VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
_HOP = 256  # samples in one of the voice's frames
_PUNCTUATION = ",.?!;:"


def espeak(*arguments: str, text: str) -> bytes:
    """What espeak-ng prints for a text."""
    if not (program := shutil.which("espeak-ng")):
        raise UnavailableError("Synthesising speech needs the program espeak-ng. Install it, and try again.")
    return subprocess.run([program, *arguments], input=text.encode(), capture_output=True, check=True).stdout


@functools.cache
def spell(text: str) -> tuple[str, ...]:
    """The words of one clause in espeak-ng's IPA, the last with the clause's final punctuation."""
    bare = text.rstrip(_PUNCTUATION)
    return tuple((espeak("-q", "--ipa", "-v", "en", text=bare).decode().strip() + text[len(bare) :]).split())


def speak(
    words: Sequence[str], voice: str, *, slowness: float = 1.0, hold: Mapping[int, float] | None = None
) -> tuple[np.ndarray, list[Interval]]:
    """One utterance at 16 kHz from words in IPA, and each word's span in it, to within about 50 ms.

    `hold` draws out the words at those indices by a factor.
    """
    import soxr

    session, symbols, rate = _load(voice)
    # Piper puts a blank after each symbol. The owner of a symbol is the index of its word, or -1.
    owned = [("^", -1)]
    for index, word in enumerate(words):
        owned += [(" ", -1)] * bool(index)
        owned += [(sign, -1 if sign in _PUNCTUATION else index) for sign in word if sign in symbols]
    ids = [code for sign, _ in owned for code in (*symbols[sign], *symbols["_"])] + symbols["$"]
    owners = np.append(np.repeat([owner for _, owner in owned], 2), -1)
    samples, frames = session.run(
        None,
        {
            "input": np.array([ids]),
            "input_lengths": np.array([len(ids)]),
            "scales": np.array([0.667, slowness, 0.6], np.float32),
            "stretch": np.array([(hold or {}).get(owner, 1) for owner in owners], np.float32),
        },
    )
    edges = np.append(0, frames.ravel().cumsum(dtype=float)) * _HOP / rate
    places = (np.flatnonzero(owners == index) for index in range(len(words)))
    spans = [Interval(edges[at[0]], edges[at[-1] + 1], word) for at, word in zip(places, words, strict=True)]
    return soxr.resample(samples.ravel(), rate, RATE), spans


@functools.cache
def _load(voice: str) -> tuple["onnxruntime.InferenceSession", dict[str, list[int]], int]:
    """The voice's network, changed to take a factor for each symbol's duration and to give the durations back."""
    import onnx
    import onnxruntime
    from huggingface_hub import hf_hub_download

    model = onnx.load(hf_hub_download(REPOSITORY, VOICES[voice]))
    config = json.loads(Path(hf_hub_download(REPOSITORY, f"{VOICES[voice]}.json")).read_text(encoding="utf-8"))
    graph, tensor = model.graph, onnx.helper.make_tensor_value_info
    at, rounding = next((at, node) for at, node in enumerate(graph.node) if node.op_type == "Ceil")
    stretching = onnx.helper.make_node("Mul", [rounding.input[0], "stretch"], ["stretched"])
    rounding.input[0] = "stretched"
    graph.output.append(tensor(rounding.output[0], onnx.TensorProto.FLOAT, None))
    graph.input.append(tensor("stretch", onnx.TensorProto.FLOAT, [None]))
    graph.node.insert(at, stretching)
    onnxruntime.set_seed(0)  # the voice draws random numbers: the same calls in the same order give the same speech
    return open_session(model.SerializeToString()), config["phoneme_id_map"], config["audio"]["sample_rate"]
