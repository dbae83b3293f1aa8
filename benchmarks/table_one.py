"""Table 1 over ten seeds: the first time in a process, and again on ten new seeds."""

import time
from collections.abc import Iterator
from typing import Any

from ntk_game.runtime import configure_jax


def measure() -> Iterator[dict[str, Any]]:
    configure_jax()
    from ntk_game.api.studies import study

    for case, seed in (("first", 0), ("new seeds", 10)):
        began = time.perf_counter()
        used = time.process_time()
        numbers = study("table-1", seed=seed, progress=False).report.numbers
        yield {
            "case": case,
            "seconds": time.perf_counter() - began,
            "CPU seconds": time.process_time() - used,
            "uniform mixture's training gap": numbers["uniform_train_gap"],
            "its test accuracy": numbers["uniform_test_accuracy"],
        }
