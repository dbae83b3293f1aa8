"""The exact worst case at each x, over every θ in the ball and for the actual initialisation.

Let sᵢ = |aᵢ⁰ᵀx|, the push that flips gate i. A flipped gate adds bᵢ/√m times the overshoot to
y − y⁰, so an adversary keeps to one sign of b, takes the k smallest sᵢ and pushes each by D/√k:

    e_max(x) = m^(−1/2)·max over the sign and k of [D√k − (the sum of the k smallest sᵢ)]

To flip as many gates as it can, it pays sᵢ² for each, cheapest first, until D² is spent.
"""

from typing import NamedTuple

import numpy as np

from ntk_game.models.network import Network

BLOCK_ELEMENTS = 2**20


class WorstCase(NamedTuple):
    """For each row. The two are reached by different θ."""

    error: np.ndarray
    """e_max(x), the largest |y − y⁰|."""
    flips: np.ndarray
    """The largest number of flipped gates."""


def worst_case(network: Network, x: np.ndarray, radius: float) -> WorstCase:
    """Rows have length 1, as every data set's do."""
    initial, positive = np.asarray(network.initial), np.asarray(network.output) > 0
    by_sign = initial[:, positive], initial[:, ~positive]
    rows = max(16, BLOCK_ELEMENTS // network.width)
    errors, flips = [], []
    for first in range(0, len(x), rows):
        block = np.asarray(x[first : first + rows])
        pushes = [_affordable(np.abs(block @ weights), radius) for weights in by_sign]
        errors.append(np.maximum(*(_largest_overshoot(s, radius) for s in pushes)))
        either = _affordable(np.hstack(pushes), radius)
        flips.append((np.cumsum(either**2, axis=1, dtype=float) < radius**2).sum(axis=1))
    return WorstCase(np.concatenate(errors) / network.width**0.5, np.concatenate(flips))


def _affordable(pushes: np.ndarray, radius: float) -> np.ndarray:
    """Sort each row in place, and drop the columns that no row's budget can reach."""
    pushes.sort(axis=1)
    least_cost = np.cumsum(pushes.min(axis=0) ** 2, dtype=float)
    return pushes[:, : np.searchsorted(least_cost, radius**2) + 1]


def _largest_overshoot(pushes: np.ndarray, radius: float) -> np.ndarray:
    gates = np.arange(1, pushes.shape[1] + 1)
    overshoot = radius * np.sqrt(gates) - np.cumsum(pushes, axis=1, dtype=float)
    return overshoot.max(axis=1, initial=0)
