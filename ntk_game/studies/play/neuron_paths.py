"""The path that each neuron's weights take through training."""

import numpy as np

from ntk_game.charts import style
from ntk_game.charts.chart import Axis, Chart, Layer, Series
from ntk_game.models.relu.network import gates_of
from ntk_game.studies.play import neurons
from ntk_game.studies.play.card import Card, Moment
from ntk_game.training.run import Run

DRAWN = 32
PATH_POINTS = 16


def _weights(run: Run, indices: np.ndarray) -> np.ndarray:
    """(2, neurons, checkpoints): the weights on the first two inputs."""
    first = np.asarray(gates_of(run.model).initial)[:2, :DRAWN]
    moves = [np.asarray(run.checkpoints[index].state.theta)[:2, :DRAWN] for index in indices]
    return first[..., None] + np.stack(moves, axis=-1)


def _path_to(run: Run, index: int) -> np.ndarray:
    """At a few checkpoints, closer together at the start, where the neurons move fastest."""
    last = len(run.checkpoints) - 1
    marks = np.unique(np.round(last * np.linspace(0, 1, PATH_POINTS) ** 2).astype(int))
    return _weights(run, np.append(marks[marks < index], index))


def _layers(run: Run, index: int) -> list[Layer]:
    paths = _path_to(run, index)
    signs = np.sign(np.asarray(gates_of(run.model).output)[:DRAWN])
    story = run.dataset.story
    x, y = paths[..., 0]
    layers: list[Layer] = [
        Series("Start", x, y, "points", style.FAINT, marker="circle-open", weight=0.9)
    ]
    votes: dict[int, tuple[str, str, style.Marker]] = {
        1: (story.positive, style.MEASURED, "triangle-up"),
        -1: (story.negative, style.PINK, "square"),
    }
    for sign, (outcome, color, marker) in votes.items():
        own = paths[:, signs == sign]
        across, up = np.pad(own, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan).reshape(2, -1)
        layers.append(Series("Path", across, up, color=color, weight=0.7, legend=False))
        x, y = own[..., -1]
        layers.append(Series(f"Votes “{outcome}”", x, y, "points", color, marker=marker))
    return layers


def paths_card(run: Run, latest: int) -> Card:
    """``run`` is finished, so that the axes stay still. Only checkpoints to ``latest`` are told."""
    reach = 1.15 * float(np.abs(_path_to(run, len(run.checkpoints) - 1)).max())
    names = run.dataset.axes_2d or ("the first input", "the second input")
    across, up = (Axis(f"Weight on {name}", range=(-reach, reach)) for name in names)
    chart = Chart(
        f"The neurons' paths at {run.experiment.scale}",
        across,
        up,
        [],
        f"Each line leads from a neuron's first weights to its present ones, for up to {DRAWN} "
        f"neurons. {neurons.movement(run, latest).switched_share:.1%} of all gates have flipped.",
    )

    def at(index: int) -> Moment:
        index = latest if index < 0 else index
        share = neurons.movement(run, index).switched_share
        note = "The share of gates that have flipped, and each neuron's path."
        return Moment(note, f"{share:.1%}", _layers(run, index))

    return Card(f"Do neurons turn at {run.experiment.scale}?", chart, at)
