"""Counterfactual fairness: predictions barely move when a protected column is changed.

This is invariance to an input. A model that reads the column off its proxies satisfies it too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ntk_game.data.dataset import Dataset
from ntk_game.data.schema.encoding import Encoder
from ntk_game.errors import InputError
from ntk_game.problems.rates import Constraint, FlipRate, Linear, Metric, RateValues
from ntk_game.wording import typed

SWAPPED_VALUES = 3
"""Pairs are swapped among this many of a column's commonest values, compared groups first."""
QUANTILE_ROWS = 20_000
MOST_FLIPS = 15
MOST_NUMBERS = 2**25
"""Each flip is one more encoded copy of the table, and together they hold at most this many."""
BOX_CEILINGS = 10
SMALLEST_BOX = 0.002
"""ξ ranges up to 10c, and at least to this. The game measures its steps in that unit."""


@dataclass(frozen=True, eq=False)
class Flip:
    """One change to a protected column of the raw rows."""

    column: str
    change: str
    move: Callable[[pd.Series], Any]

    @property
    def name(self) -> str:
        """Such as "sex: Male ↔ Female"."""
        return f"{self.column}: {self.change}"

    def __call__(self, rows: pd.DataFrame) -> pd.DataFrame:
        flipped = rows.copy()
        flipped[self.column] = self.move(rows[self.column])
        return flipped


def _swap(a: Any, b: Any, values: pd.Series) -> pd.Series:
    return values.mask(values == a, b).mask(values == b, a)


def _mirror(ordered: np.ndarray, values: pd.Series) -> np.ndarray:
    """Send the value at the q-th quantile of ``ordered`` to that at the (1 − q)-th."""
    numbers = values.to_numpy(float)
    middle = (np.searchsorted(ordered, numbers) + np.searchsorted(ordered, numbers, "right")) // 2
    return np.where(np.isnan(numbers), numbers, ordered[::-1][middle.clip(max=len(ordered) - 1)])


def _flips_of(dataset: Dataset, column: str) -> list[Flip]:
    encoder = dataset.encoder
    inputs = encoder.inputs
    if column not in inputs:
        raise InputError(
            f"flips: the network does not see a column {typed(column)}, so flipping it would "
            "change nothing. Choose another constraint, or set flips to some of its inputs: "
            f"{', '.join(inputs[:20])}."
        )
    # Counted over all splits, so that every seed flips the same values.
    splits = dataset.splits.values()
    weights = pd.concat([pd.Series(split.weight, split.rows[column]) for split in splits])
    counts = weights.groupby(level=0).sum().sort_values(ascending=False, kind="stable")
    seen = counts.index[counts > 0].tolist()
    if len(seen) < 2:
        raise InputError(f"flips: {typed(column)} has only one value. Flip another column.")
    if column in encoder.numeric and len(seen) > SWAPPED_VALUES:
        rows = dataset.sample("train", max(len(dataset.train.z), QUANTILE_ROWS)).rows
        ordered = np.sort(rows[column].dropna().to_numpy(float))
        return [Flip(column, "low ↔ high", partial(_mirror, ordered))]
    compared = [value for value in seen if value in dataset.groups]
    swapped = list(dict.fromkeys(compared + seen))[: max(SWAPPED_VALUES, len(compared))]
    return [Flip(column, f"{a} ↔ {b}", partial(_swap, a, b)) for a, b in combinations(swapped, 2)]


def chosen_flips(dataset: Dataset) -> list[Flip]:
    """Every flip of the data set's protected columns."""
    flips = [flip for column in dict.fromkeys(dataset.flips) for flip in _flips_of(dataset, column)]
    if not flips:
        raise InputError(
            "Counterfactual fairness needs a protected column to flip. Name one or more in flips."
        )
    numbers = sum(split.x.size for split in dataset.splits.values())
    most = min(MOST_FLIPS, MOST_NUMBERS // numbers)
    if len(flips) > most:
        raise InputError(
            f"flips: these columns give {len(flips)} flips, and the most for a table of this size "
            f"is {most}. Flip fewer columns, compare fewer groups, or use fewer rows."
        )
    return flips


def _encoded(encoder: Encoder, flip: Flip, rows: pd.DataFrame) -> np.ndarray:
    # Encoded anew, because a row's length, and so every coordinate, can depend on the column.
    return encoder.encode(flip(rows))


def _largest(rates: Sequence[FlipRate], values: RateValues) -> np.ndarray:
    return np.max([values[rate] for rate in rates], axis=0)


def counterfactual(dataset: Dataset, ceiling: float) -> Constraint:
    """A ceiling on the mean KL divergence that each flip causes."""
    box = (0, max(SMALLEST_BOX, BOX_CEILINGS * ceiling))
    rates = [
        FlipRate(flip.name, partial(_encoded, dataset.encoder, flip), box)
        for flip in chosen_flips(dataset)
    ]
    return Constraint(
        "Counterfactual fairness",
        [Linear(rate.name, {rate: 1}, ceiling) for rate in rates],
        Metric("largest KL", partial(_largest, rates), ceiling, "ceiling", is_share=False),
        r"\mathbb{E}\,\mathrm{KL}\big(f(x)\,\|\,f(\text{flipped }x)\big)\le c",
        "Changing a protected column, and nothing else, barely changes the prediction. "
        "Other columns can still stand in for it.",
        watched=rates,
    )
