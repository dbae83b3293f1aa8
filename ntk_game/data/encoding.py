"""Turn raw rows into unit vectors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Encoder:
    """Standardise numbers, one-hot categories, append a constant, scale each row to length 1."""

    numeric: dict[str, tuple[float, float]]
    """Column → mean and standard deviation over the training rows."""
    categorical: dict[str, tuple[str, ...]]
    """Column → its categories. They come from all rows, so that every seed has the same shapes."""

    @classmethod
    def fit(cls, rows: pd.DataFrame, training: np.ndarray) -> "Encoder":
        numbers = rows.select_dtypes("number").iloc[training]
        return cls(
            {
                c: (float(numbers[c].mean()), float(numbers[c].std(ddof=0)) or 1.0)
                for c in numbers.columns
            },
            {c: tuple(sorted(rows[c].unique())) for c in rows.columns if c not in numbers},
        )

    def encode(self, rows: pd.DataFrame) -> np.ndarray:
        blocks = [((rows[c].to_numpy() - m) / s)[:, None] for c, (m, s) in self.numeric.items()]
        for column, values in self.categorical.items():
            blocks.append(
                pd.Index(values).get_indexer(rows[column])[:, None] == np.arange(len(values))
            )
        x = np.hstack([*blocks, np.ones((len(rows), 1))], dtype=np.float32)
        return x / np.linalg.norm(x, axis=1, keepdims=True)
