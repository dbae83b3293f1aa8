"""How far each checkpoint is from θ⁰, and from the linearization there."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import compiled_for_one_core
from ntk_game.data.dataset import Dataset
from ntk_game.evaluation.history import at_checkpoints
from ntk_game.models.model import Model, Theta
from ntk_game.runner.cache import cache
from ntk_game.training.run import Run

PROBE_ROWS = 256
"""The error is measured on this many test rows."""


class Drift(NamedTuple):
    """Each array has an entry for each checkpoint."""

    distance: np.ndarray
    mean_error: np.ndarray
    """The mean of |y − y⁰|. Zero for a model that is its own linearization."""
    root_mean_square_error: np.ndarray


def probe_rows(dataset: Dataset) -> np.ndarray:
    """The test rows on which every frame is measured."""
    (x,) = cache.notes([dataset], "probe rows", lambda _: dataset.sample("test", PROBE_ROWS).x)
    return x


@compiled_for_one_core
def _measure(model: Model, theta: Theta, x: Any) -> Array:
    error = model.linearization_error(theta, x)
    return jnp.stack([model.distance(theta), jnp.abs(error).mean(), jnp.sqrt((error**2).mean())])


def drift(run: Run, which: Iterable[int] | None = None) -> Drift:
    """One entry for each checkpoint, or for those numbered in ``which``."""

    def measure(state: Any) -> np.ndarray:
        return np.array(_measure(run.model, state.theta, probe_rows(run.dataset)), float)

    return Drift(*at_checkpoints(run, "drift", measure, which).T)
