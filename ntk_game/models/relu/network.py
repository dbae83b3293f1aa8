"""The two-layer ReLU network (4), and its linearization at θ⁰."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import ClassVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import pytree
from ntk_game.models.model import FEW_ROWS, Check, Errors, Model, PullBack, by_row_blocks
from ntk_game.models.relu.search import search
from ntk_game.models.relu.switched_gates import Step, errors_along
from ntk_game.models.relu.worst_case import worst_cases
from ntk_game.models.scaled import unscaled
from ntk_game.models.sparse_rows import SparseRows
from ntk_game.models.two_layer import TwoLayer
from ntk_game.randomness import stream

FEW_FEATURES = 4
MANY_ROWS = 2048
"""For so thin a matrix, passing over all rows for each neuron is five times as quick."""
NEURONS_PER_PASS = 16

ALIASED_WIDTH = 256
IDLE_NEURONS = 16
"""At multiples of that width, lines of weights evict each other from the cache. These part them."""

SORTED_AT_A_TIME = 2**27
"""Neurons × rows of the worst case between two chances to stop."""


@pytree
class Gated(TwoLayer):
    """Each neuron passes aᵢᵀx on if its gate is open, and gives 0 if it is shut."""

    in_paper: ClassVar[bool] = True

    def activations(self, sums: Array, x: Array) -> tuple[Array, Array]:
        """Each neuron's output and whether its gate is open, from its aᵢᵀx. All are (rows, m)."""
        raise NotImplementedError

    def outputs(self, theta: Array, x: Array) -> Array:
        return self._outputs(self.initial + theta, x)

    def scores(self, theta: Array, x: Array) -> Array:
        network = self
        if isinstance(x, SparseRows) and self.width % ALIASED_WIDTH == 0:
            network, theta = jax.tree.map(_with_idle_neurons, (self, theta))
        return by_row_blocks(partial(network._outputs, network.initial + theta), x, self.width)

    @property
    def takes_sparse_rows(self) -> bool:
        return self.width > 1

    @property
    def steepness(self) -> float:
        """No neuron's output moves further than its aᵢᵀx does. The rest is Cauchy–Schwarz."""
        return float(np.linalg.norm(self.output))

    def _outputs(self, weights: Array, x: Array) -> Array:
        hidden, _ = self.activations(x @ weights, x)
        return hidden @ self.output

    def forward(self, theta: Array, inputs: Array, rows: Array | slice) -> tuple[Array, PullBack]:
        x = inputs[rows]
        is_few = len(x) <= FEW_ROWS
        sums = x @ self.initial + x @ theta if is_few else x @ (self.initial + theta)
        hidden, gates = self.activations(sums, x)

        def pull_back(slopes: Array) -> Array:
            weighted = x * slopes[:, None]
            open_outputs = jnp.where(gates, self.output, 0)
            if is_few:
                first, *others = map(jnp.outer, weighted, open_outputs)
                return sum(others, first)
            return weighted.T @ open_outputs

        return hidden @ self.output, pull_back


@pytree
class FrozenGates(Gated):
    """y⁰(θ; x): the network with every gate as it was at θ⁰."""

    is_linear: ClassVar[bool] = True

    def activations(self, sums: Array, x: Array) -> tuple[Array, Array]:
        gates = x @ self.initial > 0
        return jnp.where(gates, sums, 0), gates


@pytree
class Network(Gated):
    """y(θ; x) = m^(−1/2) Σᵢ bᵢ·max(0, aᵢᵀx)."""

    has_worst_case: ClassVar[bool] = True
    has_adversaries: ClassVar[bool] = True

    def activations(self, sums: Array, x: Array) -> tuple[Array, Array]:
        return jnp.maximum(sums, 0), sums > 0

    def scores(self, theta: Array, x: Array) -> Array:
        if len(self.initial) <= FEW_FEATURES and len(x) >= MANY_ROWS:
            return _scores_by_neuron(self.initial + theta, self.output, x)
        return super().scores(theta, x)

    def linearized(self) -> FrozenGates:
        return FrozenGates(self.initial, self.output)

    def linearization_error(self, theta: Array, x: Array) -> Array:
        """A sum over the gates that have switched, since no others contribute.

        That keeps the digits that subtracting two nearly equal outputs would lose.
        """

        def of_block(block: Array) -> Array:
            before = block @ self.initial
            after = before + block @ theta
            switched = (before > 0) != (after > 0)
            return jnp.where(switched, jnp.abs(after), 0) @ self.output

        return by_row_blocks(of_block, x, self.width)

    def errors_at(self, theta: Array | np.ndarray, x: np.ndarray, check: Check) -> Errors:
        move = np.ascontiguousarray(np.asarray(theta).T)
        (overshoot,), (switched,) = errors_along(
            *self._neurons, move, [Step(self.width, 1.0)], x, check
        )
        return self._errors(self.width, _length(move), overshoot, switched)

    @classmethod
    def random_errors(
        cls, widths: Sequence[int], radii: Sequence[float], seed: int, x: np.ndarray, check: Check
    ) -> Iterator[Errors]:
        """In one pass: the widest network and its direction start with every narrower one."""
        widest = cls.create(x, max(widths), seed)
        direction = random_direction(x.shape[1], widest.width, seed)
        lengths = {width: _length(direction[:width]) for width in widths}
        places = list(product(widths, radii))
        steps = [Step(width, radius / lengths[width]) for width, radius in places]
        overshoots, switched = errors_along(*widest._neurons, direction, steps, x, check)
        for index, (width, radius) in enumerate(places):
            yield widest._errors(width, radius, overshoots[index], switched[index])

    def worst_errors(self, radii: Sequence[float], x: np.ndarray, check: Check) -> list[Errors]:
        pieces = []
        for rows in np.array_split(x, 1 + len(x) * self.width // SORTED_AT_A_TIME):
            check()
            pieces.append(worst_cases(*self._neurons, rows, radii))
        cases = zip(radii, np.concatenate(pieces, axis=-1), strict=True)
        return [self._errors(self.width, radius, *case) for radius, case in cases]

    def one_sided_errors(
        self, radii: Sequence[float], seed: int, x: np.ndarray, check: Check
    ) -> list[Errors]:
        """Only the neurons with b = +1 move, or all of them if there is no such neuron."""
        initial, signs = self._neurons
        direction = random_direction(x.shape[1], self.width, seed)
        direction[signs < signs.max()] = 0
        length = _length(direction)
        steps = [Step(self.width, radius / length) for radius in radii]
        cases = zip(radii, *errors_along(initial, signs, direction, steps, x, check), strict=True)
        return [self._errors(self.width, *case) for case in cases]

    def searched_errors(
        self, radius: float, fitting_rows: np.ndarray, x: np.ndarray, check: Check
    ) -> Errors:
        initial, signs = self._neurons
        move = search(initial.T, signs, fitting_rows, radius, check)
        return self.errors_at(move.T, x, check)

    @property
    def _neurons(self) -> tuple[np.ndarray, np.ndarray]:
        """The (d, m) first weights and the signs bᵢ, on the host."""
        return np.asarray(self.initial), np.sign(np.asarray(self.output))

    def _errors(
        self, width: int, distance: float, overshoot: np.ndarray, switched: np.ndarray
    ) -> Errors:
        """From Σ bᵢ·|aᵢᵀx| over the switched gates of the first ``width`` neurons, and their count.

        Rows have length 1, so each switched gate adds its output weight's square to ‖∇y − ∇y⁰‖².
        """
        gain = np.abs(np.asarray(self.output)[0]) / np.float32(self.output_scale(self.width))
        scale = float(gain) * self.output_scale(width)
        return Errors(distance, scale * overshoot, scale**2 * switched, switched / width)


def has_gates(model: Model) -> bool:
    """Whether it is the ReLU network, at any scale α."""
    return isinstance(unscaled(model)[0], Network)


def gates_of(model: Model) -> Network:
    """For a model that `has_gates`: the plain network that has the same ones at every θ.

    Its first weights are αθ⁰, and its outputs differ from the model's by a function of x alone.
    """
    base, alpha = unscaled(model)
    assert isinstance(base, Network)
    if alpha == 1:
        return base
    return replace(base, initial=jax.device_put(alpha * np.asarray(base.initial)))


def random_direction(features: int, width: int, seed: int) -> np.ndarray:
    """(m, d), not yet scaled. Like the network's, a wider one starts with every narrower one."""
    return stream(seed, "direction").standard_normal((width, features), np.float32)


def _with_idle_neurons(weights: Array) -> Array:
    return jnp.concatenate([weights, jnp.zeros((*weights.shape[:-1], IDLE_NEURONS))], axis=-1)


def _length(weights: np.ndarray) -> float:
    return float(np.sqrt(np.einsum("ij,ij->", weights, weights, dtype=float)))


def _scores_by_neuron(weights: Array, output: Array, x: Array) -> Array:
    columns = x.T
    neurons = jnp.vstack([weights, output]).T
    neurons = jnp.pad(neurons, ((0, -len(neurons) % NEURONS_PER_PASS), (0, 0)))

    def add(scores: Array, some: Array) -> tuple[Array, None]:
        for *a, b in some:
            preactivation = sum(weight * column for weight, column in zip(a, columns, strict=True))
            scores += b * jnp.maximum(preactivation, 0)
        return scores, None

    passes = neurons.reshape(-1, NEURONS_PER_PASS, neurons.shape[1])
    scores, _ = jax.lax.scan(add, jnp.zeros(len(x), x.dtype), passes)
    return scores
