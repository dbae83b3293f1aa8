"""The gates that switch along one direction in weight space, at many widths and lengths at once.

Only switched gates contribute to y − y⁰, and a wide network switches few. A gate that a long step
leaves alone is left alone by every shorter one. So one float32 pass finds the gates that may
switch, and float64 sums over those few give every width and length. Nothing is subtracted, so
rounding sets no floor.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jax import Array

from ntk_game.compiled import ONE_CORE, program
from ntk_game.models.model import Check

CACHED_NEURONS = 64
CALL_ELEMENTS = 2**21
"""Neurons × rows in one compiled call."""
GATHERED_ELEMENTS = 2**18
MARGIN = 1e-6
"""Float32 rounding of a neuron's input, with room to spare."""


class Step(NamedTuple):
    """Keep the first ``width`` neurons, and move them by ``scale`` times the direction."""

    width: int
    scale: float


def errors_along(
    initial: np.ndarray,
    signs: np.ndarray,
    direction: np.ndarray,
    steps: Sequence[Step],
    x: np.ndarray,
    check: Check,
) -> tuple[np.ndarray, np.ndarray]:
    """Σ bᵢ·|aᵢᵀx| over the switched gates, and their number, both (steps, rows).

    ``initial`` is (d, m), and ``direction`` is (m, d).
    """
    longest = np.zeros((len(signs), 1), np.float32)
    for step in sorted(steps, key=lambda step: step.scale):
        longest[: step.width] = step.scale

    overshoots = np.zeros((len(steps), len(x)))
    counts = np.zeros((len(steps), len(x)))
    for neurons, rows, start, push in _candidates(initial.T, direction, longest, x):
        check()
        for index, step in enumerate(steps):
            kept = slice(np.searchsorted(neurons, step.width))
            end = start[kept] + step.scale * push[kept]
            switched = np.flatnonzero((start[kept] > 0) != (end > 0))
            overshoot = signs[neurons[switched]] * np.abs(end[switched])
            overshoots[index] += np.bincount(rows[switched], overshoot, len(x))
            counts[index] += np.bincount(rows[switched], minlength=len(x))
    return overshoots, counts


def _candidates(
    initial: np.ndarray, direction: np.ndarray, longest: np.ndarray, x: np.ndarray
) -> Iterator[tuple[np.ndarray, ...]]:
    """Batches of gates that the longest step may switch, in the order of their neurons.

    Each gives the neurons, the rows, and in float64 aᵢ⁰ᵀx and the direction's product with x.
    """
    columns = jax.device_put(np.ascontiguousarray(x.T))
    chunk = CACHED_NEURONS * max(1, CALL_ELEMENTS // (CACHED_NEURONS * max(x.shape)))
    batch = max(1024, GATHERED_ELEMENTS // x.shape[1])

    for first in range(0, len(initial), chunk):
        part = slice(first, first + chunk)
        moves = longest[part] * direction[part]
        # Padding keeps to one shape, and so to one compilation for every width.
        before, after = np.zeros((2, chunk, x.shape[1]), np.float32)
        before[: len(moves)] = initial[part]
        after[: len(moves)] = before[: len(moves)] + moves
        margin = np.float32(MARGIN * np.abs(moves).max() + MARGIN**2)
        arguments = before, after, columns, margin
        may_switch = np.asarray(program(_may_switch, arguments, ONE_CORE)(*arguments))
        found = np.flatnonzero(may_switch.reshape(chunk, -1)[: len(moves)])

        for begin in range(0, len(found), batch):
            neurons, rows = np.divmod(found[begin : begin + batch], len(x))
            points = x.take(rows, axis=0)
            start = _products(before.take(neurons, axis=0), points)
            push = _products(direction[part].take(neurons, axis=0), points)
            yield first + neurons, rows, start, push


def _may_switch(before: Array, after: Array, columns: Array, margin: np.float32) -> Array:
    blocks = [part.reshape(-1, CACHED_NEURONS, len(columns)) for part in (before, after)]
    return jax.lax.map(lambda pair: (pair[0] @ columns) * (pair[1] @ columns) < margin, blocks)


def _products(weights: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", weights, points, dtype=float)
