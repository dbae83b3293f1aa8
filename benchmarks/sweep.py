"""The sweep: its speed beside neural-tangents, the page's default, and memory at m = 2²⁰."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.environments import python_of
from ntk_game.experiment import Experiment
from ntk_game.models.relu.bounds import random_squared_error
from ntk_game.runner.runner import Runner
from ntk_game.settings import as_text
from ntk_game.studies.linearization.sweep.cells import Method
from ntk_game.studies.linearization.sweep.study import Lab, Sweep

RACE = Sweep(widths=[2**n for n in range(4, 17)], radii=[1], seeds=8, directions=["random"])
PEER = Path(__file__).parent / "peers" / "neural_tangents_sweep.py"


def command(**values: object) -> tuple[float, float, pd.DataFrame]:
    """``ntk-game sweep`` with nothing compiled: its seconds of work, peak megabytes and cells."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "cells.csv"
        flags = [f"--{name.replace('_', '-')}={as_text(value)}" for name, value in values.items()]
        with subprocess.Popen(
            [sys.executable, "-m", "ntk_game", "sweep", *flags, f"--out={out}", "--json"],
            env=os.environ | {"JAX_COMPILATION_CACHE_DIR": folder},
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            seconds = sum(json.load(process.stdout)["seconds"].values())
            peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
        return seconds, peak, pd.read_csv(out)


def warm_seconds() -> tuple[float, np.ndarray]:
    """No cell is reused. As for the peer, the rows are ready before the clock starts."""
    first = Runner.of(Experiment())
    times = []
    for _ in range(4):
        runner = replace(first, table=replace(first.table))
        method = Method("network", RACE.points, "test")
        rows = [method.measured_rows(runner.using(seed=s)) for s in range(RACE.seeds)]
        began = time.perf_counter()
        RACE.report(runner)
        times.append(time.perf_counter() - began)
    return min(times[1:]), np.array(rows)


def compare(peer_python: Path) -> list[dict]:
    """``error ÷ law`` is the mean squared error at the widest width, over the random law."""
    warm, rows = warm_seconds()
    cold, _, cells = command(**RACE.differences())
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "rows.npy", rows)
        words = [peer_python, PEER, path, json.dumps(RACE.widths)]
        peer = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    best = min(peer, key=lambda each: each["warm"])
    law = random_squared_error(1, 2**16, rows.shape[2])
    ours = cells.query("width == 2**16")["mean_squared_error"].mean()
    entries = {
        "ntk-game": {"warm": warm, "cold": cold, "error": ours},
        f"neural-tangents, {best['batch']} rows at a time (its best)": best,
        "neural-tangents, all rows at once": peer[0],
    }
    return [
        {
            "sweep": name,
            "warm (s)": round(entry["warm"], 2),
            "with compiling (s)": round(entry["cold"], 2),
            "warm ÷ ours": round(entry["warm"] / warm, 1),
            "error ÷ law": round(float(entry["error"] / law), 2),
        }
        for name, entry in entries.items()
    ]


def limits() -> list[dict]:
    """The page's default sweep and the widest one, each in a new process."""
    page = Lab.experiment_defaults | {"radii": Lab().radii, "seeds": Lab().seeds}
    cases = {
        "The page's default": page,
        "m = 2²⁰, random and worst, 4 seeds": {
            "widths": 2**20,
            "radii": 1,
            "seeds": 4,
            "directions": "random,worst",
        },
    }
    rows = []
    for name, values in cases.items():
        seconds, peak, cells = command(**values)
        widest = cells.query("direction == 'random' and radius == 1 and width == width.max()")
        law = random_squared_error(1, widest["width"], widest["features"])
        rows.append(
            {
                "sweep": name,
                "with compiling (s)": round(seconds, 1),
                "peak memory (MB)": round(peak),
                "error ÷ law": round(float((widest["mean_squared_error"] / law).mean()), 2),
            }
        )
    return rows


def measure() -> list[dict]:
    return [*compare(python_of("neural_tangents")), *limits()]
