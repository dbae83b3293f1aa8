"""Churn: few decisions may differ from those of an earlier model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ntk_game.data.dataset import Dataset
from ntk_game.data.limits import MAX_ROWS
from ntk_game.data.split import Split
from ntk_game.problems.rates import Constraint, Linear, Metric, Rate, RateValues, Slice

EARLIER_MODEL_SHARE = 0.1


def churn_against(dataset: Dataset, earlier: Callable[[Split], Any], ceiling: float) -> Constraint:
    """A ceiling on the share of decisions that differ from those of your own earlier model.

    Args:
        dataset: The ``dataset`` of any run on the same table and seed.
        earlier: Says, for each row of a split, whether the earlier model predicts positive.
        ceiling: The largest share of decisions that may change.

    Example:
        >>> import ntk_game as ntk
        >>> dataset = ntk.train("compas", steps=1).dataset
        >>> rule = ntk.churn_against(dataset, lambda split: split.rows["priors_count"] > 2, 0.1)
        >>> ntk.train("compas", constraints=[rule]).verdict().met
        True
    """
    was_positive = Slice("earlier model says positive", earlier)
    was_negative = Slice("earlier model says negative", partial(_says_no, earlier))
    share = dataset.train.mean(earlier(dataset.train))
    sides: dict[Any, float] = {
        Rate("Turned negative", was_positive, 0, 1): share,
        Rate("Turned positive", was_negative, 1, 0): 1 - share,
    }
    weights = {rate: weight for rate, weight in sides.items() if weight > 0}
    return Constraint(
        "Churn",
        [Linear("Too many changed decisions", weights, ceiling)],
        Metric("churn", partial(_changed_share, list(weights)), ceiling, "ceiling"),
        r"P(\hat z\ne\hat z_{\mathrm{earlier}})\le\gamma",
        "Few decisions differ from those of an earlier model.",
    )


def churn(dataset: Dataset, ceiling: float) -> Constraint:
    """The earlier model is a ridge regression that saw only a tenth of the training rows."""
    rows = min(dataset.train.size, MAX_ROWS)
    seen = dataset.sample("train", max(10, int(EARLIER_MODEL_SHARE * rows)))
    x = seen.x.astype(float)
    weights = np.linalg.solve(x.T @ x + np.eye(dataset.features), x.T @ seen.z)
    return churn_against(dataset, partial(_says_yes, weights), ceiling)


def _says_yes(weights: np.ndarray, split: Split) -> np.ndarray:
    return split.x @ weights > 0


def _says_no(earlier: Callable[[Split], Any], split: Split) -> np.ndarray:
    return ~np.asarray(earlier(split))


def _changed_share(rates: Sequence[Rate], values: RateValues) -> np.ndarray:
    return np.sum([values[rate.rows] * values[rate] for rate in rates], axis=0)
