"""Chizat and Bach's scale α, which makes any model lazier or less lazy."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import as_leaf, pytree
from ntk_game.experiment import Experiment
from ntk_game.models.model import Check, Errors, Model, PullBack, Theta, model_class


@pytree
class Scaled(Model):
    """y(θ⁰ + δ) = f(θ⁰) + α·[f(θ⁰ + δ/α) − f(θ⁰)], for another model f.

    It starts as f does and has f's linearization, whatever α is. For ReLU units it equals
    f(θ⁰) + f(αθ⁰ + δ) − f(αθ⁰): the first weights are α times as long, and δ turns them less.
    """

    base: Model
    alpha: Array

    @property
    def width(self) -> float:
        return self.base.width

    def origin(self) -> Theta:
        return self.base.origin()

    def restart(self, key: Array) -> Theta:
        return jax.tree.map(lambda leaf: self.alpha * leaf, self.base.restart(key))

    def _shrunk(self, theta: Theta) -> Theta:
        return jax.tree.map(lambda leaf: leaf / self.alpha, theta)

    def _stretched(self, first: Array, moved: Array) -> Array:
        return first + self.alpha * (moved - first)

    def outputs(self, theta: Theta, x: Array) -> Array:
        first = self.base.outputs(_zeros_like(theta), x)
        return self._stretched(first, self.base.outputs(self._shrunk(theta), x))

    def scores(self, theta: Theta, x: Array) -> Array:
        first = self.base.scores(_zeros_like(theta), x)
        return self._stretched(first, self.base.scores(self._shrunk(theta), x))

    def forward(self, theta: Theta, inputs: Array, rows: Array | slice) -> tuple[Array, PullBack]:
        """In the gradient, α and 1/α cancel."""
        first, _ = self.base.forward(_zeros_like(theta), inputs, rows)
        moved, pull_back = self.base.forward(self._shrunk(theta), inputs, rows)
        return self._stretched(first, moved), pull_back

    def linearized(self) -> Model:
        return self.base.linearized()

    def linearization_error(self, theta: Theta, x: Array) -> Array:
        return self.alpha * self.base.linearization_error(self._shrunk(theta), x)

    @property
    def row_operations(self) -> float:
        return 2 * self.base.row_operations

    @property
    def takes_sparse_rows(self) -> bool:
        return self.base.takes_sparse_rows

    @property
    def steepness(self) -> float:
        return self.base.steepness

    def errors_at(self, theta: Theta, x: np.ndarray, check: Check) -> Errors:
        base, alpha = unscaled(self)
        shrunk = jax.tree.map(lambda leaf: np.asarray(leaf) / alpha, theta)
        return base.errors_at(shrunk, x, check).scaled(alpha)


def create_model(experiment: Experiment, inputs: Array | np.ndarray) -> Model:
    """The experiment's model at its random start. α changes nothing in a linear one."""
    model = model_class(experiment).create(inputs, experiment.width, experiment.seed)
    if model.is_linear or experiment.scale.is_papers:
        return model
    return Scaled(model, as_leaf(experiment.scale.at(experiment.width)))


def unscaled(model: Model) -> tuple[Model, float]:
    """f and α. A model that is not scaled is its own f, with α = 1."""
    if isinstance(model, Scaled):
        return model.base, float(model.alpha)
    return model, 1.0


def _zeros_like(theta: Theta) -> Theta:
    return jax.tree.map(jnp.zeros_like, theta)
