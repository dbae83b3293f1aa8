"""The exact worst case at each x, over every θ in the ball and for the actual initialisation.

Let sᵢ = |aᵢ⁰ᵀx|, the push that flips gate i. A flipped gate adds bᵢ/√m times the overshoot to
y − y⁰, so an adversary keeps to one sign of b, takes the k smallest sᵢ and pushes each by D/√k:

    e_max(x) = m^(−1/2)·max over the sign and k of [D√k − (the sum of the k smallest sᵢ)]

To flip as many gates as it can, it pays sᵢ² for each, cheapest first, until D² is spent.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ntk_game.models.relu.network import Network

BLOCK_ELEMENTS = 2**20


class WorstCase(NamedTuple):
    """For each row. The two are reached by different θ."""

    error: np.ndarray
    """e_max(x), the largest |y − y⁰|."""
    flips: np.ndarray
    """The largest number of flipped gates."""


def worst_case(network: Network, x: np.ndarray, radius: float) -> WorstCase:
    """Rows have length 1, as every data set's do."""
    return worst_cases(network, x, [radius])[0]


def worst_cases(network: Network, x: np.ndarray, radii: Sequence[float]) -> list[WorstCase]:
    """One sort serves every radius."""
    initial, positive = np.asarray(network.initial), np.asarray(network.output) > 0
    by_sign = initial[:, positive], initial[:, ~positive]
    rows = max(16, BLOCK_ELEMENTS // network.width)
    errors, flips = np.empty((2, len(radii), len(x)))
    for first in range(0, len(x), rows):
        part = slice(first, first + rows)
        pushes = [_affordable(np.asarray(x[part]) @ a, max(radii)) for a in by_sign]
        sums = [np.cumsum(own, axis=1, dtype=float) for own in pushes]
        costs = np.cumsum(_affordable(np.hstack(pushes), max(radii)) ** 2, axis=1, dtype=float)
        for index, radius in enumerate(radii):
            errors[index, part] = np.maximum(*(_largest_overshoot(own, radius) for own in sums))
            flips[index, part] = (costs < radius**2).sum(axis=1)
    return list(map(WorstCase, errors / network.width**0.5, flips))


def _affordable(inputs: np.ndarray, radius: float) -> np.ndarray:
    """Sort each row's sizes in place, and drop the columns that no row's budget can reach."""
    pushes = np.abs(inputs, out=inputs)
    pushes.sort(axis=1)
    least_cost = np.cumsum(pushes.min(axis=0) ** 2, dtype=float)
    return pushes[:, : np.searchsorted(least_cost, radius**2) + 1]


def _largest_overshoot(sums: np.ndarray, radius: float) -> np.ndarray:
    gates = np.arange(1, sums.shape[1] + 1)
    return (radius * np.sqrt(gates) - sums).max(axis=1, initial=0)
