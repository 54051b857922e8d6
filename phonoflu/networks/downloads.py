"""Pretrained weights: from the model hub at a pinned revision or from the user's folder, converted once, and cached."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from phonoflu.support.errors import UnavailableError
from phonoflu.support.files import file_digest, write_file

WEIGHTS = "model.safetensors"
CACHE_VARIABLE = "PHONOFLU_CACHE"


@dataclass(frozen=True)
class Checkpoint:
    """A publisher's model.safetensors. Each method raises `UnavailableError` if the file cannot be had.

    The rest is for users: what messages call it, the setting and the variable that name a folder with the file,
    and how to do without it.
    """

    repository: str
    revision: str
    sha256: str
    called: str
    setting: str
    variable: str
    way_round: str

    def download(self) -> Path:
        """The file from Hugging Face's cache or else from its hub, with a progress bar."""
        from huggingface_hub import hf_hub_download

        try:
            path = Path(hf_hub_download(self.repository, WEIGHTS, revision=self.revision))
            if file_digest(path) != self.sha256:
                path = Path(hf_hub_download(self.repository, WEIGHTS, revision=self.revision, force_download=True))
        except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
            raise self.unavailable(f"could not be downloaded ({type(error).__name__})") from error
        return path

    def in_folder(self, folder: str) -> Path | None:
        """The file in `folder`, or else in the one that the variable names. None if neither names one."""
        if not (folder := folder or os.environ.get(self.variable, "")):
            return None
        path = Path(folder).expanduser()
        for weights in (path / WEIGHTS, path):
            if os.path.isfile(weights):  # noqa: PTH113 (Path.is_file raises if the folder may not be read)
                return weights
        raise self.unavailable(f"is not in {folder}")

    def arrays(self, folder: str = "", prefix: str = "") -> dict[str, np.ndarray]:
        """The weights whose names start with `prefix`, named without it."""
        from safetensors import safe_open

        weights = self.in_folder(folder) or self.download()
        try:
            if file_digest(weights) != self.sha256:
                raise self.unavailable(f"in {weights} is damaged, or is another model")
            with safe_open(weights, framework="numpy") as file:
                names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118 (not a mapping)
                return {name.removeprefix(prefix): file.get_tensor(name) for name in names}
        except OSError as error:
            raise self.unavailable(f"in {weights} cannot be read ({error.strerror})") from error

    def unavailable(self, problem: str) -> UnavailableError:
        return UnavailableError(
            f"The {self.called} {problem}. Save https://huggingface.co/{self.repository}/resolve/{self.revision}/"
            f"{WEIGHTS} in a folder and add --set {self.setting}=FOLDER, or {self.way_round}."
        )


def cached_conversion(name: str, convert: Callable[[], bytes]) -> bytes:
    """What `convert` gives, from the file of this name in the user's cache if that is there and whole."""
    from platformdirs import user_cache_path

    path = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("phonoflu"), name)
    with suppress(OSError), path.open("rb", buffering=0) as file:  # a buffer would copy it all once more
        checksum, content = file.read(4), file.read()
        if content and checksum == _checksum(content):
            return content
    content = convert()
    with suppress(OSError):  # without a cache that can be written, each process converts for itself
        write_file(path, _checksum(content) + content)
    return content


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
