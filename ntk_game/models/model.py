"""What training and measuring need from a model, with answers that hold for any model.

A model gives its starting point and its outputs. Automatic differentiation gives the rest, and a
model that has a closed form overrides the method that it replaces.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import ceil, inf
from typing import Any, ClassVar, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import compiled, pytree
from ntk_game.experiment import Experiment
from ntk_game.parts import MODELS
from ntk_game.randomness import stream

Theta = Any
"""A pytree of arrays. It is always the displacement θ − θ⁰, which float32 holds accurately."""

PullBack = Callable[[Array], Theta]
"""From the slopes of a function in some scores to its gradient in θ."""

Check = Callable[[], None]
"""Called often during long work. It may raise to stop the work."""

BLOCK_ELEMENTS = 2**17
"""Rows × neurons scored at a time: what fits a core's cache."""
FEW_ROWS = 5
"""Up to this batch, the time goes into passes over the weights, so a step makes fewer of them."""
GRADIENT_ELEMENTS = 2**20
"""Rows × weights whose gradients are held at a time."""


class Errors(NamedTuple):
    """How far a model is from its linearization at one θ. The arrays have an entry for each row."""

    distance: float
    """‖θ − θ⁰‖"""
    output: np.ndarray
    """y − y⁰"""
    squared_gradient: np.ndarray
    """‖∇y − ∇y⁰‖²"""
    switched_share: np.ndarray | None = None
    """The share of gates that are not as they were at θ⁰, if the model has gates."""

    def scaled(self, alpha: float) -> "Errors":
        """The errors at the scale α, after a move that is α times as long."""
        return self._replace(distance=alpha * self.distance, output=alpha * self.output)


class Model:
    """A function y(θ; x), frozen at its random start. Make each subclass a `pytree`."""

    is_linear: ClassVar[bool] = False
    """Whether it is its own linearization."""
    has_weights: ClassVar[bool] = True
    """Whether each entry of θ is a weight, which an optimiser may move on its own."""
    in_paper: ClassVar[bool] = False
    """Whether the paper's bounds, and the laws in `relu.bounds`, are about this model."""
    has_worst_case: ClassVar[bool] = False
    """Whether it gives `worst_errors`."""
    has_adversaries: ClassVar[bool] = False
    """Whether it gives `one_sided_errors` and `searched_errors`."""

    # What every model gives

    @classmethod
    def create(cls, inputs: Array | np.ndarray, width: int, seed: int) -> Self:
        """The model at its random start. ``inputs`` are the rows that training may draw."""
        raise NotImplementedError

    @property
    def width(self) -> float:
        """The number of hidden neurons, m."""
        raise NotImplementedError

    def origin(self) -> Theta:
        """The displacement at θ⁰: NumPy zeros, in float32."""
        raise NotImplementedError

    def restart(self, key: Array) -> Theta:
        """The displacement that leads to another random start."""
        raise NotImplementedError

    def outputs(self, theta: Theta, x: Array) -> Array:
        """y(θ; x) for a few rows."""
        raise NotImplementedError

    # What follows from that, inside compiled code

    def forward(self, theta: Theta, inputs: Array, rows: Array | slice) -> tuple[Array, PullBack]:
        """The scores of ``inputs[rows]``, and the way back from them to a gradient."""
        scores, pull_back = jax.vjp(lambda moved: self.outputs(moved, inputs[rows]), theta)
        return scores, lambda slopes: pull_back(slopes)[0]

    def scores(self, theta: Theta, x: Array) -> Array:
        """y(θ; x) for any number of rows, in bounded memory."""
        return by_row_blocks(partial(self.outputs, theta), x, int(self.width))

    def distance(self, theta: Theta) -> Array:
        """‖θ − θ⁰‖."""
        return jnp.sqrt(sum(jnp.vdot(leaf, leaf) for leaf in jax.tree.leaves(theta)))

    def project(self, theta: Theta, radius: Array) -> Theta:
        """The nearest point of Θ, the ball of radius D around θ⁰."""
        factor = radius / jnp.maximum(self.distance(theta), radius)
        return jax.tree.map(lambda leaf: leaf * factor, theta)

    def linearized(self) -> "Model":
        """y⁰, the first-order expansion of y at θ⁰."""
        return self if self.is_linear else Linearization(self)

    def linearization_error(self, theta: Theta, x: Array) -> Array:
        """y − y⁰ for each row."""
        if self.is_linear:
            return jnp.zeros(len(x))
        return self.scores(theta, x) - self.linearized().scores(theta, x)

    # What is asked from outside compiled code

    @property
    def row_operations(self) -> float:
        """Floating-point operations in scoring one row."""
        return 2.0 * size_of(self.origin())

    @property
    def takes_sparse_rows(self) -> bool:
        """Whether `scores` may be given `SparseRows` in place of an array."""
        return False

    @property
    def steepness(self) -> float:
        """If θ is one (d, m) matrix: a c with |y(θ + Δ; x) − y(θ; x)| ≤ c·‖xΔ‖, if one is known."""
        return inf

    def errors_at(self, theta: Theta, x: np.ndarray, check: Check) -> Errors:
        """The errors of the linearization at one θ."""
        check()
        distance, output, squared_gradient = _errors(self, theta, x)
        return Errors(
            float(distance), np.asarray(output, float), np.asarray(squared_gradient, float)
        )

    @classmethod
    def random_errors(
        cls, widths: Sequence[int], radii: Sequence[float], seed: int, x: np.ndarray, check: Check
    ) -> Iterator[Errors]:
        """The errors after a move of each length in a random direction, width by width."""
        for width in widths:
            model = cls.create(x, width, seed)
            direction = _random_like(model.origin(), seed)
            length = distance_of(model, direction)
            for radius in radii:
                theta = jax.tree.map(partial(np.multiply, radius / length), direction)
                yield model.errors_at(theta, x, check)

    def worst_errors(self, radii: Sequence[float], x: np.ndarray, check: Check) -> list[Errors]:
        """For each radius, the largest errors that any θ in the ball has at each row."""
        raise NotImplementedError

    def one_sided_errors(
        self, radii: Sequence[float], seed: int, x: np.ndarray, check: Check
    ) -> list[Errors]:
        """Like `random_errors`, in a direction along which the neurons' errors share a sign."""
        raise NotImplementedError

    def searched_errors(
        self, radius: float, fitting_rows: np.ndarray, x: np.ndarray, check: Check
    ) -> Errors:
        """At ``x``, for the θ in the ball with the largest error found on ``fitting_rows``."""
        raise NotImplementedError


@pytree
class Linearization(Model):
    """y⁰(θ; x) = y(θ⁰; x) + ∇y(θ⁰; x)ᵀ(θ − θ⁰), for scoring weights that ``model`` trained."""

    is_linear: ClassVar[bool] = True

    model: Model

    @property
    def width(self) -> float:
        return self.model.width

    def outputs(self, theta: Theta, x: Array) -> Array:
        origin = jax.tree.map(jnp.zeros_like, theta)
        first, change = jax.jvp(lambda moved: self.model.outputs(moved, x), (origin,), (theta,))
        return first + change


def model_class(experiment: Experiment) -> type[Model]:
    """The kind of model that an experiment asks for."""
    return MODELS[experiment.model].load()


def size_of(theta: Theta) -> int:
    """How many numbers it holds."""
    return sum(leaf.size for leaf in jax.tree.leaves(theta))


def scores_of(model: Model, theta: Theta, x: Array | np.ndarray) -> np.ndarray:
    """`Model.scores`, from outside compiled code."""
    return np.asarray(_scores(model, theta, x))


def scores_alone(model: Model, theta: Theta, x: np.ndarray, size: int = 1024) -> np.ndarray:
    """`scores_of`, in blocks of one size. No row's bits depend on how many come with it."""
    block = np.zeros((size, x.shape[1]), np.float32)
    scores = np.empty(len(x), np.float32)
    for first in range(0, len(x), size):
        own = x[first : first + size]
        block[: len(own)] = own
        scores[first : first + len(own)] = scores_of(model, theta, block)[: len(own)]
    return scores


def distance_of(model: Model, theta: Theta) -> float:
    """`Model.distance`, from outside compiled code."""
    return float(_distance(model, theta))


def by_row_blocks(function: Callable[[Array], Array], x: Array, width: int) -> Array:
    """Apply ``function`` to blocks of rows, so that rows × width is never held whole."""
    blocks = ceil(len(x) / max(64, BLOCK_ELEMENTS // width))
    block = ceil(len(x) / blocks)

    def cut(rows: Array) -> Array:
        return jnp.pad(rows, ((0, blocks * block - len(x)), (0, 0))).reshape(blocks, block, -1)

    results = jax.lax.map(function, jax.tree.map(cut, x))
    return results.reshape(blocks * block, *results.shape[2:])[: len(x)]


@compiled
def _scores(model: Model, theta: Theta, x: Any) -> Array:
    return model.scores(theta, x)


@compiled
def _distance(model: Model, theta: Theta) -> Array:
    return model.distance(theta)


@compiled
def _errors(model: Model, theta: Theta, x: Any) -> tuple[Array, Array, Array]:
    origin = jax.tree.map(jnp.zeros_like, theta)

    def squared_gradient_error(row: Array) -> Array:
        gradient = jax.grad(lambda moved: model.outputs(moved, row[None])[0])
        return model.distance(jax.tree.map(jnp.subtract, gradient(theta), gradient(origin))) ** 2

    rows_at_once = max(1, GRADIENT_ELEMENTS // size_of(theta))
    squared = jax.lax.map(squared_gradient_error, x, batch_size=rows_at_once)
    return model.distance(theta), model.linearization_error(theta, x), squared


def _random_like(theta: Theta, seed: int) -> Theta:
    random = stream(seed, "direction")
    return jax.tree.map(lambda leaf: random.standard_normal(leaf.shape, np.float32), theta)
