"""Measure the cells of a sweep. A cell is one kind of θ at one width, radius and seed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from ntk_game.models.relu.network import Network
from ntk_game.models.relu.switched_gates import Step, errors_along
from ntk_game.models.relu.worst_case import worst_cases
from ntk_game.randomness import stream
from ntk_game.runner.runner import SLICE_SECONDS, Runner
from ntk_game.training.driver import advance
from ntk_game.training.run import Run, start

Direction = Literal["trained", "random", "worst"]
Inputs = Literal["test", "train", "sphere"]

SORTED_AT_A_TIME = 2**27
"""Neurons × rows of the worst case between two chances to stop."""


class Place(NamedTuple):
    direction: Direction
    width: int
    radius: float
    seed: int


class Cell(NamedTuple):
    """Means over the rows. A row has length 1, so its ‖∇y − ∇y⁰‖² is its share of flips."""

    features: int
    points: int
    distance: float
    mean_abs_error: float
    mean_squared_error: float
    gradient_error: float
    flipped_share: float


@dataclass(frozen=True)
class Job:
    """Cells that share their work, so are cheaper together. The numbers are the same apart."""

    direction: Direction
    seed: int
    widths: tuple[int, ...]
    radii: tuple[float, ...]
    points: int
    inputs: Inputs

    @property
    def places(self) -> list[Place]:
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


def random_direction(features: int, width: int, seed: int) -> np.ndarray:
    """(m, d), not yet scaled. Like the network's, a wider one starts with every narrower one."""
    return stream(seed, "direction").standard_normal((width, features), np.float32)


def start_training(runner: Runner, width: int, radius: float) -> Run:
    """The experiment's run for the network itself, with one radius throughout."""
    changes = [change for change in runner.experiment.changes if change.name != "radius"]
    settings = runner.experiment.replace(
        width=width, radius=radius, model="network", changes=changes
    )
    # Only the last θ is wanted, so no checkpoints are kept on the way.
    return replace(start(settings, runner.table, runner.own_constraints), spacing=settings.steps)


def measure(job: Job, runner: Runner) -> dict[Place, Cell]:
    """The bench's progress is called often, only so that it can stop the job."""
    runner = runner.using(seed=job.seed)
    x = measured_rows(runner, job.inputs, job.points)
    distinct, copies = np.unique(x, axis=0, return_counts=True)
    weights = copies / len(x)
    cells = {}
    measured = _KINDS[job.direction](job, runner, distinct)
    for place, (distance, error, flips) in zip(job.places, measured, strict=True):
        share = flips / place.width
        means = (float(weights @ each) for each in (abs(error), error**2, np.sqrt(share), share))
        cells[place] = Cell(x.shape[1], len(x), distance, *means)
    return cells


Measured = Iterator[tuple[float, np.ndarray, np.ndarray]]
"""For each place: ‖θ − θ⁰‖, then y − y⁰ and the number of flipped gates at each row."""


def _trained(job: Job, runner: Runner, x: np.ndarray) -> Measured:
    for place in job.places:
        run = start_training(runner, place.width, place.radius)
        while not run.finished:
            runner.progress(0, "")
            run = advance(run, seconds=SLICE_SECONDS)
        assert isinstance(run.model, Network)
        moved = np.ascontiguousarray(np.asarray(run.state.theta).T)
        (error,), (flips,) = errors_along(run.model, moved, [Step(place.width, 1.0)], x)
        yield _length(moved), error, flips


def _random(job: Job, runner: Runner, x: np.ndarray) -> Measured:
    shape = x.shape[1], max(job.widths), job.seed
    network, direction = Network.create(*shape), random_direction(*shape)
    lengths = {width: _length(direction[:width]) for width in job.widths}
    steps = [Step(place.width, place.radius / lengths[place.width]) for place in job.places]
    errors, flips = errors_along(network, direction, steps, x, lambda: runner.progress(0, ""))
    yield from zip((place.radius for place in job.places), errors, flips, strict=True)


def _worst(job: Job, runner: Runner, x: np.ndarray) -> Measured:
    for width in job.widths:
        network, pieces = Network.create(x.shape[1], width, job.seed), []
        for rows in np.array_split(x, 1 + len(x) * width // SORTED_AT_A_TIME):
            runner.progress(0, "")
            pieces.append(worst_cases(network, rows, job.radii))
        for radius, (error, flips) in zip(job.radii, np.concatenate(pieces, axis=-1), strict=True):
            yield radius, error, flips


def _length(weights: np.ndarray) -> float:
    return float(np.sqrt(np.einsum("ij,ij->", weights, weights, dtype=float)))


_KINDS = {"trained": _trained, "random": _random, "worst": _worst}
