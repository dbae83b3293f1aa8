"""The decision boundary of one checkpoint on two-dimensional data, with its linearized twin."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.charts import style
from ntk_game.charts.chart import Chart, Field, Layer, Series
from ntk_game.charts.grid_2d import GRID, grid_2d
from ntk_game.compiled import ONE_CORE, TALL_PRODUCTS, program
from ntk_game.models.model import Model, Theta
from ntk_game.training.run import Run


def _scores_and_twin(model: Model, theta: Theta, x: Array) -> Array:
    twins = [model] if model.is_linear else [model, model.linearized()]
    return jnp.stack([twin.scores(theta, x) for twin in twins])


def scores_and_twin(run: Run, index: int, x: np.ndarray) -> np.ndarray:
    """y at one checkpoint, and under it y⁰ unless the model is its own linearization."""
    arguments = run.model, run.checkpoints[index].state.theta, x
    options = ONE_CORE | TALL_PRODUCTS if len(x) == GRID**2 else ONE_CORE
    return np.asarray(program(_scores_and_twin, arguments, options)(*arguments))


def boundary_layers(run: Run, index: int) -> list[Layer]:
    """The part of the map that changes from one checkpoint to the next."""
    grid = grid_2d(run.dataset)
    scores, *twin = scores_and_twin(run, index, grid.inputs)
    # The tint saturates just past the boundary, so it shows the decision and not the confidence.
    tint = np.clip(4 * scores / (np.abs(scores).mean() or 1), -1, 1).reshape(GRID, GRID)
    layers: list[Layer] = [
        Field("Decision", grid.x, grid.y, tint, "region", (-1, 1), smooth=True, colorbar=False),
        Series("Network y = 0", *grid.zero_line(scores), weight=1.4),
    ]
    if twin:
        x, y = grid.zero_line(twin[0])
        layers.append(Series("Linearized twin y⁰ = 0", x, y, color=style.LINEARIZED, dash="dash"))
    return layers


def tint_summary(run: Run) -> str:
    """How to read the map, apart from the twin's line."""
    return (
        f"In the tinted region the current model predicts “{run.dataset.story.positive}”. Filled "
        "marks are people for whom that is true."
    )


def boundary_chart(run: Run, index: int | None = -1) -> Chart:
    """With no index, only the people."""
    grid = grid_2d(run.dataset)
    layers: list[Layer] = list(grid.people)
    if index is not None:
        layers += boundary_layers(run, index)
    title = f"Tinted: predicted “{run.dataset.story.positive}”"
    summary = f"{tint_summary(run)} The dashed line is where the linearization would decide."
    return Chart(title, grid.x_axis, grid.y_axis, layers, summary)
