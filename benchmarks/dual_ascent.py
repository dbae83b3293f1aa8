"""Dual ascent: the whole command on COMPAS, and how long a pause can wait inside an inner solve.

python benchmarks/dual_ascent.py
"""

import json
import resource
import subprocess
import sys
import time

from ntk_game.experiment import Experiment
from ntk_game.training.driver import advance
from ntk_game.training.run import start

COMMAND = "train --algorithm dual-ascent --constraint counterfactual --width 64 --json"
CASES = (("compas", 2), ("compas", 64), ("compas", 201), ("compas", 8192), ("adult", 201))
CALLS = 20


def train(*more: str) -> dict[str, dict]:
    words = [sys.executable, "-m", "ntk_game", *COMMAND.split(), *more]
    return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)["classifiers"]


def time_command() -> None:
    began = time.perf_counter()
    fair = train()["uniform"]
    seconds, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    free = train("--kappa", "0")["last"]
    print(f"ntk-game {COMMAND}")
    print(f"  {seconds:.1f} s, {used.ru_utime + used.ru_stime:.1f} s of CPU")
    print(f"  uniform mixture's KL over c: {fair['train']['violation']:.6f}")
    accuracies = fair["test"]["accuracy"], free["test"]["accuracy"]
    print("  test accuracy: {:.1%}, unconstrained {:.1%}".format(*accuracies))


def time_calls(data: str, width: int) -> None:
    """With no time allowed, `advance` makes one call: the least that Pause has to wait for."""
    settings = {"algorithm": "dual-ascent", "constraint": "counterfactual"}
    run, waits = advance(start(Experiment(data=data, width=width, **settings)), 1), []
    for _ in range(CALLS):
        began = time.perf_counter()
        run = advance(run, seconds=0)
        waits.append(time.perf_counter() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{data}, width {width}: {1000 * sum(waits) / (run.step - 1):.2f} ms a step, longest call "
        f"{1000 * max(waits):.0f} ms, peak so far {peak:.0f} MB"
    )


if __name__ == "__main__":
    time_command()
    for case in CASES:
        time_calls(*case)
