"""Commands and API calls on small and large inputs: first with nothing compiled, then again."""

import os
import subprocess
import sys
import tempfile
from typing import Any

from ntk_game.resources import ASSETS

COMMANDS = [
    "--help",
    "train --help",
    "train --out run.ntk",
    "predict run.ntk {compas}",
    "rerun run.ntk",
    "data {adult}",
    "train --data adult",
    "train --data adult --group race",
    "train --width 16384",
    "train --steps 1000000",
    "study run --out figure.pdf",
]
CALLS = {
    "ntk.train(seed=n).table()": "ntk.train(seed=n).table()",
    "ntk.train(seed=n).figure()": "ntk.train(seed=n).figure()",
    "100 new widths": "[ntk.train(width=100 * n + m, steps=1) for m in range(1, 101)]",
}
TWICE = """
import time, psutil, ntk_game as ntk
for n in range(2):
    began = time.perf_counter()
    {call}
    print(time.perf_counter() - began, psutil.Process().memory_info().rss / 1e6)
"""


LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""
"""A child's peak memory starts at its parent's size, so a bare Python starts each command."""


def _timed(words: list[str], folder: str, cache: str) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": cache}
    command = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, "-m", "ntk_game", *words]
    seconds, megabytes = subprocess.check_output(command, cwd=folder, env=environment).split()
    return float(seconds), float(megabytes)


def measure() -> list[dict[str, Any]]:
    rows = []
    tables = {name: ASSETS / "data" / f"{name}.csv.gz" for name in ("compas", "adult")}
    with tempfile.TemporaryDirectory() as folder:
        for command in COMMANDS:
            words = [word.format(**tables) for word in command.split()]
            with tempfile.TemporaryDirectory() as cache:
                (first, memory), (again, _) = (_timed(words, folder, cache) for _ in range(2))
            name = command.format(**{name: path.name for name, path in tables.items()})
            rows.append({"what": f"`{name}`", "first, s": first, "again, s": again, "MB": memory})
    for name, call in CALLS.items():
        printed = subprocess.check_output([sys.executable, "-c", TWICE.format(call=call)])
        first, before, again, after = map(float, printed.split())
        memory = f"{before:.0f}, then {after:.0f}"
        rows.append({"what": f"`{name}`", "first, s": first, "again, s": again, "MB": memory})
    return rows
