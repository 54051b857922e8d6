"""What an audio file's header says of its size. FFmpeg follows or corrects that without a word."""

import io
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

_BYTE_ORDERS = {b"RIFF": "<", b"RF64": "<", b"RIFX": ">", b"FORM": ">"}
_CHUNK_NAME = re.compile(rb"(?!RIFF|FORM)[\w ()]{4}")
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LIST")
_MAX_CHUNKS = 1000
_SPARE_BYTES = 256


class Chunks(NamedTuple):
    """Of a WAV or AIFF file: its format chunk, and the bytes of sound that it states and that it holds.

    `correction` is a place in the file and the bytes that would state there what it holds.
    """

    format: bytes
    stated: int
    held: int
    correction: tuple[int, bytes]

    @property
    def is_open_ended(self) -> bool:
        """A program that writes to a pipe cannot go back, and states some large number."""
        return self.stated > self.held and (0x7F00_0000 <= self.stated <= 0x8000_0000 or self.stated >> 16 == 0xFFFF)


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(512).ljust(512, b"\0")


def read_chunks(path: Path) -> Chunks | None:
    """None for other formats, and for chunks that cannot be followed."""
    with path.open("rb") as file:
        magic = file.read(4)
        if not (order := _BYTE_ORDERS.get(magic)):
            return None
        form, place, layout = b"", 0, f"{order}I"
        for name, start, size in _walk(file, order):
            if name in (b"fmt ", b"COMM"):
                form = file.read(min(size, 64))
            elif name == b"ds64" and magic == b"RF64":
                place, layout = start + 8, "<Q"
            elif name in (b"data", b"SSND"):
                file.seek(place := place or start - 4)
                (stated,) = struct.unpack(layout, file.read(struct.calcsize(layout)))
                rest = file.seek(0, io.SEEK_END) - start
                has_more = rest > stated + _SPARE_BYTES and _is_sound(file, start + stated, order)
                held = rest if has_more else min(rest, stated)
                largest = 256 ** struct.calcsize(layout) - 1  # which means "up to the end"
                return Chunks(form, stated, held, (place, struct.pack(layout, min(held, largest))))
    return None


def _walk(file: BinaryIO, order: str) -> Iterator[tuple[bytes, int, int]]:
    at, end = 12, file.seek(0, io.SEEK_END)
    for _ in range(_MAX_CHUNKS):
        if at + 24 > end:
            return
        file.seek(at)
        name, size = struct.unpack(f"{order}4sI", file.read(8))
        yield name, at + 8, size
        at += 8 + size + size % 2


def _is_sound(file: BinaryIO, at: int, order: str) -> bool:
    """Whether what follows the stated sound is more of it, rather than another chunk, a tag or unused space."""
    rest = file.seek(0, io.SEEK_END) - at
    file.seek(at)
    head = file.read(9)
    for chunk in (head[:8], head[1:]):  # a chunk of odd size may or may not be padded
        if chunk.startswith(_TAGS) or (_CHUNK_NAME.match(chunk) and struct.unpack(f"{order}4xI", chunk)[0] <= rest):
            return False
    return any(block.strip(b"\0") for block in iter(lambda: file.read(1 << 20), b""))


class Corrected(io.FileIO):
    """A file that reads as if it had other bytes at one place."""

    def __init__(self, path: Path, place: int, content: bytes) -> None:
        super().__init__(path)
        self._changes = dict(enumerate(content, place))

    def read(self, size: Any = -1) -> bytes:
        start, block = self.tell(), bytearray(super().read(size))
        for place, byte in self._changes.items():
            if start <= place < start + len(block):
                block[place - start] = byte
        return bytes(block)


def stated_mp3_frames(path: Path) -> int:
    """The number of frames that an encoder noted in the first one, or 0."""
    with path.open("rb") as file:
        if (tag := file.read(10)).startswith(b"ID3"):
            file.seek(10 + sum((byte & 0x7F) << 7 * power for power, byte in enumerate(reversed(tag[6:]))))
        found = re.search(rb"(?s)(?:(?:Xing|Info)\0\0\0[\1\3\5\7\11\13\15\17]|VBRI.{10})(.{4})", file.read(64))
    return int.from_bytes(found[1]) if found else 0
