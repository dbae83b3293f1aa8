"""Turn raw rows into unit vectors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ntk_game.data import cells
from ntk_game.data.columns import MISSING, OTHER, column_position
from ntk_game.data.wording import counted, listed, quoted
from ntk_game.errors import InputError

_BLOCK_ROWS = 4096
_FARTHEST = 1e15
"""Standard deviations from the mean. The square must fit in a float32."""


@dataclass(frozen=True)
class Encoder:
    """Standardise numbers, one-hot categories, append a constant, scale each row to length 1.

    A missing number becomes the mean. An unseen category joins `OTHER` if there is one, and
    otherwise switches on none of its column's features.
    """

    numeric: dict[str, tuple[float, float]]
    """Column → mean and standard deviation over the training rows."""
    categorical: dict[str, tuple[str, ...]]
    """Column → its categories. They come from all rows, so that every seed has the same shapes."""

    @classmethod
    def fit(
        cls, training: pd.DataFrame, numeric: Iterable[str], categorical: dict[str, tuple[str, ...]]
    ) -> "Encoder":
        return cls({name: _moments(cells.finite(training[name])) for name in numeric}, categorical)

    @property
    def features(self) -> int:
        return len(self.numeric) + sum(map(len, self.categorical.values())) + 1

    def encode(self, rows: pd.DataFrame) -> np.ndarray:
        """(n, d) float32. Columns are found by name, and no row affects another."""
        columns = self._columns(rows)
        scores = np.empty((len(self.numeric), len(rows)), np.float32)
        for place, (name, (mean, spread)) in enumerate(self.numeric.items()):
            with np.errstate(over="ignore"):
                score = (_numbers(columns[name], mean) - mean) / spread
            scores[place] = np.where(np.isnan(score), 0, score.clip(-_FARTHEST, _FARTHEST))
        # The feature that each category switches on. For none, it is the constant: on anyway.
        lit = np.empty((len(self.categorical), len(rows)), np.int32)
        start = len(self.numeric)
        for place, (name, values) in enumerate(self.categorical.items()):
            codes, found = _categories(columns[name], values)
            if OTHER in values:
                found = np.where(found < 0, values.index(OTHER), found)
            lit[place] = np.where(found < 0, -1, start + found)[codes]
            start += len(values)
        x = np.zeros((len(rows), self.features), np.float32)
        for first in range(0, len(rows), _BLOCK_ROWS):
            part = slice(first, first + _BLOCK_ROWS)
            block = x[part]
            block[:, : len(scores)] = scores[:, part].T
            block[np.arange(len(block)), lit[:, part]] = block[:, -1] = 1
            block /= np.linalg.norm(block, axis=1, keepdims=True)
        return x

    def surprises(self, rows: pd.DataFrame) -> list[str]:
        """A sentence for each column of new rows that holds something the encoder must make up."""
        columns, notes = self._columns(rows), []
        for name, (mean, _) in self.numeric.items():
            if gaps := int(np.isnan(_numbers(columns[name], mean)).sum()):
                notes.append(
                    f"{quoted(name)} has no number in {counted(gaps, 'row')}; "
                    "the training mean stands in."
                )
        for name, values in self.categorical.items():
            codes, found = _categories(columns[name], values)
            if len(unseen := columns[name][found[codes] < 0]):
                treated = f"counted as {quoted(OTHER)}" if OTHER in values else "ignored"
                notes.append(
                    f"{quoted(name)} has a value without a feature of its own in "
                    f"{counted(len(unseen), 'row')}, {treated}: "
                    f"{listed(unseen.astype('str').fillna(MISSING).unique(), 4)}."
                )
        return notes

    def _columns(self, rows: pd.DataFrame) -> dict[str, pd.Series]:
        places = {n: column_position(n, rows.columns) for n in (*self.numeric, *self.categorical)}
        if absent := [name for name, place in places.items() if place < 0]:
            raise InputError(
                f"The new rows lack {counted(len(absent), 'column')} that the classifier uses: "
                f"{listed(absent)}. Add what is missing; its cells may be empty."
            )
        return {name: rows.iloc[:, place] for name, place in places.items()}


def _moments(numbers: np.ndarray) -> tuple[float, float]:
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers) or numbers.min() == numbers.max():
        return float(numbers[:1].sum()), 1.0
    # Dividing by a power of two changes no digit, and keeps the squares from overflowing.
    unit = 2.0 ** int(np.frexp(np.abs(numbers).max())[1] - 1)
    numbers = numbers / unit
    return float(numbers.mean() * unit), float(numbers.std() * unit) or 1.0


def _numbers(column: pd.Series, mean: float) -> np.ndarray:
    if cells.holds_numbers(column):
        return cells.finite(column)
    codes, text = cells.distinct_text(column)
    point, comma = cells.parse_numbers(text), cells.parse_numbers(text, ",")
    # "1,234" has two readings. Other rows may not decide, so the training mean does.
    return np.where(np.isnan(point) | (abs(comma - mean) < abs(point - mean)), comma, point)[codes]


def _categories(column: pd.Series, values: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's distinct value, and where each of those is in ``values``, or −1."""
    if column.dtype == "str":
        codes, seen = pd.factorize(column, use_na_sentinel=False)
        if len(seen) <= len(values) and set(names := seen.tolist()) <= set(values):
            return codes, np.array([values.index(name) for name in names], int)
    codes, text = cells.distinct_text(column)
    return codes, cells.positions(text.fill_null(MISSING), cells.words(values))
