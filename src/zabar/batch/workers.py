"""Runs a stream of jobs and keeps their order: here, on local cores or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

from zabar.errors import InputError, ZabarError, needs_extra

Label = TypeVar("Label")
Result = TypeVar("Result")

# Enough to keep workers busy while the oldest job is still running, and few enough to bound memory.
_JOBS_PER_WORKER = 4


@dataclass(frozen=True)
class Workers:
    """Without an executor, jobs run in this process."""

    executor: Executor | None = None
    count: Callable[[], int] = lambda: 1

    def run(
        self, jobs: Iterable[tuple[Label, Callable[[], Result] | None]]
    ) -> Iterator[tuple[Label, Result | None]]:
        """Each job's label and result, in order. Jobs are read only a little ahead, and labels stay here."""
        jobs = iter(jobs)
        first = list(islice(jobs, 3))
        # A lone job is done sooner than a process starts.
        is_lone = len(first) < 3 and sum(job is not None for _, job in first) < 2
        if self.executor is None or (is_lone and isinstance(self.executor, ProcessPoolExecutor)):
            yield from ((label, job() if job else None) for label, job in chain(first, jobs))
            return
        running: deque[tuple[Label, Future[Result] | None]] = deque()

        def oldest() -> tuple[Label, Result | None]:
            label, future = running.popleft()
            return label, future.result() if future else None

        try:
            for label, job in chain(first, jobs):
                running.append((label, self.executor.submit(job) if job else None))
                while len(running) >= _JOBS_PER_WORKER * self.count():
                    yield oldest()
            while running:
                yield oldest()
        finally:
            for _, future in running:
                if future:
                    future.cancel()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def local_workers(count: int | None = None) -> Iterator[Workers]:
    """`count` processes, by default one for each core."""
    size = count or usable_cores()
    if size == 1:
        yield Workers()
        return
    # Forking is unsafe once ONNX Runtime or Arrow has started its threads.
    with ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _follow_parent) as pool:
        try:
            yield Workers(pool, lambda: size)
        except BrokenExecutor as error:
            raise ZabarError(
                "a worker process died, perhaps for lack of memory: run again, with fewer --workers"
            ) from error


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """The workers of a running Dask scheduler. They may join and leave at any time."""
    with needs_extra("cluster"):
        import distributed
    dask: Any = distributed  # most of it has no annotations
    try:
        client = dask.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address}: start one, or check the address"
        ) from error
    with client:
        try:
            client.wait_for_workers(
                1, timeout=dask.config.config["distributed"]["comm"]["timeouts"]["connect"]
            )
        except TimeoutError as error:
            raise InputError(f"the scheduler at {address} has no workers: start some") from error
        try:
            yield Workers(client.get_executor(pure=False), lambda: max(1, sum(client.nthreads().values())))
        except (CancelledError, dask.KilledWorker, dask.comm.CommClosedError) as error:
            raise ZabarError(f"the cluster at {address} failed ({error!r}): run again to go on") from error
