"""A Whisper checkpoint from the model hub or a folder. Only JSON and safetensors are read."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np

from phonoflu.networks.downloads import WEIGHTS
from phonoflu.support.digests import digest
from phonoflu.support.errors import UnavailableError

DEFAULT_MODEL = "openai/whisper-small"
REVISIONS = {
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}
"""Any other model stays at the revision that was first downloaded, unless its name ends in @REVISION."""
CONFIG, GENERATION, TOKENIZER = DESCRIPTIONS = ("config.json", "generation_config.json", "tokenizer.json")
SHARDS = "model-?????-of-?????.safetensors"

_SIZE = re.compile(r"(tiny|base|small|medium)(\.en)?|large(-v\d(-turbo)?)?")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@[\w.-]+)?", re.ASCII)


class Shape(msgspec.Struct, frozen=True):
    """What config.json says of the network."""

    d_model: int
    num_mel_bins: int
    vocab_size: int
    encoder_layers: int
    encoder_attention_heads: int
    decoder_layers: int
    decoder_attention_heads: int


class _Generation(msgspec.Struct):
    alignment_heads: list[tuple[int, int]] | None = None


class Weights(Mapping[str, np.ndarray]):
    """The arrays whose names start with `prefix`, named without it. Each is read on demand, as float32."""

    def __init__(self, folder: Path, prefix: str) -> None:
        from safetensors import safe_open

        self._prefix, self._files = prefix, dict[str, Path]()
        for path in weight_files(folder):
            with safe_open(path, framework="numpy") as file:
                self._files |= dict.fromkeys(file.keys(), path)

    def __getitem__(self, name: str) -> np.ndarray:
        import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16)
        from safetensors import safe_open

        with safe_open(self._files[self._prefix + name], framework="numpy") as file:
            return file.get_tensor(self._prefix + name).astype(np.float32, copy=False)

    def __iter__(self) -> Iterator[str]:
        return (name.removeprefix(self._prefix) for name in self._files if name.startswith(self._prefix))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def locate(model: str) -> Path:
    """The folder with the model's files. A model of the hub is downloaded, with a progress bar, unless it has been."""
    folder = _download(model, name) if (name := hub_name(model)) else _folder(model)
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises if the folder may not be read)
        raise unavailable(model, "is neither a folder nor a name on the model hub")
    if missing := _missing(folder):
        raise unavailable(model, f"lacks {', '.join(missing)}")
    return folder


def identity(model: str) -> str:
    """Tells the results of one model from another's, without the network and even if the model cannot be had."""
    return hub_name(model) or folder_key(_folder(model))


def folder_key(folder: Path) -> str:
    """Changes whenever one of the model's files is replaced."""
    paths = [*(path for name in DESCRIPTIONS for path in folder.glob(name)), *weight_files(folder)]
    return digest([(path.name, (status := path.stat()).st_size, status.st_mtime_ns) for path in paths])


def weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(WEIGHTS)) or sorted(folder.glob(SHARDS))


def read_shape(folder: Path) -> Shape:
    return msgspec.json.decode((folder / CONFIG).read_bytes(), type=Shape)


def alignment_heads(folder: Path) -> list[tuple[int, int]]:
    """The (layer, head) pairs of the decoder whose attention follows time. Unless listed, all in its upper half."""
    shape = read_shape(folder)
    listed = msgspec.json.decode((folder / GENERATION).read_bytes(), type=_Generation).alignment_heads
    heads = [(layer, head) for layer in range(shape.decoder_layers) for head in range(shape.decoder_attention_heads)]
    return [pair for pair in heads if pair in (listed or ())] or heads[len(heads) // 2 :]


def unavailable(model: str, problem: str) -> UnavailableError:
    repository, _, revision = (hub_name(model) or hub_name(DEFAULT_MODEL)).partition("@")
    return UnavailableError(
        f"The recogniser {model} {problem}. Save {', '.join(DESCRIPTIONS)} and {WEIGHTS} (or its numbered parts) from "
        f"https://huggingface.co/{repository}/tree/{revision or 'main'} in a folder and add --set words.model=FOLDER."
    )


def _folder(model: str) -> Path:
    return Path(os.path.expanduser(model))  # noqa: PTH111 (Path.expanduser raises for an unknown user)


def hub_name(model: str) -> str:
    """OWNER/NAME, with @REVISION if one is pinned. Empty for a folder. A size alone means OpenAI's model."""
    name = f"openai/whisper-{model}" if _SIZE.fullmatch(model) else model
    if os.path.isdir(model) or not _HUB_NAME.fullmatch(name):  # noqa: PTH112
        return ""
    return f"{name}@{REVISIONS[name]}" if name in REVISIONS else name


def _download(model: str, name: str) -> Path:
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")

    def snapshot(*, offline: bool) -> Path:
        files = [*DESCRIPTIONS, WEIGHTS, SHARDS]
        return Path(
            snapshot_download(repository, revision=revision or None, allow_patterns=files, local_files_only=offline)
        )

    with suppress(OSError):
        if not _missing(folder := snapshot(offline=True)):
            return folder
    try:
        return snapshot(offline=False)
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        raise unavailable(model, f"could not be downloaded ({type(error).__name__})") from error


def _missing(folder: Path) -> list[str]:
    names = [path.name for path in weight_files(folder)] or [WEIGHTS]
    if names != [WEIGHTS]:
        count = int(total) if (total := names[0].removesuffix(".safetensors")[-5:]).isdecimal() else 1
        names = [f"model-{number:05}-of-{count:05}.safetensors" for number in range(1, count + 1)]
    return [name for name in (*DESCRIPTIONS, *names) if not os.path.isfile(folder / name)]  # noqa: PTH113
