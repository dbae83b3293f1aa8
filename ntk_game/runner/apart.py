"""Long work, in worker processes of low priority. The server's own threads then only serve frames.

Such work can be stopped at any moment, its memory returns with its process, and a crash costs one
request.
"""

import itertools
import os
import pickle
import queue
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor
from loky.backend import get_context

from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.runner import worker_side
from ntk_game.runner.cache import LIMIT_VARIABLE
from ntk_game.runner.line import Line
from ntk_game.runner.pool import Workers, in_a_thread
from ntk_game.runner.runner import SLICE_SECONDS, Runner

T = TypeVar("T")

IDLE_SECONDS = 60
"""Until then a worker keeps its runs, since the next request is often nearly the same."""
GRACE_SECONDS = 0.5
"""Work that has not stopped this long after it was asked to is killed."""
CACHE_MEGABYTES = 1000

line = Line(lanes=max(2, (os.cpu_count() or 1) // 4))


class Worker:
    """Some processes that hold one table, and serve one request at a time."""

    def __init__(self, table: Table, processes: int) -> None:
        self.table = table
        self.processes = processes
        self.last_used = time.monotonic()
        self.is_broken = False
        context = get_context()
        self._news = context.Queue()
        self._stop = context.Event()
        self._latest: dict[int, tuple[float, str]] = {}
        self._numbers = itertools.count()
        self._unfinished: set[Future[Any]] = set()
        self._executor = ProcessPoolExecutor(
            processes,
            timeout=2 * IDLE_SECONDS,  # should the server be killed before it can close this
            initializer=worker_side.set_up,
            initargs=(pickle.dumps(table), self._news, self._stop, os.getpid()),
            env={
                LIMIT_VARIABLE: os.environ.get(LIMIT_VARIABLE, str(CACHE_MEGABYTES)),
                # loky would take 300 MB of cached runs for a leak, and start the process again.
                "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
            },
        )

    def run(self, work: Callable[[Runner], T], runner: Runner) -> T:
        """``work(runner)``, done over there. Progress is reported here, in the calling thread."""
        job = next(self._numbers)
        settings = {name: getattr(runner, name) for name in Runner.PORTABLE}
        try:
            future = self._executor.submit(worker_side.work_on, job, work, settings)
            self._unfinished.add(future)
            while not wait([future], SLICE_SECONDS).done:
                runner.progress(*self._progress_of(job))
            self._unfinished.discard(future)
            return future.result()
        except BrokenProcessPool:
            self.is_broken = True
            raise InputError(
                "The process that did this work has ended, most likely for want of memory. "
                "Nothing else was lost. Lower the width or the number of rows, and try again."
            ) from None

    def _progress_of(self, job: int) -> tuple[float, str]:
        with suppress(queue.Empty):
            while True:
                number, share, text = self._news.get_nowait()
                self._latest[number] = share, text
        return self._latest.get(job, (0, "Starting"))

    def settle(self) -> bool:
        """Ask what still runs to stop. Says whether it has, so that another request may follow."""
        self._stop.set()
        still_running = wait(self._unfinished.copy(), GRACE_SECONDS).not_done
        self._stop.clear()
        self._unfinished.clear()
        self._latest.clear()
        self.last_used = time.monotonic()
        return not (still_running or self.is_broken)

    def close(self) -> None:
        """End its processes now."""
        self._executor.shutdown(wait=False, kill_workers=True)


_idle: list[Worker] = []
_lock = threading.Lock()


def _take_idle(is_wanted: Callable[[Worker], bool], most: int | None = None) -> list[Worker]:
    with _lock:
        taken = list(filter(is_wanted, _idle))[:most]
        _idle[:] = [worker for worker in _idle if worker not in taken]
    return taken


def close_idle(is_unwanted: Callable[[Worker], bool] | None = None) -> None:
    """End the idle workers that are not wanted: by default, those idle for `IDLE_SECONDS`."""
    since = time.monotonic() - IDLE_SECONDS
    for worker in _take_idle(is_unwanted or (lambda worker: worker.last_used < since)):
        worker.close()


@contextmanager
def _worker_for(runner: Runner, processes: int) -> Iterator[Worker]:
    with line.turn(runner.asker, runner.progress):
        wanted = runner.table, processes
        found = _take_idle(lambda worker: (worker.table, worker.processes) == wanted, most=1)
        worker = found[0] if found else Worker(*wanted)
        try:
            yield worker
        finally:
            if worker.settle():
                with _lock:
                    _idle.append(worker)
            else:
                worker.close()
            close_idle(lambda idle: idle not in _idle[-line.lanes :])  # the oldest


def run_apart(work: Callable[[Runner], T], runner: Runner) -> T:
    """``work(runner)`` in a worker process, when it is the asker's turn."""
    with _worker_for(runner, processes=1) as worker:
        return worker.run(work, runner)


@contextmanager
def workers_apart(runner: Runner, processes: int) -> Iterator[Workers]:
    """For `run_jobs`, as a cluster's are."""
    with _worker_for(runner, processes) as worker:
        yield Workers(lambda job, own: in_a_thread(worker.run, job.work, own), processes)
