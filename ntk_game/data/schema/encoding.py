"""Turn rows of numbers and categories into unit vectors."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ntk_game.data.read import cells

_BLOCK_ROWS = 4096
_FARTHEST = 1e15
"""Standard deviations from the mean. The square must fit in a float32."""


class Quantity(NamedTuple):
    """A column of numbers, as the training rows have it."""

    mean: float
    spread: float
    """The standard deviation."""
    low: float
    high: float

    @classmethod
    def fit(cls, numbers: np.ndarray, weights: np.ndarray) -> Self:
        """From the training rows' numbers, in which NaN is a gap."""
        weights = weights[~np.isnan(numbers)]
        numbers = numbers[~np.isnan(numbers)]
        low, high = (float(numbers.min()), float(numbers.max())) if len(numbers) else (0.0, 0.0)
        if low == high:
            return cls(low, 1.0, low, high)
        # Dividing by a power of two changes no digit, and keeps the squares from overflowing.
        unit = 2.0 ** int(np.frexp(max(-low, high))[1] - 1)
        numbers = numbers / unit
        mean = np.average(numbers, weights=weights)
        spread = np.sqrt(np.average((numbers - mean) ** 2, weights=weights))
        return cls(float(mean * unit), float(spread * unit) or 1.0, low, high)

    def standardised(self, numbers: np.ndarray) -> np.ndarray:
        """A gap becomes the mean, which is 0."""
        with np.errstate(over="ignore"):
            scores = (numbers - self.mean) / self.spread
        return np.where(np.isnan(scores), 0, scores.clip(-_FARTHEST, _FARTHEST))

    def is_far(self, numbers: np.ndarray) -> np.ndarray:
        """Outside the range by more than its width, or under a tenth of its least number."""
        width = self.high - self.low
        outside = (numbers < self.low - width) | (numbers > self.high + width)
        return outside | ((numbers > 0) & (numbers < self.low / 10))


@dataclass(frozen=True)
class Encoder:
    """Standardise numbers, one-hot categories, append a constant, scale each row to length 1."""

    numeric: dict[str, Quantity]
    categorical: dict[str, tuple[str, ...]]
    """Column → its categories. They come from all rows, so that every seed has the same shapes."""

    @property
    def inputs(self) -> list[str]:
        """The columns that the network sees."""
        return [*self.numeric, *self.categorical]

    @property
    def features(self) -> int:
        """d: one for each number and each category, and the constant."""
        return len(self.feature_names)

    @property
    def number_names(self) -> list[str]:
        """What each line of `numbers` holds."""
        return list(self.numeric)

    @property
    def feature_names(self) -> list[str]:
        """What each of the d columns of `encode` holds."""
        categories = (
            f"{name} = {value}" for name, values in self.categorical.items() for value in values
        )
        return [*self.number_names, *categories, "constant"]

    def numbers(self, rows: pd.DataFrame) -> np.ndarray:
        """The features that come from columns of numbers, a line for each: standard scores."""
        scores = np.empty((len(self.numeric), len(rows)), np.float32)
        for place, (name, quantity) in enumerate(self.numeric.items()):
            scores[place] = quantity.standardised(cells.finite(rows[name]))
        return scores

    def encode(self, rows: pd.DataFrame) -> np.ndarray:
        """(n, d) float32, from rows that a `Schema` has typed. No row affects another.

        A cell that holds none of its column's categories switches on no feature.
        """
        scores = self.numbers(rows)
        # The feature that each category switches on. For none, it is the constant: on anyway.
        lit = np.empty((len(self.categorical), len(rows)), np.int32)
        start = len(scores)
        for place, (name, values) in enumerate(self.categorical.items()):
            found = pc.index_in(cells.as_arrow(rows[name]), pa.array(values, pa.large_string()))
            lit[place] = pc.add(found, start).fill_null(-1)
            start += len(values)
        x = np.zeros((len(rows), self.features), np.float32)
        for first in range(0, len(rows), _BLOCK_ROWS):
            part = slice(first, first + _BLOCK_ROWS)
            block = x[part]
            block[:, : len(scores)] = scores[:, part].T
            block[np.arange(len(block)), lit[:, part]] = 1
            block[:, -1] = 1
            block /= np.linalg.norm(block, axis=1, keepdims=True)
        return x
