"""How far each checkpoint is from θ⁰, and from the linearization there."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import compiled
from ntk_game.models.model import Model
from ntk_game.models.relu.network import Network
from ntk_game.training.run import Run

PROBE_ROWS = 256
"""The error is measured on this many test rows, which are in random order."""


class Drift(NamedTuple):
    distance: np.ndarray
    mean_error: np.ndarray
    """The mean of |y − y⁰|. Zero for a model that is its own linearization."""
    root_mean_square_error: np.ndarray


@compiled
def _measure(model: Model, theta: Array, x: Array) -> Array:
    error = model.linearization_error(theta, x)[0] if type(model) is Network else jnp.zeros(1)
    return jnp.stack([model.distance(theta), jnp.abs(error).mean(), jnp.sqrt((error**2).mean())])


def drift(run: Run) -> Drift:
    x = run.dataset.test.x[:PROBE_ROWS]
    for checkpoint in run.checkpoints:
        if "drift" not in checkpoint.memo:
            checkpoint.memo["drift"] = np.array(_measure(run.model, checkpoint.state.theta, x))
    return Drift(*np.array([checkpoint.memo["drift"] for checkpoint in run.checkpoints], float).T)


_distance = compiled(lambda model, theta: model.distance(theta))


def distance_of(model: Model, theta: Array) -> float:
    """‖θ − θ⁰‖ of any state, checkpoint or not."""
    return float(_distance(model, theta))
