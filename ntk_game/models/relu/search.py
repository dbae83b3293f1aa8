"""Search for the one θ in the ball whose mean of (y − y⁰)² over some rows is largest.

That maximum is what Proposition 8 bounds. Any θ that is found gives a lower estimate of it.

If only neurons with one sign of b move, |y − y⁰| is a sum of hinges in θ, so its mean square is
convex. The point of the ball that lies furthest along the gradient is then never worse than the
present one, and the ascent needs no step size. It cannot wake a neuron whose gate switches for no
row, so much depends on where it starts.
"""

from collections.abc import Iterator
from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np

from ntk_game.models.model import BLOCK_ELEMENTS, Check

TRIAL_ROWS = 1500
TRIAL_STEPS = 4
"""Every start takes so many steps on so many rows, and is then judged on as many others."""
FINALISTS = 2
FINAL_STEPS = 16
"""The best starts take so many more, on all the rows."""
MULTIPLES = (1, 2)
"""Each kind of start moves the best number of neurons for one x, and then twice as many."""
CROWDED_ROWS = 2
CANDIDATE_ROWS = 300
NEARNESS = 32
"""Two rows are as near as this power of their cosine."""


class Move(NamedTuple):
    """Some neurons of one sign, and how they move. The others stay."""

    neurons: np.ndarray
    steps: np.ndarray
    """(neurons, d)"""


def search(
    weights: np.ndarray, signs: np.ndarray, x: np.ndarray, radius: float, check: Check
) -> np.ndarray:
    """The best θ − θ⁰ that it finds. Like ``weights`` it is (m, d). Rows have length 1."""
    count = min(TRIAL_ROWS, ceil(len(x) / 2))
    trial_rows = x[:count]
    judging_rows = x[-count:]
    starts = _starts(weights, signs, _targets(trial_rows), radius)
    tried = [climb(weights, start, trial_rows, TRIAL_STEPS, check) for start in starts]
    tried.sort(key=lambda move: -_value_and_slope(weights, move, judging_rows)[0])
    finalists = [climb(weights, move, x, FINAL_STEPS, check) for move in tried[:FINALISTS]]
    best = max(finalists, key=lambda move: _value_and_slope(weights, move, x)[0])

    theta = np.zeros_like(weights)
    theta[best.neurons] = best.steps
    return theta


def search_operations(width: int, features: int, radius: float, rows: int) -> float:
    """About how many floating-point operations a `search` on so many rows is worth."""
    neurons = min(width / 2, 2 * (radius * width * features**0.5 / 10) ** (2 / 3))
    starts = 2 * len(MULTIPLES) * (2 + CROWDED_ROWS)
    passes = starts * TRIAL_STEPS * min(rows, TRIAL_ROWS) + FINALISTS * FINAL_STEPS * rows
    return passes * neurons * (6 * features + 100)


def climb(weights: np.ndarray, move: Move, x: np.ndarray, steps: int, check: Check) -> Move:
    """Ascend on the sphere on which ``move`` lies."""
    radius = np.linalg.norm(move.steps)
    for _ in range(steps):
        check()
        _, slope = _value_and_slope(weights, move, x)
        is_awake = slope.any(axis=1)
        if not is_awake.any():
            break
        move = _of_length(radius, move.neurons[is_awake], slope[is_awake])
    return move


def _value_and_slope(weights: np.ndarray, move: Move, x: np.ndarray) -> tuple[float, np.ndarray]:
    """m·Σ(y − y⁰)² over the rows, and half its gradient in the move."""
    before = weights[move.neurons]
    after = before + move.steps
    value = 0.0
    slope = np.zeros(before.shape)
    for rows in np.array_split(x, 1 + len(x) * len(before) // BLOCK_ELEMENTS):
        sums = rows @ after.T
        # 1 where a gate has opened and −1 where it has shut.
        changes = np.subtract(sums > 0, rows @ before.T > 0, dtype=np.float32)
        errors = np.einsum("ij,ij->i", changes, sums)
        value += float(errors @ errors)
        slope += changes.T @ (rows * errors[:, None])
    return value, slope


def _starts(
    weights: np.ndarray, signs: np.ndarray, targets: np.ndarray, radius: float
) -> Iterator[Move]:
    for sign in np.unique(signs):
        neurons = np.flatnonzero(signs == sign)
        own = weights[neurons]

        # Turning a neuron round switches its gate at every x, and costs least if it is short.
        lengths = np.linalg.norm(own, axis=1)
        for multiple in MULTIPLES:
            chosen = _cheapest(lengths, radius, multiple)
            yield _of_length(radius, neurons[chosen], -own[chosen] / lengths[chosen, None])

        # The worst θ for one x does nearly as well at the rows around it.
        for target, multiple in product(targets, MULTIPLES):
            sums = own @ target
            chosen = _cheapest(np.abs(sums), radius, multiple)
            pushes = np.where(sums[chosen] > 0, -1, 1)
            yield _of_length(radius, neurons[chosen], np.outer(pushes, target))


def _cheapest(costs: np.ndarray, radius: float, multiple: int) -> np.ndarray:
    """The k cheapest gates, for the k that overshoots most, or a multiple of that."""
    order = np.argsort(costs, kind="stable")
    counts = np.arange(1, len(costs) + 1)
    overshoots = radius * np.sqrt(counts) - np.cumsum(costs[order])
    return order[: multiple * counts[overshoots.argmax()]]


def _targets(x: np.ndarray) -> np.ndarray:
    """The rows' main axis, and the centres of their densest clusters."""
    main_axis = np.linalg.svd(x[:CANDIDATE_ROWS], full_matrices=False).Vh[0]
    nearness = (x[:CANDIDATE_ROWS] @ x.T).astype(float) ** NEARNESS
    uncovered = np.ones(len(x))
    targets = [main_axis]
    for _ in range(CROWDED_ROWS):
        centre = (nearness @ uncovered).argmax()
        targets.append(x[centre])
        uncovered *= 1 - nearness[centre]
    return np.array(targets)


def _of_length(radius: float | np.floating, neurons: np.ndarray, steps: np.ndarray) -> Move:
    return Move(neurons, (steps * (radius / np.linalg.norm(steps))).astype(np.float32))
