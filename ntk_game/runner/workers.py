"""Where a sweep's jobs run: in threads of this process, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

from ntk_game.errors import InputError
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.sweep.cells import Cell, Job, Place, measure

LOCAL_THREADS = 2
"""More would multiply the memory, and crowd out the app's other visitors."""


class Workers(NamedTuple):
    submit: Callable[[Job], Future[dict[Place, Cell]]]
    threads: int


@contextmanager
def local_workers(runner: Runner) -> Iterator[Workers]:
    """Leaving the block stops the jobs that are under way."""
    stopped = threading.Event()

    def check(share: float, text: str) -> None:
        if stopped.is_set():
            raise CancelledError

    pool, stoppable = ThreadPoolExecutor(LOCAL_THREADS), replace(runner, progress=check)
    try:
        yield Workers(lambda job: pool.submit(measure, job, stoppable), LOCAL_THREADS)
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def dask_workers(runner: Runner, scheduler: str) -> Iterator[Workers]:
    """The table is sent to the workers, which need this package but not the file."""
    if not find_spec("distributed"):
        raise InputError("scheduler needs Dask: pip install 'ntk-game[dask]'.")
    from ntk_game.runner.cluster import connected

    with connected(runner, scheduler) as (submit, threads):
        yield Workers(submit, threads)
