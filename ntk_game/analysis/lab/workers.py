"""Where a sweep's jobs run: in threads of this process, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any, NamedTuple

from cachetools import LRUCache, cached

from ntk_game.analysis.bench import Bench
from ntk_game.analysis.lab.cells import Cell, Job, Place, measure
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.problems.rates import Constraint

LOCAL_THREADS = 2
"""More would multiply the memory, and crowd out the app's other visitors."""
CONNECT_SECONDS = 10


class Workers(NamedTuple):
    submit: Callable[[Job], Future[dict[Place, Cell]]]
    threads: int


@contextmanager
def local_workers(bench: Bench) -> Iterator[Workers]:
    """Leaving the block stops the jobs that are under way."""
    stopped = threading.Event()

    def check(share: float, text: str) -> None:
        if stopped.is_set():
            raise CancelledError

    pool, stoppable = ThreadPoolExecutor(LOCAL_THREADS), replace(bench, progress=check)
    try:
        yield Workers(lambda job: pool.submit(measure, job, stoppable), LOCAL_THREADS)
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def dask_workers(bench: Bench, scheduler: str) -> Iterator[Workers]:
    """The table is sent to the workers, which need this package but not the file."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("scheduler needs Dask: pip install 'ntk-game[dask]'.") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"scheduler cannot be {scheduler[:60]!r}: {str(error).rstrip('.')}. Give the address "
            "that dask scheduler prints, such as tcp://HOST:8786."
        ) from None
    with client:
        if not (threads := sum(client.nthreads().values())):
            raise InputError(f"The scheduler has no workers. Start some: dask worker {scheduler}")
        table = bench.table
        parts = {f.name: getattr(table, f.name) for f in fields(table) if f.name != "memo"}
        (sent,) = client.scatter([parts], broadcast=True, hash=False)
        shared = table.fingerprint, sent, bench.experiment, bench.own_constraints
        executor = client.get_executor(pure=False)
        yield Workers(lambda job: executor.submit(_measure_remotely, job, *shared), threads)


@cached(LRUCache(1), key=lambda fingerprint, parts: fingerprint, lock=threading.Lock())
def _received_table(fingerprint: str, parts: dict[str, Any]) -> Table:
    return Table(**parts)


def _measure_remotely(
    job: Job,
    fingerprint: str,
    parts: dict[str, Any],
    experiment: Experiment,
    own_constraints: tuple[Constraint, ...],
) -> dict[Place, Cell]:
    table = _received_table(fingerprint, parts)
    return measure(job, Bench(experiment, table, own_constraints=own_constraints))
