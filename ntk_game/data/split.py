"""The rows that are trained, validated or tested on."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

SplitName = Literal["train", "validation", "test"]
SPLITS: tuple[SplitName, ...] = ("train", "test")
"""Those that every data set has."""
SPLIT_WORDS: dict[SplitName, str] = {
    "train": "training",
    "validation": "validation",
    "test": "test",
}
"""Each as it stands before "rows" in a sentence."""


class Members(NamedTuple):
    """Who is in a split, in its order."""

    positions: np.ndarray
    """(n,) rows of the table."""
    z: np.ndarray
    group: np.ndarray
    weight: np.ndarray


@dataclass(frozen=True, eq=False)
class Split:
    """Some of a table's rows, in random order."""

    x: np.ndarray
    """(n, d) float32 rows of length 1."""
    z: np.ndarray
    """(n,) float32 labels, +1 or −1."""
    group: np.ndarray
    """(n,) positions in `Dataset.groups`; −1 for a row in none of the compared groups."""
    weight: np.ndarray
    """(n,) how many people each row stands for: 1, unless the table has weights."""
    rows: pd.DataFrame
    """The same rows before encoding. Categorical inputs hold exactly the encoder's categories."""

    @property
    def members(self) -> Members:
        """What a saved run needs to restore this split."""
        return Members(self.rows.index.to_numpy(), self.z, self.group, self.weight)

    @property
    def size(self) -> int:
        """Its rows, or the people that they stand for if those are more."""
        return max(len(self.z), round(self.weight.sum()))

    def count(self, chosen: np.ndarray) -> int:
        """How many people the rows marked in ``chosen`` stand for."""
        return round(self.weight @ np.asarray(chosen))

    def mean(self, values: np.ndarray) -> float:
        """Of one value for each row, by weight."""
        return float(np.average(values, weights=self.weight))

    def take(self, which: np.ndarray | slice) -> Self:
        """Some of its rows."""
        arrays = {name: getattr(self, name)[which] for name in ("x", "z", "group", "weight")}
        return replace(self, rows=self.rows.iloc[which], **arrays)
