"""Where items are made: in this process, in local workers, or on a Dask cluster."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from benchfck.base.errors import InputError
from benchfck.tasks.suite.suite_writer import code_fingerprint

T = TypeVar("T")

# Items vary in cost, and are written in order, so each worker needs several in hand.
_AHEAD_PER_WORKER = 8
_CONNECT_SECONDS = 10


class WorkerLost(OSError):
    """Not a BenchfckError, so that the items already written are kept for the next try."""


@dataclass(frozen=True)
class Workers:
    executor: Executor
    # How many items may be under way at once.
    window: int

    def in_order(self, function: Callable[[Any], T], arguments: Iterable[Any]) -> Iterator[T]:
        """As `map`, with no more calls under way than the window allows."""
        pending: deque[Future[T]] = deque()
        for argument in arguments:
            pending.append(self.executor.submit(function, argument))
            if len(pending) == self.window:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _ThisProcess(Executor):
    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*arguments, **keywords))
        return future


@contextmanager
def workers(jobs: int, scheduler: str | None) -> Iterator[Workers]:
    if scheduler:
        with _cluster(scheduler) as remote:
            yield remote
    elif jobs == 1:
        yield Workers(_ThisProcess(), 1)
    else:
        pool = ProcessPoolExecutor(
            jobs, multiprocessing.get_context("spawn"), _follow_parent, gc.get_threshold()
        )
        try:
            yield Workers(pool, jobs * _AHEAD_PER_WORKER)
        except BrokenExecutor:
            raise WorkerLost("a worker process died; the same command resumes the build") from None
        finally:
            pool.shutdown(cancel_futures=True)


def _follow_parent(*gc_threshold: int) -> None:
    """Ctrl-C is the parent's to handle, and a killed parent leaves no worker behind."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(*gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        hint = 'in a clone of benchfck, run: pip install ".[cluster]"'
        raise InputError(f"--scheduler needs Dask\n  hint: {hint}") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        fingerprints = client.run(code_fingerprint, on_error="return")
        if not fingerprints:
            hint = "start one with `dask worker`"
            raise InputError(f"the scheduler at {address} has no workers\n  hint: {hint}")
        for worker, fingerprint in fingerprints.items():
            if fingerprint != code_fingerprint():
                raise InputError(f"the worker at {worker} does not have this version of benchfck installed")
        try:
            threads = sum(client.nthreads().values())
            yield Workers(client.get_executor(pure=False), threads * _AHEAD_PER_WORKER)
        except KilledWorker as error:
            raise WorkerLost(f"{error}; the same command resumes the build") from None
