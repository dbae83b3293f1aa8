"""Work on several runs at once. Compiled calls release the GIL, so threads are enough."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from ntk_game.runner.runner import SLICE_SECONDS, Runner, estimated_seconds

T = TypeVar("T")

THREADS = min(4, os.cpu_count() or 1)


def seeds_from(runner: Runner, count: int) -> list[int]:
    """The experiment's seed and those after it."""
    return [(runner.experiment.seed + offset) % 2**32 for offset in range(count)]


def map_parallel(
    runner: Runner,
    work: Callable[[Runner], T],
    cells: Sequence[dict[str, Any]],
    runs_each: float = 1,
    way_out: str = "Lower seeds, steps or width.",
) -> list[T]:
    """``work`` under each cell's settings, in order. Only the calling thread reports progress."""
    shares, stopped = [0.0] * len(cells), threading.Event()

    def note(index: int, share: float, text: str) -> None:
        if stopped.is_set():
            raise CancelledError
        shares[index] = max(shares[index], share)

    def one(index: int) -> T:
        result = work(replace(runner.using(**cells[index]), progress=partial(note, index)))
        shares[index] = 1
        return result

    # A seed changes no cost, so cells that differ only by seed are estimated once.
    unseeded = [runner.using(**cell | {"seed": runner.experiment.seed}) for cell in cells]
    runners = {part.experiment: part for part in unseeded}
    costs = {experiment: estimated_seconds(part.begin()) for experiment, part in runners.items()}
    total = runs_each * sum(costs[part.experiment] for part in unseeded)
    runner.refuse_if_longer(total, way_out)

    with ThreadPoolExecutor(THREADS) as pool:
        futures = [pool.submit(one, index) for index in range(len(cells))]
        try:
            while unfinished := wait(futures, SLICE_SECONDS).not_done:
                text = f"Finished {len(cells) - len(unfinished)} of {len(cells)}"
                runner.progress(sum(shares) / len(cells), text)
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]
