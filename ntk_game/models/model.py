"""What an algorithm needs from a model."""

from collections.abc import Callable
from typing import Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

PullBack = Callable[[Array], Array]

BLOCK_ELEMENTS = 2**17
"""Rows × neurons scored at a time: what fits a core's cache."""


class Model(Protocol):
    """A pytree. Its ``theta`` is always the displacement θ − θ⁰, which float32 holds accurately."""

    def origin(self) -> np.ndarray:
        """The displacement at θ⁰: zeros."""

    def forward(self, theta: Array, inputs: Array, rows: Array) -> tuple[Array, PullBack]:
        """Scores of ``inputs[rows]``, and the map from ∂f/∂scores to the gradient of f in θ."""

    def scores(self, theta: Array, x: Array) -> Array:
        """y(θ; x) for any number of rows, in bounded memory."""

    def distance(self, theta: Array) -> Array:
        """‖θ − θ⁰‖."""


def project(model: Model, theta: Array, radius: Array) -> Array:
    """The nearest point of Θ, the ball of radius D around θ⁰."""
    return theta * (radius / jnp.maximum(model.distance(theta), radius))


def by_row_blocks(function: Callable[[Array], Array], x: Array, width: int) -> Array:
    """Apply ``function`` to blocks of rows, so that rows × width is never held whole."""
    blocks = -(-len(x) // max(64, BLOCK_ELEMENTS // width))
    block = -(-len(x) // blocks)
    padded = jnp.pad(x, ((0, blocks * block - len(x)), (0, 0)))
    results = jax.lax.map(function, padded.reshape(blocks, block, -1))
    return results.reshape(blocks * block, *results.shape[2:])[: len(x)]
