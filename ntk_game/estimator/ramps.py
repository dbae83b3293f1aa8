"""An encoding in which each stretch of a column of numbers can have a slope of its own."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from ntk_game.data.limits import MAX_ENCODED
from ntk_game.data.read import cells
from ntk_game.data.schema.encoding import Encoder
from ntk_game.data.split import Members

MOST_RAMPS = 24
"""For one column."""
RAMPS_IN_ALL = 400
RAMP_HEIGHT = 0.5
FARTHEST_SCORE = 4
"""In standard deviations. Further out, one number would crowd the rest out of its unit vector."""


class Ramps(NamedTuple):
    """One column's. Each rises from 0 to 1 between two knots, and is then centred."""

    knots: np.ndarray
    means: np.ndarray

    @classmethod
    def fit(cls, numbers: np.ndarray, weights: np.ndarray, most: int) -> Self:
        """Two thirds of the knots follow the rows. The rest follow the distinct values, of which
        a column that is mostly zeros has many."""
        filled = ~np.isnan(numbers)
        values, value_of_row = np.unique(numbers[filled], return_inverse=True)
        if len(values) < 3 or most < 3:
            return cls(np.empty(0), np.empty(0))
        totals = np.bincount(value_of_row, weights[filled])
        by_rows = _quantiles(values, totals, 2 * most // 3)
        by_values = _quantiles(values, np.ones(len(values)), most // 3)
        knots = np.union1d(by_rows, by_values)
        return cls(knots, np.average(_rising(values, knots), axis=1, weights=totals))

    def heights(self, numbers: np.ndarray) -> np.ndarray:
        """(ramps, n). A gap gets each ramp's mean, which is 0."""
        return RAMP_HEIGHT * np.nan_to_num(_rising(numbers, self.knots) - self.means[:, None])


def _quantiles(values: np.ndarray, weights: np.ndarray, parts: int) -> np.ndarray:
    shares = np.linspace(0, 1, parts + 1)
    return np.quantile(values, shares, weights=weights, method="inverted_cdf")


def _rising(numbers: np.ndarray, knots: np.ndarray) -> np.ndarray:
    low = knots[:-1, None]
    high = knots[1:, None]
    return (numbers.clip(low, high) - low) / (high - low)


@dataclass(frozen=True)
class RampEncoder(Encoder):
    """Beside its standard score, a number has a ramp for each stretch between two quantiles.

    A network that sees only the score learns a step, such as a tax band, very slowly.
    """

    ramps: dict[str, Ramps]

    @classmethod
    def extending(cls, plain: Encoder, rows: pd.DataFrame, training: Members) -> Self:
        """With knots from the training rows, as many as memory allows."""
        room = min(RAMPS_IN_ALL, MAX_ENCODED // len(training.z) - plain.features)
        columns = {name: cells.finite(rows[name])[training.positions] for name in plain.numeric}
        spans = {
            name: each.high - each.low
            for name, each in plain.numeric.items()
            if _is_two_valued(columns[name])
        }
        most = min(MOST_RAMPS, room // max(len(columns) - len(spans), 1))
        # Columns of 0 and 1 are categories that were encoded already. A rare one is no louder.
        numeric = {
            name: each._replace(spread=spans.get(name) or each.spread)
            for name, each in plain.numeric.items()
        }
        ramps = {name: Ramps.fit(own, training.weight, most) for name, own in columns.items()}
        return cls(numeric, plain.categorical, ramps)

    @property
    def number_names(self) -> list[str]:
        own = (
            f"{name} from {knot:g}" for name, each in self.ramps.items() for knot in each.knots[:-1]
        )
        return [*self.numeric, *own]

    def numbers(self, rows: pd.DataFrame) -> np.ndarray:
        scores = super().numbers(rows).clip(-FARTHEST_SCORE, FARTHEST_SCORE)
        heights = [each.heights(cells.finite(rows[name])) for name, each in self.ramps.items()]
        return np.concatenate([scores, *heights], dtype=np.float32)


def _is_two_valued(numbers: np.ndarray) -> bool:
    return len(pd.unique(numbers[~np.isnan(numbers)])) <= 2
