"""The linearization error along one direction in weight space, at many widths and lengths at once.

Only flipped gates contribute to y − y⁰, and a wide network flips few. A gate that a long step
leaves alone is left alone by every shorter one. So one float32 pass finds the gates that may flip,
and float64 sums over those few give every width and length. Nothing is subtracted, so rounding
sets no floor.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jax import Array

from ntk_game.compiled import ONE_CORE, program
from ntk_game.models.relu.network import Network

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


def _may_flip(before: np.ndarray, after: np.ndarray, columns: Array, margin: np.float32) -> Array:
    blocks = [part.reshape(-1, CACHED_NEURONS, len(columns)) for part in (before, after)]
    return jax.lax.map(lambda pair: (pair[0] @ columns) * (pair[1] @ columns) < margin, blocks)


def errors_along(
    network: Network,
    direction: np.ndarray,
    steps: Sequence[Step],
    x: np.ndarray,
    check: Callable[[], None] = lambda: None,
) -> tuple[np.ndarray, np.ndarray]:
    """y − y⁰ and the number of flipped gates, both (steps, rows). ``direction`` is (m, d).

    ``check`` is called often, and may raise to stop the work.
    """
    initial, signs = np.asarray(network.initial).T, np.sign(np.asarray(network.output))
    reach = np.zeros((network.width, 1), np.float32)
    for step in sorted(steps, key=lambda step: step.scale):
        reach[: step.width] = step.scale
    errors, flips = np.zeros((2, len(steps), len(x)))
    columns = jax.device_put(np.ascontiguousarray(x.T))
    chunk = CACHED_NEURONS * max(1, CALL_ELEMENTS // (CACHED_NEURONS * max(x.shape)))
    batch = max(1024, GATHERED_ELEMENTS // x.shape[1])
    for first in range(0, network.width, chunk):
        part = slice(first, first + chunk)
        moves = reach[part] * direction[part]
        # Padding keeps to one shape, and so to one compilation for every width.
        before, after = np.zeros((2, chunk, x.shape[1]), np.float32)
        before[: len(moves)] = initial[part]
        after[: len(moves)] = before[: len(moves)] + moves
        margin = np.float32(MARGIN * np.abs(moves).max() + MARGIN**2)
        arguments = before, after, columns, margin
        screened = np.asarray(program(_may_flip, arguments, ONE_CORE)(*arguments)).reshape(
            chunk, -1
        )
        found = np.flatnonzero(screened[: len(moves)])
        for begin in range(0, len(found), batch):
            check()
            neurons, rows = np.divmod(found[begin : begin + batch], len(x))
            points = x.take(rows, axis=0)
            start, push = (
                np.einsum("ij,ij->i", weights.take(neurons, axis=0), points, dtype=float)
                for weights in (before, direction[part])
            )
            for index, step in enumerate(steps):
                kept = slice(np.searchsorted(neurons, step.width - first))
                end = start[kept] + step.scale * push[kept]
                flipped = np.flatnonzero((start[kept] > 0) != (end > 0))
                overshoot = signs[part][neurons[flipped]] * np.abs(end[flipped])
                errors[index] += np.bincount(rows[flipped], overshoot, len(x))
                flips[index] += np.bincount(rows[flipped], minlength=len(x))
    return errors / np.sqrt([[step.width] for step in steps]), flips
