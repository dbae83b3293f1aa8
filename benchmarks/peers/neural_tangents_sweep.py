"""The random-direction sweep with neural-tangents. Prints the seconds for each batching tried.

Usage: python neural_tangents_sweep.py ROWS.npy WIDTHS    where ROWS is (seeds, points, d)
"""

import json
import sys
import time
from functools import partial

import jax
import jax.numpy as jnp
import neural_tangents as nt
import numpy as np

BATCHES = (1000, 100, 40, 20, 8)
"""Rows scored at a time. All at once is the usual way; small batches stay in the cache."""


@partial(jax.jit, static_argnums=(2, 3))
def squared_error(key: jax.Array, x: jax.Array, width: int, batch: int) -> jax.Array:
    features = x.shape[1]
    keys = jax.random.split(key, 3)
    initial = jax.random.normal(keys[0], (features, width)) / features**0.5
    output = jax.random.rademacher(keys[1], (width,), jnp.float32) / width**0.5
    direction = jax.random.normal(keys[2], initial.shape)
    moved = initial + direction / jnp.linalg.norm(direction)

    def network(weights: jax.Array, rows: jax.Array) -> jax.Array:
        return jax.nn.relu(rows @ weights) @ output

    linear = nt.linearize(network, initial)
    batches = x.reshape(-1, batch, features)
    return (jax.lax.map(lambda b: network(moved, b) - linear(moved, b), batches) ** 2).mean()


def sweep(rows: np.ndarray, widths: list[int], batch: int) -> tuple[float, float]:
    """The seconds taken, and the mean squared error at the last width."""
    began = time.perf_counter()
    keys = jax.random.split(jax.random.PRNGKey(0), len(rows))
    errors = [
        [squared_error(key, x, width, batch) for key, x in zip(keys, rows, strict=True)]
        for width in widths
    ]
    widest = float(np.array(errors)[-1].mean())
    return time.perf_counter() - began, widest


if __name__ == "__main__":
    rows = np.load(sys.argv[1])
    widths = json.loads(sys.argv[2])
    results = []
    for batch in BATCHES:
        cold, error = sweep(rows, widths, batch)
        warm = min(sweep(rows, widths, batch)[0] for _ in range(2))
        results.append({"batch": batch, "cold": cold, "warm": warm, "error": error})
    print(json.dumps(results))
