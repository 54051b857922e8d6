"""One function applied to many items, on all cores: for passes over the recordings other than the analysis itself."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from typing import TypeVar

from phonoflu.study.workers import BRIEF_WAIT
from phonoflu.support.cores import cpu_cores, start_workers
from phonoflu.support.errors import PhonofluError

T = TypeVar("T")
R = TypeVar("R")

_CHUNKS_PER_WORKER = 16


def parallel_map(
    function: Callable[[T], R], items: Sequence[T], jobs: int | None = None, *, min_per_worker: int = 4
) -> Iterator[R]:
    """Yield the results in order. An exception ends the pass, so catch within `function` what one item may raise.

    `jobs` is by default the number of cores. A worker takes about half a second to start, so fewer than
    `min_per_worker` items each are done by fewer workers, or in this process.
    """
    workers = min(cpu_cores() if jobs is None else jobs, len(items) // min_per_worker)
    if workers <= 1:
        yield from map(function, items)
        return
    from loky import BrokenProcessPool

    pool = start_workers(workers)
    try:
        size = max(1, len(items) // (workers * _CHUNKS_PER_WORKER))
        chunks = deque(pool.submit(_map, function, items[at : at + size]) for at in range(0, len(items), size))
        while chunks:
            if wait([chunks[0]], BRIEF_WAIT).done:
                yield from chunks.popleft().result()
    except BrokenProcessPool as error:
        raise PhonofluError("A worker crashed, or was killed for lack of memory. Try again with --jobs 1.") from error
    finally:
        pool.shutdown(kill_workers=True)


def _map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return [function(item) for item in items]
