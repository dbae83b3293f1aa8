"""The time to a fair COMPAS classifier: training, measuring the candidates, shrinking and testing.

Each trainer takes the fewest steps on one ladder with which its mean over ten seeds has a training
recall gap of at most 0.5 points and a test accuracy of at least 66.5%.
"""

import json
import tempfile
import time
from typing import Any

import pandas as pd

from benchmarks.environments import SEEDS, run_trainer

LADDER = (100, 150, 200, 300, 500, 700, 1000, 2000, 4000, 8000)
COMMON = 1000
"""Near the target, the rung that passes is partly luck, so all are also timed on this one."""
TRAINERS = {
    "ntk-game": ("ntk_game", {}),
    "TFCO": ("tfco", {}),
    "TFCO + XLA": ("tfco", {"xla": True}),
    "Cooper": ("cooper", {}),
    "fairlearn": ("fairlearn", {}),
}


def measure() -> list[dict[str, Any]]:
    rows = []
    for name, (peer, options) in TRAINERS.items():
        for steps in LADDER:
            settings = json.dumps({"steps": steps, **options})
            seeds = pd.DataFrame(run_trainer(peer, "fair", SEEDS, settings))
            reached = seeds["gap"].mean() <= 0.005 and seeds["accuracy"].mean() >= 0.665
            if reached or seeds["seconds"].sum() > 30:
                break
        common = None
        if peer != "fairlearn":
            same = run_trainer(peer, "fair", SEEDS, json.dumps({"steps": COMMON, **options}))
            common = pd.DataFrame(same)["seconds"][1:].median()
        with tempfile.TemporaryDirectory() as empty_cache:
            began = time.perf_counter()
            run_trainer(peer, "fair", 1, settings, JAX_COMPILATION_CACHE_DIR=empty_cache)
            cold = time.perf_counter() - began
        rows.append(
            {
                "trainer": name,
                "steps": str(steps) + ("" if reached else " (target missed)"),
                "gap, points": round(100 * seeds["gap"].mean(), 2),
                "test accuracy, %": 100 * seeds["accuracy"].mean(),
                "warm, s": seeds["seconds"][1:].median(),
                "cold process, s": cold,
                f"warm at {COMMON:,} steps, s": common,
            }
        )
    return rows
