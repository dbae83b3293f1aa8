"""The paper's network, neuron by neuron: where each one bends, and how far it has moved."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.charts import style
from ntk_game.charts.chart import Axis, Chart, Layer, Series
from ntk_game.charts.grid_2d import grid_2d
from ntk_game.compiled import compiled_for_one_core
from ntk_game.evaluation.drift import PROBE_ROWS, probe_rows
from ntk_game.evaluation.history import at_checkpoints
from ntk_game.models.relu.network import Network, gates_of, has_gates
from ntk_game.training.run import Run

DRAWN = 128
"""The first neurons, which are a random sample, and start alike at every width."""
SINGLED_OUT = 8
"""Of those, the ones whose creases are drawn in full, and can be pointed at."""
SHADOWED = 4
"""And of those, the ones that show where they began. More shadows would hide the map."""
LEAST_MOVE = 0.001
"""The left end of the axis of distances."""


class Creases(NamedTuple):
    """A neuron is on where a·across + b·up + c > 0, both being shares of the map's sides."""

    now: np.ndarray
    """(DRAWN, 3): a, b and c."""
    start: np.ndarray
    """(SHADOWED, 3)"""
    notes: list[str]
    """What each of those singled out adds to the score."""


class Movement(NamedTuple):
    """How the neurons differ from their start, at one checkpoint."""

    switched_share: float
    """Of all gates, over some test rows."""
    distances: np.ndarray
    switched_shares: np.ndarray
    """These two have an entry for each neuron that is drawn."""


def has_neurons(run: Run) -> bool:
    """Whether the model has gates that training can switch."""
    return has_gates(run.model)


def creases(run: Run, index: int) -> Creases:
    """At one checkpoint, on two-dimensional data."""
    network = gates_of(run.model)
    grid = grid_2d(run.dataset)
    start = np.asarray(network.initial)[:, :DRAWN]
    now = start + np.asarray(run.checkpoints[index].state.theta)[:, :DRAWN]

    strongest = (now[:, :SINGLED_OUT].T @ grid.inputs.T).max(axis=1, initial=0)
    added = strongest * np.asarray(network.output)[:SINGLED_OUT]
    notes = [_what_it_adds(run, number, most) for number, most in enumerate(added.tolist(), 1)]
    return Creases(now.T @ grid.sides, start[:, :SHADOWED].T @ grid.sides, notes)


def _what_it_adds(run: Run, number: int, most: float) -> str:
    story = run.dataset.story
    if not most:
        return f"Neuron {number} is off all over this picture, and adds nothing."
    change, outcome = ("adds", story.positive) if most > 0 else ("takes away", story.negative)
    return (
        f"Neuron {number} votes “{outcome}” on the shaded side: it {change} up to {abs(most):.2g}."
    )


@compiled_for_one_core
def _measure(network: Network, theta: Array, x: Any) -> Array:
    before = x @ network.initial
    shares = ((before > 0) != (before + x @ theta > 0)).mean(axis=0)
    distances = jnp.linalg.norm(theta[:, :DRAWN], axis=0)
    return jnp.concatenate([shares.mean()[None], distances, shares[:DRAWN]])


def movement(run: Run, index: int) -> Movement:
    """At one checkpoint."""
    x = probe_rows(run.dataset)

    def measure(state: Any) -> np.ndarray:
        return np.array(_measure(gates_of(run.model), state.theta, x))

    (found,) = at_checkpoints(run, "neurons", measure, [index])
    distances, shares = found[1:].reshape(2, -1)
    return Movement(float(found[0]), distances, shares)


def neuron_dots(run: Run, index: int) -> list[Layer]:
    """A dot for each neuron. Those of a narrow network, being few, are larger."""
    _, distances, shares = movement(run, index)
    weight = float(np.clip(5 / len(shares) ** 0.35, 0.7, 2.4))
    x = np.maximum(distances, LEAST_MOVE)
    return [
        Series(
            "Neuron", x, shares, "points", style.MEASURED, weight=weight, opacity=0.6, legend=False
        )
    ]


def movement_summary(run: Run) -> str:
    """Of the latest checkpoint."""
    share, distances, _ = movement(run, -1)
    length = run.experiment.scale.at(run.experiment.width)
    return (
        f"Neurons drawn: {len(distances)} of {run.experiment.width:,}. Their median move "
        f"is {np.median(distances):.2g}, from a starting length of about {length:.2g}. On up to "
        f"{PROBE_ROWS} test rows, {share:.1%} of all gates have flipped."
    )


def neurons_chart(run: Run) -> Chart:
    """The frame for `neuron_dots`. Its axes are the same at every width."""
    ticks = (LEAST_MOVE, 0.01, 0.1, 1, 10)
    return Chart(
        "Each neuron's movement",
        Axis("Distance that the neuron moved", log=True, range=(0.7 * LEAST_MOVE, 50), ticks=ticks),
        Axis("Rows for which its gate flipped", range=(-0.03, 1.03), percent=True),
        [],
        movement_summary(run),
    )
