"""The outer functions g, for rates that have been measured: NumPy in, float64 out."""

from collections.abc import Callable
from math import ceil

import jax
import numpy as np
from jax import Array

from ntk_game.compiled import compiled
from ntk_game.problems.problem import Curve, Problem

_block_values: Callable[..., Array] = compiled(jax.vmap(Curve.__call__, in_axes=(None, 0)))

_BLOCK = 256


def curve_values(curve: Curve, rates: np.ndarray) -> np.ndarray:
    """One nonlinear g: (..., K) → (...)."""
    # In blocks of one size, so that a growing history does not compile a program for each length.
    count = rates[..., 0].size
    shape = ceil(count / _BLOCK), _BLOCK, rates.shape[-1]
    blocks = np.resize(rates.astype(np.float32), shape)
    values = np.array([_block_values(curve, block) for block in blocks], np.float64)
    return values.ravel()[:count].reshape(rates.shape[:-1])


def outer_values(problem: Problem, rates: np.ndarray) -> np.ndarray:
    """Every g: (..., K) → (..., J)."""
    linear = rates @ np.asarray(problem.matrix, float).T - np.asarray(problem.bounds)
    curved = [curve_values(curve, rates)[..., None] for curve in problem.curves]
    return np.concatenate([linear, *curved], axis=-1)
