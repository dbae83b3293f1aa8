"""The exact worst case at each x, over every θ in the ball and for the actual initialisation.

Let sᵢ = |aᵢ⁰ᵀx|, the push that switches gate i. A switched gate adds bᵢ/√m times the overshoot to
y − y⁰, so an adversary keeps to one sign of b, takes the k smallest sᵢ and pushes each by D/√k:

    e_max(x) = m^(−1/2)·max over the sign and k of [D√k − (the sum of the k smallest sᵢ)]

To switch as many gates as it can, it pays sᵢ² for each, cheapest first, until D² is spent.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

BLOCK_ELEMENTS = 2**20


class WorstCase(NamedTuple):
    """For each row. The two are reached by different θ."""

    overshoot: np.ndarray
    """√m·e_max(x)"""
    switched: np.ndarray
    """The largest number of switched gates."""


def worst_cases(
    initial: np.ndarray, signs: np.ndarray, x: np.ndarray, radii: Sequence[float]
) -> list[WorstCase]:
    """One for each radius, from one sort. ``initial`` is (d, m), and rows have length 1."""
    by_sign = initial[:, signs > 0], initial[:, signs < 0]
    rows = max(16, BLOCK_ELEMENTS // len(signs))
    overshoots, switched = np.empty((2, len(radii), len(x)))
    for first in range(0, len(x), rows):
        part = slice(first, first + rows)
        pushes = [_affordable(x[part] @ weights, max(radii)) for weights in by_sign]
        sums = [np.cumsum(own, axis=1, dtype=float) for own in pushes]
        cheapest = _affordable(np.hstack(pushes), max(radii))
        costs = np.cumsum(cheapest**2, axis=1, dtype=float)
        for index, radius in enumerate(radii):
            upward, downward = (_largest_overshoot(own, radius) for own in sums)
            overshoots[index, part] = np.maximum(upward, downward)
            switched[index, part] = (costs < radius**2).sum(axis=1)
    return list(map(WorstCase, overshoots, switched))


def _affordable(inputs: np.ndarray, radius: float) -> np.ndarray:
    """Sort each row's sizes in place, and drop the columns that no row's budget can reach."""
    pushes = np.abs(inputs, out=inputs)
    pushes.sort(axis=1)
    least_cost = np.cumsum(pushes.min(axis=0) ** 2, dtype=float)
    return pushes[:, : np.searchsorted(least_cost, radius**2) + 1]


def _largest_overshoot(sums: np.ndarray, radius: float) -> np.ndarray:
    gates = np.arange(1, sums.shape[1] + 1)
    return (radius * np.sqrt(gates) - sums).max(axis=1, initial=0)
