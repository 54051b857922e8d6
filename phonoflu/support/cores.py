"""Lending several cores to the analysis of one long recording. How many there are never changes a result."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from time import sleep
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from phonoflu.support.collecting import collect_seldom

if TYPE_CHECKING:
    from loky import ProcessPoolExecutor

T = TypeVar("T")
R = TypeVar("R")

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")} | {
    "VECLIB_MAXIMUM_THREADS": "1",
}
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}  # on Linux, each lent thread would keep its own freed memory


class _Lent(NamedTuple):
    cores: int
    threads: Executor
    processes: Executor


# A lent thread does not see this, so what it runs cannot wait for the others.
_lent = ContextVar[_Lent | None]("lent", default=None)


def cpu_cores() -> int:
    """The cores that this process may use, which in a container or a cluster job are not all of the machine's."""
    from loky import cpu_count

    return cpu_count()


@contextmanager
def lending(count: int) -> Iterator[None]:
    """Within this, `in_threads` and `in_processes` use `count` cores. Elsewhere they work in the caller's thread."""
    if count < 2:
        yield
        return
    lent = _Lent(count, threads := ThreadPoolExecutor(count), processes := start_workers(count))
    for _ in range(count):  # they load while the recording is decoded, which takes only one core
        processes.submit(_load_praat)
    token = _lent.set(lent)
    try:
        yield
    finally:
        _lent.reset(token)
        processes.shutdown(kill_workers=True)
        threads.shutdown(cancel_futures=True)


def in_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """As `map`, for work that NumPy or ONNX Runtime do."""
    lent = _lent.get()
    return _ahead(lent.threads, lent.cores, function, items) if lent else map(function, items)


def in_processes(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """As `map`, for Praat's engines, which cannot share a process."""
    lent = _lent.get()
    return _ahead(lent.processes, lent.cores, function, items) if lent else map(function, items)


def _ahead(pool: Executor, count: int, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Only a few items are under way at a time, so that neither they nor their results pile up."""
    waiting: deque[Future[R]] = deque()
    for item in items:
        waiting.append(pool.submit(function, item))
        if len(waiting) > 2 * count:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def start_workers(count: int) -> "ProcessPoolExecutor":
    """Processes of one thread each, which end with this one."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(count, initializer=_serve, env=_ONE_THREAD | _ONE_HEAP)


def _serve() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    import psutil

    def watch(parent: psutil.Process) -> None:
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            sleep(0.2)
        os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, args=(psutil.Process().parent(),), daemon=True).start()


def _load_praat() -> None:
    import_module("parselmouth")
