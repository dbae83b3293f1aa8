"""What every trainer in the comparison does. It needs only NumPy, so each peer can import it.

Usage: python TRAINER.py speed DATA.npz WIDTH BATCH    prints steps a second
       python TRAINER.py fair DATA.npz SEEDS [JSON]    prints the time to a fair classifier
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

RADIUS = 10.0


class Data:
    """One seed's COMPAS split, encoded by ntk-game."""

    def __init__(self, path: str, seed: int) -> None:
        with np.load(path) as stored:
            names = ("x", "z", "group", "test_x", "test_z")
            self.x, self.z, self.group, self.test_x, self.test_z = (stored[n][seed] for n in names)
        self.seed = seed
        positives = [np.flatnonzero((self.group == g) & (self.z > 0)) for g in (0, 1)]
        self.slices = [np.arange(len(self.z)), *positives]

    def network(self, width: int) -> tuple[np.ndarray, np.ndarray]:
        random = np.random.default_rng(self.seed)
        features = self.x.shape[1]
        first = random.normal(size=(features, width)) / features**0.5
        return np.float32(first), np.float32(random.choice([-1, 1], width) / width**0.5)

    def gap(self, said_positive: np.ndarray) -> float:
        return float(said_positive[self.slices[1]].mean() - said_positive[self.slices[2]].mean())

    def accuracy(self, said_positive: np.ndarray) -> float:
        return float(np.where(self.test_z > 0, said_positive, 1 - said_positive).mean())


def steps_per_second(take_steps: Callable[[], int], seconds: float = 0.5) -> float:
    """The best of three windows, after one call to warm up."""
    take_steps()
    rates = []
    for _ in range(3):
        began = time.perf_counter()
        steps = 0
        while time.perf_counter() - began < seconds:
            steps += take_steps()
        rates.append(steps / (time.perf_counter() - began))
    return max(rates)


def main(
    speed: Callable[..., float] | None,
    fair: Callable[..., tuple[float, float]],
    prepare: Callable[[Data], object] = id,
) -> None:
    """``fair`` returns the training recall gap and the test accuracy.

    The clock starts once the rows are encoded, which ``prepare`` may see to.
    """
    task, path, *rest = sys.argv[1:]
    if task == "speed" and speed:
        print(json.dumps(speed(Data(path, 0), int(rest[0]), int(rest[1]))))
        return
    options: dict[str, Any] = json.loads(rest[1]) if rest[1:] else {}
    rows = []
    for seed in range(int(rest[0])):
        prepare(data := Data(path, seed))
        began = time.perf_counter()
        gap, accuracy = fair(data, **options)
        rows.append({"seconds": time.perf_counter() - began, "gap": abs(gap), "accuracy": accuracy})
    print(json.dumps(rows))
