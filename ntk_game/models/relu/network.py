"""The two-layer network (4) and its linearization at θ⁰."""

from typing import Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import pytree
from ntk_game.models.model import PullBack, by_row_blocks
from ntk_game.randomness import stream

FEW_ROWS = 5
"""Up to this batch, the time goes into passes over the weights, so a step makes fewer of them."""
FEW_FEATURES = 4
MANY_ROWS = 2048
"""For so thin a matrix, passing over all rows for each neuron is five times as quick."""
NEURONS_PER_PASS = 16


def _scores_by_neuron(weights: Array, output: Array, x: Array) -> Array:
    neurons = jnp.vstack([weights, output]).T
    neurons = jnp.pad(neurons, ((0, -len(neurons) % NEURONS_PER_PASS), (0, 0)))

    def add(scores: Array, some: Array) -> tuple[Array, None]:
        for *a, b in some:
            preactivation = sum(weight * column for weight, column in zip(a, columns, strict=True))
            scores += b * jnp.maximum(preactivation, 0)
        return scores, None

    columns = x.T
    passes = neurons.reshape(-1, NEURONS_PER_PASS, neurons.shape[1])
    return jax.lax.scan(add, jnp.zeros(len(x), x.dtype), passes)[0]


@pytree
class Network:
    """y(θ; x) = m^(−1/2) Σᵢ bᵢ·max(0, aᵢᵀx). Only the aᵢ are trained."""

    initial: Array
    """(d, m) weights aᵢ⁰ ~ N(0, I/d)."""
    output: Array
    """(m,) weights bᵢ/√m, with bᵢ = ±1 at random."""

    @classmethod
    def create(cls, features: int, width: int, seed: int) -> Self:
        """Under one seed, a wider network starts with the neurons of every narrower one."""
        weights = stream(seed, "weights").standard_normal((width, features), np.float32)
        signs = np.where(stream(seed, "signs").random(width) < 0.5, -1, 1)
        initial = np.ascontiguousarray(weights.T) / np.float32(features**0.5)
        return cls(jax.device_put(initial), jax.device_put((signs / width**0.5).astype(np.float32)))

    @property
    def width(self) -> int:
        return self.initial.shape[1]

    def origin(self) -> np.ndarray:
        return np.zeros(self.initial.shape, np.float32)

    def activations(self, sums: Array, x: Array) -> tuple[Array, Array]:
        """Each neuron's output and whether its gate is open, from its aᵢᵀx. All are (rows, m)."""
        return jnp.maximum(sums, 0), sums > 0

    def forward(self, theta: Array, inputs: Array, rows: Array) -> tuple[Array, PullBack]:
        x = inputs[rows]
        few = len(x) <= FEW_ROWS
        sums = x @ self.initial + x @ theta if few else x @ (self.initial + theta)
        hidden, gates = self.activations(sums, x)

        def pull_back(slopes: Array) -> Array:
            weighted, open_outputs = x * slopes[:, None], jnp.where(gates, self.output, 0)
            if few:
                first, *others = map(jnp.outer, weighted, open_outputs)
                return sum(others, first)
            return weighted.T @ open_outputs

        return hidden @ self.output, pull_back

    def scores(self, theta: Array, x: Array) -> Array:
        rows, features = x.shape
        if features <= FEW_FEATURES and rows >= MANY_ROWS:
            return _scores_by_neuron(self.initial + theta, self.output, x)
        return self._scores_by_block(theta, x)

    def _scores_by_block(self, theta: Array, x: Array) -> Array:
        weights = self.initial + theta
        return by_row_blocks(
            lambda block: self.activations(block @ weights, block)[0] @ self.output, x, self.width
        )

    def distance(self, theta: Array) -> Array:
        return jnp.sqrt(jnp.vdot(theta, theta))

    def linearized(self) -> "Linearization":
        return Linearization(self.initial, self.output)

    def linearization_error(self, theta: Array, x: Array) -> tuple[Array, Array]:
        """y − y⁰ and the number of flipped gates, for each row.

        Only flipped gates contribute. Summing those keeps the digits that subtracting two nearly
        equal outputs would lose.
        """

        def of_block(block: Array) -> Array:
            before = block @ self.initial
            after = before + block @ theta
            flipped = (before > 0) != (after > 0)
            error = jnp.where(flipped, jnp.abs(after), 0) @ self.output
            return jnp.stack([error, flipped.sum(axis=1, dtype=error.dtype)], axis=1)

        error, flips = by_row_blocks(of_block, x, self.width).T
        return error, flips


@pytree
class Linearization(Network):
    """y⁰(θ; x): the network with every gate frozen as it was at θ⁰."""

    def activations(self, sums: Array, x: Array) -> tuple[Array, Array]:
        gates = x @ self.initial > 0
        return jnp.where(gates, sums, 0), gates

    def scores(self, theta: Array, x: Array) -> Array:
        return self._scores_by_block(theta, x)
