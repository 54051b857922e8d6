"""Running jobs side by side: in processes of this machine, or on a Dask cluster. A lost worker costs one row."""

import multiprocessing
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from phonoflu.acoustics import alignment
from phonoflu.corpus.decoding import read_header
from phonoflu.pipeline.addon import Pretrained
from phonoflu.pipeline.record import Record
from phonoflu.study.job import Job, fail, run_job
from phonoflu.support.cores import start_workers
from phonoflu.support.errors import InputError, UsageError

if TYPE_CHECKING:
    from loky import ProcessPoolExecutor

PATIENCE = 600.0
"""A worker that takes this many seconds longer than the recording lasts is taken to hang."""
RECOGNITION_TIMES = 20
"""With the recogniser, the recording's length counts this many times: the largest Whisper is slower than speech."""
BRIEF_WAIT = 0.2
"""Seconds to wait for workers at a time: on Windows, Ctrl-C does not end such a wait."""
WORKER_BYTES, BYTES_A_SECOND, LENT_CORE_BYTES = 450e6, 15e3, 120e6
LONG, MOST_CORES = 300, 4
"""A recording of these seconds gains from several cores, but little from more than so many."""
_SMALL_FILE = 2_000_000
_OF_THREAD = threading.local()


class Cost(NamedTuple):
    seconds: float
    memory: float


class _Running(NamedTuple):
    job: Job
    worker: "ProcessPoolExecutor"
    memory: float
    deadline: float


def estimate(job: Job) -> Cost:
    """The recording's length, and the bytes that its analysis will hold. Small files are not worth opening."""
    fixed = WORKER_BYTES + job.recogniser_bytes + alignment.MEMORY * ("words" in job.plan.stages)
    fixed += sum(addon.memory for addon in job.plan.addons.values() if isinstance(addon, Pretrained))
    try:
        if job.recording.audio.stat().st_size < _SMALL_FILE and not job.recogniser_bytes:
            return Cost(0, fixed)
        header = read_header(job.recording.audio)
    except (OSError, InputError):
        return Cost(0, fixed)
    as_recorded = any(plan.settings["audio.as_recorded"] for plan in (job.plan, *job.plan.compared))
    per_second = BYTES_A_SECOND + as_recorded * 6 * 8 * header.rate * header.channels  # Praat holds six copies
    return Cost(header.seconds, fixed + per_second * header.seconds + LENT_CORE_BYTES * (job.cores - 1))


def with_spare_cores(jobs: Sequence[Job], cores: int) -> Sequence[Job]:
    """With fewer recordings than cores, the long ones get several each."""
    if (each := min(cores // max(len(jobs), 1), MOST_CORES)) < 2:
        return jobs
    return [replace(job, cores=each) if estimate(job).seconds >= LONG and not job.recount else job for job in jobs]


def run_here(jobs: Sequence[Job]) -> Iterator[tuple[Job, Record]]:
    """In the caller's process. The products are small, so more BLAS threads would only spin between them."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        for job in jobs:
            yield job, run_job(job)


def run_locally(jobs: Sequence[Job], workers: int, timeout: float | None = None) -> Iterator[tuple[Job, Record]]:
    """Yield each job with its record as it ends. The longest go first, as many at once as memory allows."""
    idle: list[ProcessPoolExecutor] = []
    try:
        yield from _supervise(jobs, workers, timeout, idle)
    finally:
        for worker in idle:
            worker.shutdown(kill_workers=True)


def _supervise(
    jobs: Sequence[Job], workers: int, timeout: float | None, idle: list["ProcessPoolExecutor"]
) -> Iterator[tuple[Job, Record]]:
    """Each worker is an executor of its own, so that one can die or be stopped without the others."""
    import psutil
    from loky import BrokenProcessPool

    waiting = sorted(((job, estimate(job)) for job in reversed(jobs)), key=lambda pair: pair[1].seconds)
    budget = 0.9 * psutil.virtual_memory().available
    running: dict[Future[Record], _Running] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                job, cost = waiting[-1]
                if running and cost.memory + sum(task.memory for task in running.values()) > budget:
                    break
                worker = idle.pop() if idle else start_workers(1)
                try:
                    future = worker.submit(run_job, job)
                except BrokenProcessPool:  # it died while idle, which is not this job's fault
                    continue
                deadline = monotonic() + (
                    timeout or PATIENCE + cost.seconds * (RECOGNITION_TIMES if job.recogniser_bytes else 1)
                )
                running[future] = _Running(waiting.pop()[0], worker, cost.memory, deadline)
            wait(running, BRIEF_WAIT, FIRST_COMPLETED)
            for future, (job, worker, _, deadline) in list(running.items()):
                if future.done() and not isinstance(future.exception(), BrokenProcessPool):
                    idle.append(running.pop(future).worker)
                    yield job, future.result()
                elif future.done() or monotonic() >= deadline:
                    cause = "crashed, or was killed for lack of memory" if future.done() else "hung, and was stopped"
                    running.pop(future)
                    worker.shutdown(kill_workers=True)
                    yield job, fail(job, f"The analysis of {job.recording.audio.name} {cause}. Run again to retry.")
    finally:
        for task in running.values():
            task.worker.shutdown(kill_workers=True)


def run_on_cluster(jobs: Sequence[Job], address: str, timeout: float | None = None) -> Iterator[tuple[Job, Record]]:
    """As `run_locally`. Dask gives a lost worker's job to another, and gives up on one that keeps killing them."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise UsageError("--scheduler needs Dask. Install phonoflu with its extra 'cluster'.") from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answers at {address}. Check the address that it printed.") from error
    with client:
        futures = dict(zip(client.map(_run_apart, jobs, timeout=timeout, pure=False), jobs, strict=True))
        for future in as_completed(futures, loop=client.loop):
            job = futures.pop(future)
            try:
                yield job, future.result()
            except KilledWorker:
                yield job, fail(job, f"The analysis of {job.recording.audio.name} crashed each worker that tried it.")


def _run_apart(job: Job, timeout: float | None) -> Record:
    """On a Dask worker, whose threads can be neither stopped nor share Praat: each keeps a process for its jobs."""
    multiprocessing.current_process().daemon = False  # as Dask starts it, it may have no children
    ((_, record),) = _supervise([job], 1, timeout, vars(_OF_THREAD).setdefault("idle", []))
    return record
