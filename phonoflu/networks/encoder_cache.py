"""Getting the encoder: downloaded once, or read from the user's folder, then kept as a graph in the user's cache."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from phonoflu.support.errors import UnavailableError
from phonoflu.support.files import file_digest, write_file

REPOSITORY = "openai/whisper-tiny"
REVISION = "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"
WEIGHTS = "model.safetensors"
WEIGHTS_SHA256 = "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"
FOLDER_VARIABLE = "PHONOFLU_ENCODER"
CACHE_VARIABLE = "PHONOFLU_CACHE"
ENCODER_VERSION = f"whisper-tiny-{REVISION[:8]}-1"
"""Names the frames' numerical definition. Models record it; raise its last number whenever the frames change."""


def prepare_encoder(folder: str = "") -> bytes:
    """The encoder's graph, from the cache if it is there and whole. Raises `UnavailableError` if it cannot be had.

    `folder` (or else $PHONOFLU_ENCODER) holds the publisher's model.safetensors; without one that is downloaded.
    """
    from platformdirs import user_cache_path

    folder = folder or os.environ.get(FOLDER_VARIABLE, "")
    weights = _in_folder(folder) if folder else None
    cached = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("phonoflu"), f"{ENCODER_VERSION}.graph")
    with suppress(OSError), cached.open("rb") as file:
        checksum, graph = file.read(4), file.read()
        if graph and checksum == _checksum(graph):
            return graph
    graph = _build(weights or download_weights())
    with suppress(OSError):  # without a cache that can be written, each process builds its own
        write_file(cached, _checksum(graph) + graph)
    return graph


def download_weights() -> Path:
    """The publisher's file, from Hugging Face's cache or else from its hub, with a progress bar."""
    from huggingface_hub import hf_hub_download

    try:
        path = Path(hf_hub_download(REPOSITORY, WEIGHTS, revision=REVISION))
        if file_digest(path) != WEIGHTS_SHA256:
            path = Path(hf_hub_download(REPOSITORY, WEIGHTS, revision=REVISION, force_download=True))
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        raise _unavailable(f"could not be downloaded ({type(error).__name__})") from error
    return path


def _in_folder(folder: str) -> Path:
    path = Path(folder).expanduser()
    for weights in (path / WEIGHTS, path):
        if os.path.isfile(weights):  # noqa: PTH113 (Path.is_file raises if the folder may not be read)
            return weights
    raise _unavailable(f"is not in {folder}")


def _build(weights: Path) -> bytes:
    from safetensors import safe_open

    from phonoflu.networks.encoder_graph import build_graph

    try:
        if file_digest(weights) != WEIGHTS_SHA256:
            raise _unavailable(f"in {weights} is damaged, or is another model")
        with safe_open(weights, framework="numpy") as file:
            names = [name for name in file.keys() if ".encoder." in name]  # noqa: SIM118 (not a mapping)
            return build_graph({name: file.get_tensor(name) for name in names})
    except OSError as error:
        raise _unavailable(f"in {weights} cannot be read ({error.strerror})") from error


def _checksum(graph: bytes) -> bytes:
    return zlib.crc32(graph).to_bytes(4)


def _unavailable(problem: str) -> UnavailableError:
    return UnavailableError(
        f"The speech encoder {problem}. Save https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{WEIGHTS} "
        "in a folder and add --set encoder.folder=FOLDER, or use --preset dejong2021, which needs no encoder."
    )
