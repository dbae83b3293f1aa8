"""Dual ascent: the whole command on COMPAS, and how long an inner solve holds a core."""

import json
import subprocess
import sys
import time
from typing import Any

from ntk_game.experiment import Experiment
from ntk_game.training.driver import advance
from ntk_game.training.run import start

COMMAND = "train --algorithm dual-ascent --constraint counterfactual --width 64 --json"
CASES = (("compas", 64), ("compas", 8192), ("adult", 201))
CALLS = 20


def _train(*more: str) -> dict[str, Any]:
    words = [sys.executable, "-m", "ntk_game", *COMMAND.split(), *more]
    return json.loads(subprocess.check_output(words))["classifiers"]


def _longest_call(data: str, width: int) -> float:
    """With no time allowed, `advance` makes one call, which cannot be interrupted."""
    settings = {"algorithm": "dual-ascent", "constraint": "counterfactual"}
    run = advance(start(Experiment(data=data, width=width, **settings)), 1)
    waits = []
    for _ in range(CALLS):
        began = time.perf_counter()
        run = advance(run, seconds=0)
        waits.append(time.perf_counter() - began)
    return max(waits)


def measure() -> list[dict[str, Any]]:
    began = time.perf_counter()
    fair = _train()["uniform"]
    found = {
        "The command, s": time.perf_counter() - began,
        "Uniform mixture's KL over c": fair["train"]["violation"],
        "Its test accuracy, %": 100 * fair["test"]["accuracy"],
        "Unconstrained test accuracy, %": 100 * _train("--kappa", "0")["last"]["test"]["accuracy"],
        **{f"Longest call, {data}, m = {m}, s": _longest_call(data, m) for data, m in CASES},
    }
    return [{"what": what, "measured": value} for what, value in found.items()]
