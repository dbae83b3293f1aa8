"""Steps a second beside TFCO and Cooper: COMPAS, equal opportunity, three batches a step."""

import timeit
from typing import Any

import jax
import numpy as np

from benchmarks.environments import run_trainer

SHAPES = [(201, 1), (201, 64), (4096, 1), (4096, 64)]
FEATURES = 19
BATCHES = 3


def peak_operations() -> float:
    """The best that a large float32 matrix product reaches here, in JAX or NumPy."""
    size = 2048
    square = np.ones((size, size), np.float32)
    on_device = jax.device_put(square)
    product = jax.jit(lambda a: a @ a)
    ways = (lambda: product(on_device).block_until_ready(), lambda: square @ square)
    return 2 * size**3 / min(min(timeit.repeat(way, number=1, repeat=15)) for way in ways)


def measure() -> list[dict[str, Any]]:
    rows = []
    peak = peak_operations()
    for width, batch in SHAPES:
        ours, tfco, cooper = (
            run_trainer(peer, "speed", width, batch) for peer in ("ntk_game", "tfco", "cooper")
        )
        speed = ours["default"]
        operations = 4 * BATCHES * batch * FEATURES * width
        rows.append(
            {
                "m, batch": f"{width}, {batch}",
                "ntk-game": speed,
                "TFCO": tfco["graph"],
                "TFCO + XLA": tfco["xla"],
                "Cooper": max(cooper.values()),
                "× TFCO": speed / tfco["graph"],
                "× TFCO + XLA": speed / tfco["xla"],
                f"% of {peak / 1e9:.0f} GFLOP/s: ours": 100 * speed * operations / peak,
                "%: TFCO's best": 100 * max(tfco.values()) * operations / peak,
            }
        )
    return rows
