"""Model files: arrays in safetensors format, with a JSON description. Loading one runs no code from it."""

import hashlib
import json
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from phonoflu.support.errors import UsageError, unknown
from phonoflu.support.files import file_stamp, write_file

FORMAT = 1
SUFFIX = ".model"
SHIPPED = Path(__file__).parent / "shipped"
_METADATA = b'"__metadata__":{'
_SEAL = re.compile(rb'"sha256_sum":"(.{64})",', re.DOTALL)  # 80 bytes, so the arrays stay aligned

T = TypeVar("T")


@dataclass(frozen=True)
class ModelFile:
    """`kind` says what the model does; `about` holds whatever JSON can."""

    kind: str
    about: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)


@cache
def shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob(f"*{SUFFIX}"))}


def locate_model(name: str | Path) -> Path:
    """The file of a shipped model's name, or of a path."""
    shipped = shipped_models()
    if name in shipped:
        return shipped[str(name)]
    if not Path(name).is_file():
        raise unknown("model file or shipped model", str(name), shipped)
    return Path(name)


def once_per_file(load: Callable[[str], T]) -> Callable[[str | Path], T]:
    """Decorate a function of a model's name or path, so that a worker calls it again only if the file has changed."""

    @lru_cache(maxsize=8)
    def loaded(path: str, _stamp: object) -> T:
        return load(path)

    def current(name: str | Path) -> T:
        path = locate_model(name)
        return loaded(str(path), file_stamp(path))

    return current


def save_model(model: ModelFile, path: Path) -> None:
    from safetensors.numpy import save

    description = json.dumps({"format": FORMAT, "kind": model.kind, "about": model.about})
    arrays = {name: np.require(array, requirements="C") for name, array in model.arrays.items()}
    content = save(arrays, metadata={"phonoflu": description})
    seal = f'"sha256_sum":"{hashlib.sha256(content).hexdigest()}",'.encode()
    write_file(path, _edit_header(content, _METADATA, _METADATA + seal))


@once_per_file
def model_digest(name: str) -> str:
    """The SHA-256 of a model's file without its seal, so that a model is the same model with a seal or without.

    The seal is that digest, kept in the file's metadata. A file that does not match its seal is refused.
    """
    path = Path(name)
    content = path.read_bytes()
    seal = _SEAL.search(content)
    digest = hashlib.sha256(_edit_header(content, seal[0], b"") if seal else content).hexdigest()
    if seal and seal[1] != digest.encode():
        remedy = "Install phonoflu again" if path.parent == SHIPPED else "Copy it again, or make it anew"
        raise UsageError(f"{path} is damaged: its content does not match its checksum. {remedy}.")
    return digest


def _edit_header(content: bytes, old: bytes, new: bytes) -> bytes:
    """A safetensors file starts with the length of its header."""
    length = (int.from_bytes(content[:8], "little") + len(new) - len(old)) % 2**64
    return struct.pack("<Q", length) + content[8:].replace(old, new, 1)


def load_model(name: str | Path, kind: str | None = None) -> ModelFile:
    """Load a shipped model or a file, which must be of `kind` if that is given."""
    from safetensors import SafetensorError, safe_open

    path = locate_model(name)
    try:
        with safe_open(path, framework="numpy") as file:
            description = json.loads((file.metadata() or {})["phonoflu"])
            if description["format"] > FORMAT:
                raise UsageError(f"{path} was made by a newer phonoflu. Upgrade phonoflu to use it.")
            arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118 (not a mapping)
            model = ModelFile(description["kind"], description["about"], arrays)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{path} is not a phonoflu model, or it is damaged.") from error
    model_digest(name)
    if kind and model.kind != kind:
        raise UsageError(f"{path} is a '{model.kind}' model, but a '{kind}' model is needed here.")
    return model
