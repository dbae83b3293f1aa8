"""The limit m = ∞, played in kernel space."""

from typing import Any, ClassVar, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import pytree
from ntk_game.errors import InputError
from ntk_game.models.model import Model, PullBack, by_row_blocks, scores_of
from ntk_game.models.relu.kernel import limit_kernel
from ntk_game.models.relu.network import Network

MAX_ROWS = 10_000
"""Every step touches every training row."""


@pytree
class Infinite(Model):
    """y(x) = y(θ⁰; x) + Σⱼ αⱼ·K(xⱼ, x), over the training rows xⱼ.

    y(θ⁰; ·) is a finite network's, so that the two start from the same function. ``theta`` stacks
    α on Kα. Gradient steps and projections are linear, so they keep the pair in step, and then
    neither a score nor the distance √(αᵀKα) needs the n × n matrix K.
    """

    is_linear: ClassVar[bool] = True
    has_weights: ClassVar[bool] = False
    in_paper: ClassVar[bool] = True

    network: Network
    inputs: Array
    first_scores: Array
    """y(θ⁰; x) on the training rows."""

    @classmethod
    def create(cls, inputs: Any, width: int, seed: int) -> Self:
        if len(inputs) > MAX_ROWS:
            raise InputError(
                f"model cannot be 'infinite' with {len(inputs):,} training rows (flipped copies "
                f"count too): the limit is {MAX_ROWS:,}. Use a smaller table, or the linearized "
                "model with a large width."
            )
        network = Network.create(inputs, width, seed)
        first_scores = scores_of(network, network.origin(), inputs)
        return cls(network, inputs, jax.device_put(first_scores))

    @property
    def width(self) -> float:
        return np.inf

    @property
    def row_operations(self) -> float:
        return 2.0 * self.inputs.size

    def origin(self) -> np.ndarray:
        return np.zeros((2, len(self.inputs)), np.float32)

    def forward(self, theta: Array, inputs: Array, rows: Array | slice) -> tuple[Array, PullBack]:
        def pull_back(slopes: Array) -> Array:
            alpha = jnp.zeros(len(inputs), slopes.dtype).at[rows].add(slopes)
            return jnp.stack([alpha, slopes @ limit_kernel(inputs[rows], inputs)])

        return self.first_scores[rows] + theta[1, rows], pull_back

    def scores(self, theta: Array, x: Array) -> Array:
        def anywhere() -> Array:
            moved = by_row_blocks(
                lambda block: limit_kernel(block, self.inputs) @ theta[0], x, len(self.inputs)
            )
            return self.network.scores(jnp.zeros_like(self.network.initial), x) + moved

        if x.shape != self.inputs.shape:
            return anywhere()
        # Every checkpoint is scored on the training rows, where the answer is already known.
        known = (x == self.inputs).all()
        return jax.lax.cond(known, lambda: self.first_scores + theta[1], anywhere)

    def distance(self, theta: Array) -> Array:
        return jnp.sqrt(jnp.maximum(theta[0] @ theta[1], 0))
