"""Counterfactual fairness: predictions barely move when a protected column is changed."""

from itertools import combinations

import numpy as np
import pandas as pd

from ntk_game.data.dataset import Dataset
from ntk_game.errors import InputError
from ntk_game.problems.rates import Constraint, FlipRate, Linear, Metric

COMMONEST_VALUES = 3


def counterfactual(dataset: Dataset, ceiling: float) -> Constraint:
    def swap(column: str, a: str, b: str) -> FlipRate:
        def flip(rows: pd.DataFrame) -> np.ndarray:
            return dataset.encoder.encode(rows.replace({column: {a: b, b: a}}))

        return FlipRate(f"{column}: {a} ↔ {b}", flip, (0, max(0.02, 2 * ceiling)))

    rates = []
    for column in dataset.flips:
        if column not in dataset.encoder.categorical:
            raise InputError(f"flips: {column!r} is not a categorical input of the network.")
        values = dataset.table.frame[column].value_counts().index[:COMMONEST_VALUES]
        rates += [swap(column, a, b) for a, b in combinations(values, 2)]
    return Constraint(
        "Counterfactual fairness",
        [Linear(rate.name, {rate: 1}, ceiling) for rate in rates],
        Metric(
            "largest KL", lambda v: np.max([v[r] for r in rates], axis=0), ceiling, "ceiling", False
        ),
        r"\mathbb{E}\,\mathrm{KL}\big(f(x)\,\|\,f(\text{flipped }x)\big)\le c",
        "Changing a protected column, and nothing else, barely changes the prediction.",
        watched=rates,
    )
