"""How much of a mixture's decisions is left to its coin."""

import numpy as np
import pandas as pd

from ntk_game.data.dataset import Dataset

TOSS = 0.1
"""A decision is called a coin toss if each answer comes up at least this often."""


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
