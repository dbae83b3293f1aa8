"""Random numbers that belong to a row's contents, and not to its place in a table."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ntk_game.data.read import cells
from ntk_game.randomness import stream


def row_fractions(rows: pd.DataFrame, seed: int, purpose: str) -> np.ndarray:
    """A number in [0, 1) for each row, from the seed and its cells alone. Equal rows share it."""
    contents = pd.DataFrame({name: _comparable(column) for name, column in rows.items()})
    hashes = pd.util.hash_pandas_object(contents, index=False).to_numpy()
    salt = stream(seed, purpose).integers(2**64, dtype=np.uint64)
    return (pd.util.hash_array(hashes ^ salt) >> np.uint64(11)) / 2**53


def _comparable(column: pd.Series) -> ArrayLike:
    """Numbers as the same bits, whichever format, type and precision they were stored in."""
    if not cells.holds_numbers(column):
        return column.array
    with np.errstate(over="ignore"):
        return cells.finite(column).astype(np.float32) + np.float32(0)  # −0 becomes 0
