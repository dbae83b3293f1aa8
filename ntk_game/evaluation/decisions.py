"""A mixture's coin, and how much of its decisions is left to it."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ntk_game.data.dataset import Dataset
from ntk_game.data.read import cells
from ntk_game.randomness import stream

TOSS = 0.1
"""A decision is called a coin toss if each answer comes up at least this often."""


def decide(chance: np.ndarray, inputs: pd.DataFrame, seed: int) -> np.ndarray:
    """+1 or −1 for each row, from its chance of +1 and its coin."""
    return np.where(coins(inputs, seed) < chance, 1, -1)


def coins(inputs: pd.DataFrame, seed: int) -> np.ndarray:
    """A number in [0, 1) for each row, from the seed and its inputs alone. Equal rows share it."""
    contents = pd.DataFrame({name: _comparable(column) for name, column in inputs.items()})
    hashes = pd.util.hash_pandas_object(contents, index=False).to_numpy()
    salt = stream(seed, "predictions").integers(2**64, dtype=np.uint64)
    return (pd.util.hash_array(hashes ^ salt) >> np.uint64(11)) / 2**53


def _comparable(column: pd.Series) -> ArrayLike:
    """Numbers as the same bits, whichever format, type and precision they were stored in."""
    if not cells.holds_numbers(column):
        return column.array
    with np.errstate(over="ignore"):
        return cells.finite(column).astype(np.float32) + np.float32(0)  # −0 becomes 0


def disagreement(chance: np.ndarray) -> np.ndarray:
    """The chance that two independent draws decide differently. It is at most a half."""
    return 2 * chance * (1 - chance)


def is_toss(chance: np.ndarray) -> np.ndarray:
    return np.minimum(chance, 1 - chance) >= TOSS


def tosses_by_group(dataset: Dataset, chance: np.ndarray) -> pd.DataFrame:
    """For everyone and then each group, from each test row's chance of a positive decision."""
    group = dataset.test.group
    parts = [("Everyone", chance), *((n, chance[group == i]) for i, n in enumerate(dataset.groups))]
    rows = [
        (name, len(own), is_toss(own).mean(), disagreement(own).mean())
        for name, own in parts
        if len(own)
    ]
    return pd.DataFrame(rows, columns=["group", "test_rows", "coin_toss", "two_draws_differ"])
