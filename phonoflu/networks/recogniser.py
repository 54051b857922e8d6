"""Whisper (Radford et al., 2023) in any size, run by ONNX Runtime: it hears a window, and then continues texts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from phonoflu.networks.downloads import cached_conversion
from phonoflu.networks.encoder_input import MEL_HOP, MEL_WINDOW, RATE, log_mel
from phonoflu.networks.recogniser_files import (
    DEFAULT_MODEL,
    TOKENIZER,
    Weights,
    alignment_heads,
    folder_key,
    identity,
    locate,
    read_shape,
    unavailable,
)
from phonoflu.networks.recogniser_languages import LANGUAGES
from phonoflu.networks.runtime import open_session
from phonoflu.support.errors import UnavailableError

if TYPE_CHECKING:
    import onnxruntime

WINDOW = 30 * RATE
"""The samples that Whisper hears at once."""
MAX_TOKENS = 448
VERSION = 6
"""Raise it whenever the recognised words change."""
EDITION = 1  # raise it whenever the graphs change
_SLOTS = 32  # added at a time
_SILENT_FRAMES = 100
_ENGLISH_ONLY = 51_864  # the size of such a model's vocabulary


class Recogniser:
    """One model, by its name on the hub or its folder. Whatever cannot be had or read raises `UnavailableError`."""

    def __init__(self, model: str) -> None:
        from tokenizers import Tokenizer

        self.model, self.folder = model, locate(model)
        with self._reading():
            self.shape = read_shape(self.folder)
            self.tokenizer = Tokenizer.from_str((self.folder / TOKENIZER).read_text(encoding="utf-8"))
            self.special = {token.content[2:-2]: at for at, token in self.tokenizer.get_added_tokens_decoder().items()}
            self.end = self.special["endoftext"]
            """Ends a text. All tokens of text lie below it."""
        self.multilingual = self.shape.vocab_size > _ENGLISH_ONLY
        self.languages = [code for code in LANGUAGES if code in self.special] if self.multilingual else ["en"]

    def opening(self, language: str, prompt: str = "") -> tuple[int, ...]:
        """The tokens that ask for a transcript in this language, as a continuation of `prompt`."""
        if language not in self.languages:
            raise UnavailableError(
                f"The recogniser {self.model} lacks the language '{language}'. It has: {', '.join(self.languages)}."
            )
        before = (self.special["startofprev"], *self.tokens(" " + prompt)) if prompt else ()
        task = ("startoftranscript", *((language, "transcribe") if self.multilingual else ()), "notimestamps")
        return (*before, *(self.special[name] for name in task))

    def tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def hear(self, samples: np.ndarray) -> "Hearing":
        """At most `WINDOW` samples, at the level of `speech_gain`."""
        edge = MEL_WINDOW // 2
        padded = np.pad(samples, (edge, WINDOW - len(samples) + edge - MEL_HOP))
        spectrogram = log_mel(padded, self.shape.num_mel_bins)
        return Hearing(self._decoder, self._listener.run(None, {"log_mel": spectrogram[None]}))

    def listener_graph(self) -> bytes:
        def build() -> bytes:
            from phonoflu.networks.recogniser_graph import build_listener

            return build_listener(self._weights("encoder"), self._weights("decoder"), self.shape)

        return self._converted("listener", build)

    def decoder_graph(self) -> bytes:
        def build() -> bytes:
            from phonoflu.networks.recogniser_graph import build_decoder

            return build_decoder(self._weights("decoder"), self.shape, alignment_heads(self.folder))

        return self._converted("decoder", build)

    @cached_property
    def _listener(self) -> "onnxruntime.InferenceSession":
        with self._reading():
            return open_session(self.listener_graph())

    @cached_property
    def _decoder(self) -> "onnxruntime.InferenceSession":
        with self._reading():
            return open_session(self.decoder_graph())

    def _weights(self, part: str) -> Weights:
        return Weights(self.folder, f"model.{part}.")

    def _converted(self, part: str, build: Callable[[], bytes]) -> bytes:
        with self._reading():
            return cached_conversion(f"recogniser-{folder_key(self.folder)}-{EDITION}.{part}", build)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (UnavailableError, MemoryError):
            raise
        except Exception as error:  # tokenizers raises a bare Exception
            raise unavailable(self.model, f"is damaged or is no Whisper ({type(error).__name__}: {error})") from error


class Hearing:
    """The decoder over one window. Texts that begin alike share the work, within a call and with the call before."""

    def __init__(self, decoder: "onnxruntime.InferenceSession", heard: Sequence[np.ndarray]) -> None:
        self._decoder = decoder
        self._heard = {f"heard.{number}": array for number, array in enumerate(heard)}
        heads, _, size = heard[0].shape
        self._said = np.zeros((len(heard), heads, _SLOTS, size), np.float32)
        self._slots: dict[tuple[int, int], int] = {}  # by the slot of the token before, and the token

    def only(self, frames: np.ndarray) -> "Hearing":
        """A decoder that attends to these frames alone, and to the silence that ends every window."""
        frames = np.concatenate([frames, np.arange(-_SILENT_FRAMES, 0)])
        heard = [array.take(frames, axis) for array, axis in zip(self._heard.values(), cycle((1, 2)))]
        return Hearing(self._decoder, heard)

    def after(self, texts: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
        """For each text the next token's logits, and where each alignment head listens for it: heads x frames."""
        known = [self._known(text[:-1]) for text in texts]
        kept = {slot for path in known for slot in path}
        self._slots = {key: slot for key, slot in self._slots.items() if slot in kept}
        free = (slot for slot in range(len(kept) + sum(map(len, texts))) if slot not in kept)
        new: dict[int, tuple[int, list[int]]] = {}  # by slot: the token, and the slots up to its own
        for text, path in zip(texts, known, strict=True):
            for token in text[len(path) :]:
                key = (path[-1] if path else -1, token)
                if key not in self._slots:
                    self._slots[key] = next(free)
                path.append(self._slots[key])
                if path[-1] not in kept or len(path) == len(text):
                    new[path[-1]] = token, path.copy()
        if (lacking := max(new) + 1 - self._said.shape[2]) > 0:
            self._said = np.pad(self._said, [(0, 0), (0, 0), (0, lacking + -lacking % _SLOTS), (0, 0)])
        slots, size = list(new), self._said.shape[2]
        columns = np.arange(size)
        columns[slots] = size + np.arange(len(new))
        mask = np.full((len(new), size + len(new)), -1e9, np.float32)
        for row, (_, path) in zip(mask, new.values(), strict=True):
            row[columns[path]] = 0
        inputs = {
            "tokens": np.array([token for token, _ in new.values()], np.int64),
            "positions": np.array([len(path) - 1 for _, path in new.values()], np.int64),
            "last": np.array([slots.index(path[-1]) for path in known], np.int64),
            "mask": mask,
        }
        earlier = {f"said.{number}": array for number, array in enumerate(self._said)}
        logits, attention, *said = self._decoder.run(None, inputs | earlier | self._heard)
        self._said[:, :, slots] = said
        return logits, attention.swapaxes(0, 1)

    def _known(self, text: Sequence[int]) -> list[int]:
        """The slots of as much of the text's beginning as has been read."""
        path = [-1]
        for token in text:
            if (slot := self._slots.get((path[-1], token))) is None:
                break
            path.append(slot)
        return path[1:]


def load(model: str = DEFAULT_MODEL) -> Recogniser:
    """The model, kept for the next recording of this process."""
    return _loaded(model, identity(model))


@lru_cache(maxsize=1)
def _loaded(model: str, _identity: str) -> Recogniser:
    return Recogniser(model)


def prepare(model: str = DEFAULT_MODEL) -> None:
    """Download and convert the model, unless that has been done, so that workers only have to load it."""
    recogniser = Recogniser(model)
    recogniser.listener_graph()
    recogniser.decoder_graph()


def memory(model: str = DEFAULT_MODEL) -> int:
    """The bytes that a process needs to recognise speech of any length."""
    shape = read_shape(locate(model))
    weights = shape.d_model * (
        shape.d_model * (12 * shape.encoder_layers + 16 * shape.decoder_layers) + 2 * shape.vocab_size
    )
    return (300 << 20) + 3 * weights
