"""Measure the cells of a sweep. A cell is one kind of θ at one width, radius and seed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from ntk_game.models.model import Errors, model_class
from ntk_game.randomness import stream
from ntk_game.runner.runner import Runner
from ntk_game.training.run import Run, start

Direction = Literal["trained", "random", "worst"]
Inputs = Literal["test", "train", "sphere"]


class Place(NamedTuple):
    """Where a cell is in the grid."""

    direction: Direction
    width: int
    radius: float
    seed: int


class Cell(NamedTuple):
    """Means over the rows."""

    features: int
    points: int
    distance: float
    mean_abs_error: float
    mean_squared_error: float
    gradient_error: float
    flipped_share: float
    """Of the gates. NaN for a model that has none."""


@dataclass(frozen=True)
class CellGroup:
    """Cells that share their work, so are cheaper together. The numbers are the same apart."""

    model: str
    direction: Direction
    seed: int
    widths: tuple[int, ...]
    radii: tuple[float, ...]
    points: int
    inputs: Inputs

    @property
    def places(self) -> list[Place]:
        """Width by width, and radius by radius within each."""
        return [
            Place(self.direction, width, radius, self.seed)
            for width, radius in product(self.widths, self.radii)
        ]


def measured_rows(runner: Runner, inputs: Inputs, points: int) -> np.ndarray:
    """The x at which errors are measured. A split's rows are in random order."""
    if inputs != "sphere":
        return runner.dataset.split(inputs).x[:points]
    shape = points, runner.dataset.features
    x = stream(runner.experiment.seed, "sphere").standard_normal(shape, np.float32)
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def start_training(runner: Runner, model: str, width: int, radius: float) -> Run:
    """The experiment's run with one radius throughout. Only its last θ is kept."""
    changes = [change for change in runner.experiment.changes if change.name != "radius"]
    experiment = runner.experiment.replace(
        model=model, width=width, radius=radius, changes=changes, checkpoints=1
    )
    return start(experiment, runner.table, runner.own_constraints)


def measure(group: CellGroup, runner: Runner) -> dict[Place, Cell]:
    """The runner's progress is called often, so that it can stop the work."""
    runner = runner.using(seed=group.seed, model=group.model)
    x = measured_rows(runner, group.inputs, group.points)
    distinct, copies = np.unique(x, axis=0, return_counts=True)
    weights = copies / len(x)

    cells = {}
    for place, errors in zip(group.places, _errors(group, runner, distinct), strict=True):
        switched = errors.switched_share
        cells[place] = Cell(
            features=x.shape[1],
            points=len(x),
            distance=errors.distance,
            mean_abs_error=float(weights @ abs(errors.output)),
            mean_squared_error=float(weights @ errors.output**2),
            gradient_error=float(weights @ np.sqrt(errors.squared_gradient)),
            flipped_share=np.nan if switched is None else float(weights @ switched),
        )
    return cells


def _errors(group: CellGroup, runner: Runner, x: np.ndarray) -> Iterator[Errors]:
    """At each of the group's places."""
    model = model_class(runner.experiment)
    check = partial(runner.progress, 0, "")
    if group.direction == "random":
        yield from model.random_errors(group.widths, group.radii, group.seed, x, check)
    elif group.direction == "worst":
        for width in group.widths:
            yield from model.create(x, width, group.seed).worst_errors(group.radii, x, check)
    else:
        for place in group.places:
            run = runner.finish(start_training(runner, group.model, place.width, place.radius))
            yield run.model.errors_at(run.state.theta, x, check)
