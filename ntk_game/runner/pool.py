"""The process's one pool of workers. Compiled calls release the GIL, so threads are enough."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from ntk_game.runner.cost import estimated_seconds
from ntk_game.runner.runner import SLICE_SECONDS, Runner

T = TypeVar("T")

THREADS = min(4, os.cpu_count() or 1)
"""The most jobs of one request that run at once."""
REQUESTS = 4
"""So many requests run side by side. More than that take turns, job by job."""

_pool = ThreadPoolExecutor(REQUESTS * THREADS, thread_name_prefix="ntk-game")
in_a_thread = _pool.submit


class Job(NamedTuple):
    """A piece of work that needs nothing but a runner."""

    work: Callable[[Runner], Any]
    seconds: float
    """As estimated. It gives the job its share of the progress bar."""
    label: str


class Workers(NamedTuple):
    """Where jobs run: in this process, in others, or on a cluster."""

    submit: Callable[[Job, Runner], Future[Any]]
    threads: int
    queued: int = 0
    """Jobs handed over ahead of time, so that distant threads never wait for the next."""


def local_workers(most: int = THREADS) -> Workers:
    """Some threads of the pool."""
    return Workers(lambda job, runner: in_a_thread(job.work, runner), min(most, THREADS))


def run_jobs(
    runner: Runner, jobs: Sequence[Job], workers: Workers, finished: Callable[[int, Any], None]
) -> None:
    """Tell ``finished`` each job's number and result, as it ends.

    Only the calling thread reports progress and calls ``finished``. If either raises, or a job
    does, the other jobs stop when they next report their own progress.
    """
    stopped = threading.Event()
    under_way: dict[int, float] = {}

    def report(index: int, share: float, text: str) -> None:
        if stopped.is_set():
            raise CancelledError
        under_way[index] = max(under_way[index], share * jobs[index].seconds)

    waiting = enumerate(jobs)
    running: dict[Future[Any], int] = {}
    total = sum(job.seconds for job in jobs)
    done = 0.0
    try:
        while True:
            for index, job in islice(waiting, workers.threads + workers.queued - len(running)):
                under_way[index] = 0
                own_runner = replace(runner, progress=partial(report, index))
                running[workers.submit(job, own_runner)] = index
            if not running:
                return
            runner.progress((done + sum(under_way.values())) / total, jobs[min(under_way)].label)
            for future in wait(running, SLICE_SECONDS, FIRST_COMPLETED).done:
                index = running.pop(future)
                del under_way[index]
                done += jobs[index].seconds
                finished(index, future.result())
    finally:
        stopped.set()
        for future in running:
            future.cancel()


def share_out(work: Callable[[T], object], items: Iterable[T]) -> None:
    """Call ``work`` on each item, here and in idle threads. A job of the pool may call this too."""
    waiting = deque(items)

    def work_through() -> None:
        while waiting:
            try:
                item = waiting.popleft()
            except IndexError:
                return
            work(item)

    helpers = [in_a_thread(work_through) for _ in range(THREADS - 1)]
    try:
        work_through()
    finally:
        waiting.clear()
    for helper in helpers:
        if not helper.cancel():
            helper.result()


def map_parallel(
    runner: Runner,
    work: Callable[[Runner], T],
    variations: Sequence[dict[str, Any]],
    runs_each: float = 1,
    way_out: str = "Lower seeds, steps or width.",
) -> list[T]:
    """``work`` under each variation's settings, in order. It costs about ``runs_each`` runs."""
    jobs = []
    for number, settings in enumerate(variations, 1):
        # A seed changes no cost, so variations that differ only by seed start one run for this.
        unseeded = runner.using(**settings | {"seed": runner.experiment.seed})
        seconds = runs_each * estimated_seconds(unseeded.begin())
        label = f"Run {number} of {len(variations)}"
        jobs.append(Job(partial(_under, settings, work), seconds, label))
    runner.refuse_if_longer(sum(job.seconds for job in jobs), way_out)

    results: dict[int, T] = {}
    run_jobs(runner, jobs, local_workers(), results.__setitem__)
    return [results[index] for index in range(len(jobs))]


def _under(settings: dict[str, Any], work: Callable[[Runner], T], runner: Runner) -> T:
    return work(runner.using(**settings))
