"""Runs a stream of jobs and keeps their order: here, on local cores or on a Dask cluster."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

from zabar.errors import InputError, ZabarError, needs_extra

Label = TypeVar("Label")
Result = TypeVar("Result")

# Enough to keep workers busy while the oldest job is still running, and few enough to bound memory.
_JOBS_PER_WORKER = 4
_PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    """Without an executor, jobs run in this process."""

    executor: Executor | None = None
    count: Callable[[], int] = lambda: 1
    """Raises if the workers can no longer be reached."""
    name: str = "a worker process"

    def run(
        self, jobs: Iterable[tuple[Label, Callable[[], Result] | None]]
    ) -> Iterator[tuple[Label, Result | None]]:
        """Each job's label and result, in order. Jobs are read only a little ahead, and labels stay here."""
        jobs = iter(jobs)
        first = list(islice(jobs, 2))
        # A lone job is done sooner than a process starts.
        if self.executor is None or (len(first) < 2 and isinstance(self.executor, ProcessPoolExecutor)):
            yield from ((label, job() if job else None) for label, job in chain(first, jobs))
            return
        running: deque[tuple[Label, Future[Result] | None]] = deque()
        for label, job in chain(first, jobs):
            with self._naming_failures():
                running.append((label, self.executor.submit(job) if job else None))
                window = _JOBS_PER_WORKER * self.count()
            while len(running) >= window:
                yield self._finished(*running.popleft())
        while running:
            yield self._finished(*running.popleft())

    def _finished(self, label: Label, future: Future[Result] | None) -> tuple[Label, Result | None]:
        if future is None:
            return label, None
        with self._naming_failures():
            while not wait([future], _PATIENCE_SECONDS).done:
                self.count()
            return label, future.result()

    @contextmanager
    def _naming_failures(self) -> Iterator[None]:
        """Whatever went wrong out there, the caller must not take it for a fault of its own files."""
        try:
            yield
        except Exception as error:
            cause = " ".join(str(error).split()) or type(error).__name__
            raise ZabarError(f"{self.name} failed ({cause}): put that right, and run again") from error


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow_parent(thresholds: tuple[int, int, int]) -> None:
    """Collect garbage as the parent does, leave Ctrl-C to it, and end with it even if it is killed."""
    gc.set_threshold(*thresholds)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def local_workers(count: int | None = None) -> Iterator[Workers]:
    """`count` processes, by default one for each core."""
    size = count or _usable_cores()
    if size == 1:
        yield Workers()
        return
    # Forking is unsafe once ONNX Runtime or Arrow has started its threads.
    pool = ProcessPoolExecutor(
        size, multiprocessing.get_context("spawn"), _follow_parent, (gc.get_threshold(),)
    )
    try:
        yield Workers(pool, lambda: size)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """The workers of a running Dask scheduler. They may join and leave at any time."""
    with needs_extra("cluster"):
        import distributed
    dask: Any = distributed  # most of it has no annotations
    try:
        client = dask.Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address}: start one, or check the address"
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _PATIENCE_SECONDS)
        except TimeoutError as error:
            raise InputError(f"the scheduler at {address} has no workers: start some") from error
        yield Workers(
            client.get_executor(pure=False),
            lambda: max(1, sum(client.nthreads().values())),
            f"the cluster at {address}",
        )
