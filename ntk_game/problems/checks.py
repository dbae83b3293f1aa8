"""Refuse a constraint written in Python that the game cannot play, and say what is wrong."""

from collections.abc import Callable, Sequence

import jax
import numpy as np

from ntk_game.data.dataset import Dataset
from ntk_game.errors import InputError
from ntk_game.problems.rates import EVERYONE, Constraint, Linear, Rate, Slice
from ntk_game.randomness import stream

TRIALS = 256


def check_constraints(constraints: Sequence[Constraint], dataset: Dataset) -> None:
    """Check their weights, rates and slices. `check_curve` does each nonlinear g."""
    selected: dict[Slice, np.ndarray] = {EVERYONE: EVERYONE.select(dataset.train)}
    for constraint in constraints:
        parts = constraint.inequalities
        if not parts or not all(part.rates for part in parts):
            raise InputError(f"{constraint.name} needs an inequality, with at least one rate.")
        for part in parts:
            weights = list(part.weights.values()) if isinstance(part, Linear) else []
            if not np.isfinite([part.bound, *weights]).all():
                raise InputError(f"{part.name}: its weights and bound must be finite numbers.")
            if min(weights, default=0) < 0:
                raise InputError(
                    f"{part.name}: a weight is negative, so g would decrease. Negate the rate."
                )
            for rate in part.rates:
                if isinstance(rate, Rate):
                    _check_rate(rate, dataset, selected)


def _check_rate(rate: Rate, dataset: Dataset, selected: dict[Slice, np.ndarray]) -> None:
    low, high = rate.box
    if not (np.isfinite([low, high]).all() and low < high):
        raise InputError(f"{rate.name}: its payoffs must be finite, and differ by over its margin.")
    chosen = np.asarray(rate.rows.select(dataset.train))
    if chosen.dtype != bool or chosen.shape != dataset.train.z.shape:
        raise InputError(f"The slice {rate.rows.name!r} must give True or False for each row.")
    if (selected.setdefault(rate.rows, chosen) != chosen).any():
        raise InputError(f"Two different slices are both called {rate.rows.name!r}. Rename one.")


def check_curve(
    name: str, g: Callable[[np.ndarray], np.ndarray], low: np.ndarray, high: np.ndarray
) -> None:
    """Try ``g`` on random pairs of points of the box Ξ. This catches slips; it proves nothing."""
    one, other = stream(0, "curve check").uniform(low, high, (2, TRIALS, len(low)))
    one[0] = low
    other[0] = high
    try:
        values = g(np.stack([one, other, (one + other) / 2, np.maximum(one, other)]))
    except jax.errors.JAXTypeError:
        raise InputError(
            f"{name}: write g with arithmetic and jax.numpy, without NumPy, math or if."
        ) from None
    if not np.isfinite(values).all():
        raise InputError(
            f"{name}: g is not finite for all values of its rates. Give them a margin."
        )
    first, second, between, above = values
    rounding = 1e-5 * (1 + np.abs(values).max(axis=0))
    if (above < np.maximum(first, second) - rounding).any():
        raise InputError(
            f"{name}: g must increase with each rate. Write it in error rates, or negate a rate."
        )
    if (between > (first + second) / 2 + rounding).any():
        raise InputError(f"{name}: g must be convex. For a ratio, clear the denominator.")
