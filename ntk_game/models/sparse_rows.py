"""Rows that are mostly zeros, as one-hot categories make them. Their products skip the zeros."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import pytree

FEWEST_ZEROS = 4
MOST_ENTRIES = 32


@pytree
class SparseRows:
    """An (n, d) matrix, as the k entries of each row that are not 0."""

    columns: Array
    """(n, k), in rising order. A shorter row is filled up with values of 0."""
    values: Array

    def __len__(self) -> int:
        return len(self.values)

    def __matmul__(self, weights: Array) -> Array:
        first, second, *others = (
            values[:, None] * jnp.take(weights, columns, axis=0, mode="clip")
            for columns, values in zip(self.columns.T, self.values.T, strict=True)
        )
        # In this order it rounds as a dense product does, unless that has hundreds of columns.
        return sum(others, second + first)


def sparse_if_quicker(x: Array) -> Array | SparseRows:
    """The same rows, in the form whose products take less time."""
    dense = np.asarray(x)
    features = dense.shape[1]
    is_entry = dense != 0
    counts = is_entry.sum(axis=1)
    entries = counts.max()
    # As measured: a dense product has a fixed cost, but then spends far less on each entry.
    break_even = min(7 + features // 5, features - FEWEST_ZEROS, MOST_ENTRIES)
    if not 2 <= entries <= break_even:
        return x

    is_filled = np.arange(entries) < counts[:, None]
    columns = np.zeros(is_filled.shape, np.uint16)
    columns[is_filled] = np.broadcast_to(np.arange(features, dtype=np.uint16), x.shape)[is_entry]
    values = np.zeros(is_filled.shape, np.float32)
    values[is_filled] = dense[is_entry]
    return jax.device_put(SparseRows(columns, values))  # type: ignore[arg-type]
