"""Time and memory to read, encode and get ready to train on a large table.

Each file is measured in a fresh process. The peak is that whole process's, libraries included.
"""

import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

FORMS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "semicolons": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "gzip": lambda frame, path: frame.to_csv(
        path, index=False, compression={"method": "gzip", "compresslevel": 1}
    ),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


def write_table(rows: int, form: str, path: Path) -> None:
    """30 columns: an id, 18 of numbers (3 with gaps), 10 of categories and the outcome."""
    random = np.random.default_rng(0)
    columns: dict[str, object] = {"id": [f"P{number:07}" for number in range(rows)]}
    for place in range(18):
        numbers = random.normal(50, 20, rows).round(4 if place < 12 else 0)
        columns[f"number {place}"] = np.where(
            random.random(rows) < 0.02 * (place < 3), np.nan, numbers
        )
    for place, size in enumerate((3, 3, 4, 5, 6, 8, 12, 20, 2000)):
        columns[f"kind {place}"] = random.choice([f"value {n}" for n in range(size)], rows)
    columns["sex"] = random.choice(["female", "male"], rows)
    columns["outcome"] = np.where(columns["number 5"] > random.normal(55, 30, rows), "yes", "no")
    FORMS[form](pd.DataFrame(columns), path)


def time_stages(path: Path) -> dict[str, float]:
    from ntk_game.data.dataset import find_table, load_dataset
    from ntk_game.experiment import Experiment
    from ntk_game.training.run import start

    experiment = Experiment(data=str(path), label="outcome", positive="yes", group="sex")
    stages = {
        "read": lambda: find_table(experiment),
        "encode": lambda: load_dataset(experiment),
        "start": lambda: start(experiment),
    }
    seconds = {}
    for name, stage in stages.items():
        began = time.perf_counter()
        stage()
        seconds[f"{name} s"] = time.perf_counter() - began
    return {
        "file MB": path.stat().st_size / 1e6,
        "features": load_dataset(experiment).features,
        **seconds,
        "total s": sum(seconds.values()),
        "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
    }


def measure() -> list[dict[str, object]]:
    results = []
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        path = Path(folder) / "table"
        for form, rows in [("csv", 50_000), *((form, 500_000) for form in FORMS)]:
            fresh.submit(write_table, rows, form, path).result()
            results.append(
                {"form": form, "rows": f"{rows:,}"} | fresh.submit(time_stages, path).result()
            )
    return results
