"""How far dual ascent moves each price in a round."""

import numpy as np

from ntk_game.experiment import Experiment
from ntk_game.problems.rates import Inequality, Linear, Rate
from ntk_game.problems.task import Task

RATE_STEP = 1.2
"""The default η(λ) for one rate on all rows."""

FLIP_STEP = 0.03
"""The default η(λ) for a KL under c is this over c: the smaller c, the higher the price must go."""

SMALLEST_CEILING = 1e-4


def dual_steps(experiment: Experiment, task: Task) -> np.ndarray:
    """η(λ) for each inequality: the experiment's own, or one that suits how it answers a price.

    A price moves a rate the more, the fewer rows it is spread over, and the prices of several
    slices push the same predictions. Too large a step then swings between constant classifiers.
    """
    if experiment.eta_lambda is not None:
        return np.full(len(task.inequalities), experiment.eta_lambda)
    rows = np.asarray(task.rows["train"].members).sum(axis=1, dtype=float)
    shares = dict(zip(task.slices, rows / rows[0], strict=True))
    paid = [rate for rate in task.rates if isinstance(rate, Rate)]
    # A gap between two groups is priced from both sides, so it moves each group twice.
    has_gap = any(-rate in paid for rate in paid)
    pushes = max(len({rate.rows for rate in paid}), 4 if has_gap else 0)

    def step(inequality: Inequality) -> float:
        assert isinstance(inequality, Linear)
        response = sum(
            (weight * rate.span) ** 2 / shares[rate.rows]
            for rate, weight in inequality.weights.items()
            if isinstance(rate, Rate)
        )
        if response:
            return RATE_STEP / (pushes * response)
        return FLIP_STEP / max(inequality.bound, SMALLEST_CEILING)

    return np.array([step(inequality) for inequality in task.inequalities])
