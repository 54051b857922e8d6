"""Arrays as long as a recording, made and read a block at a time. A large one lies in a temporary file."""

import mmap
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, ClassVar
from weakref import WeakSet

import numpy as np

from phonoflu.support.cores import in_threads
from phonoflu.support.files import temporary_space

IN_MEMORY, MAPPED = 12 << 20, 32 << 20
"""The bytes of the largest array that is held in memory, and of all the pages that stay mapped of the others."""
ROWS = 12_000
_MAPPED_AT_ONCE = 1 << 16  # what the system maps around a single byte


class _Paged(np.ndarray):
    """A mapped file whose pages are given back as it is read by index. Any other use of the whole maps it all."""

    maps: ClassVar[WeakSet[mmap.mmap]] = WeakSet()
    lock = threading.Lock()
    read = 0

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        # A column lies on all the pages of its rows.
        spanned = max(len(part) * abs(part.strides[0]), part.nbytes) if part.ndim else 0
        _Paged.read += max(spanned, _MAPPED_AT_ONCE)
        if _Paged.read > MAPPED and hasattr(mmap, "MADV_DONTNEED"):  # Windows takes the pages when it must
            with self.lock:
                _Paged.read = 0
                for pages in self.maps:
                    pages.madvise(mmap.MADV_DONTNEED)
        return np.asarray(part) if part.ndim and spanned <= IN_MEMORY else part


def collected(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """One or more blocks of one type, joined along their first axis."""
    blocks, held, size = iter(blocks), [], 0
    for block in blocks:
        held.append(block)
        if (size := size + block.nbytes) > IN_MEMORY:
            break
    else:
        return held[0] if len(held) == 1 else np.concatenate(held)
    with temporary_space(), tempfile.TemporaryFile() as file:
        file.writelines(np.ascontiguousarray(each).data for each in chain(held, blocks))
        file.flush()
        pages = mmap.mmap(file.fileno(), 0)
    with _Paged.lock:
        _Paged.maps.add(pages)
    return np.frombuffer(pages, block.dtype).reshape(-1, *block.shape[1:]).view(_Paged)


def padded(samples: np.ndarray, first: int, end: int) -> np.ndarray:
    """`samples[first:end]`, with zeros for what lies beyond either end."""
    inside = samples[max(first, 0) : end]
    return np.pad(inside, (max(-first, 0), end - max(first, 0) - len(inside)))


def parts(length: int, size: int = ROWS) -> Iterator[slice]:
    """Slices that cover a length; an empty one for 0."""
    return (slice(at, min(at + size, length)) for at in range(0, max(length, 1), size))


def by_part(function: Callable[[slice], np.ndarray], length: int, size: int = ROWS) -> np.ndarray:
    """The results for the `parts` of a length, joined."""
    return collected(in_threads(function, parts(length, size)))


def blockwise(function: Callable[[np.ndarray], np.ndarray], values: np.ndarray, reach: int = 0) -> np.ndarray:
    """`function(values)`, for a function whose row i depends only on the rows within `reach` of row i."""

    def of_part(rows: slice) -> np.ndarray:
        first = max(rows.start - reach, 0)
        return function(values[first : rows.stop + reach])[rows.start - first : rows.stop - first]

    return by_part(of_part, len(values))
