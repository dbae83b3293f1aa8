"""Measure the cells of a sweep. A cell is one kind of θ at one width, radius and seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from ntk_game.evaluation.mixtures import CLASSIFIERS, uniform
from ntk_game.models.model import Errors, Model
from ntk_game.parts import MODELS
from ntk_game.randomness import stream
from ntk_game.runner.runner import Runner
from ntk_game.scale import PAPERS_SCALE, Scale
from ntk_game.training.run import Run, start

Direction = Literal["trained", "random", "one-sided", "searched", "worst"]
Inputs = Literal["test", "train", "sphere"]

FITTING_ROWS = 6000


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
    constraint_met: float = np.nan
    """1 if the run's uniform mixture meets it on the training rows, and 0 if not."""
    test_accuracy: float = np.nan
    """Of the last model."""


VERDICT = tuple(Cell._field_defaults)
"""What a cell has only if its method `judges`."""


@dataclass(frozen=True)
class Method:
    """What all the cells of a grid share."""

    model: str
    points: int
    inputs: Inputs
    dimension: int | None = None
    """The sphere's, if it is not the data's."""
    scale: Scale = PAPERS_SCALE
    judges: bool = False
    """Whether a trained cell also says how good its classifier is, which takes longer."""

    @property
    def model_class(self) -> type[Model]:
        """The kind of model whose errors are measured."""
        return MODELS[self.model].load()

    @property
    def in_paper(self) -> bool:
        """Whether Proposition 8 and the laws are about this model, at this scale."""
        return self.model_class.in_paper and self.scale.is_papers

    def measured_rows(self, runner: Runner) -> np.ndarray:
        """The x at which errors are measured."""
        if self.inputs == "sphere":
            return self._on_sphere(runner, self.points, "sphere")
        return runner.dataset.sample(self.inputs, self.points).x

    def fitting_rows(self, runner: Runner) -> np.ndarray:
        """The x on which a θ is searched for. None of them is a measured row."""
        if self.inputs == "sphere":
            return self._on_sphere(runner, FITTING_ROWS, "sphere to search on")
        return runner.dataset.sample("train" if self.inputs == "test" else "test", FITTING_ROWS).x

    def _on_sphere(self, runner: Runner, count: int, purpose: str) -> np.ndarray:
        shape = count, self.dimension or runner.dataset.features
        x = stream(runner.experiment.seed, purpose).standard_normal(shape, np.float32)
        return x / np.linalg.norm(x, axis=1, keepdims=True)

    def start_training(self, runner: Runner, width: int, radius: float) -> Run:
        """The experiment's run with one radius throughout. Unless judged, it keeps only its end."""
        experiment = runner.experiment
        experiment = experiment.replace(
            model=self.model,
            width=width,
            radius=radius,
            changes=[change for change in experiment.changes if change.name != "radius"],
            checkpoints=experiment.checkpoints if self.judges else 1,
            **self.scale._asdict(),
        )
        return start(experiment, runner.table, runner.own_constraints)


@dataclass(frozen=True)
class CellGroup:
    """Cells that share their work, so are cheaper together. The numbers are the same apart."""

    method: Method
    direction: Direction
    seed: int
    widths: tuple[int, ...]
    radii: tuple[float, ...]

    @property
    def places(self) -> list[Place]:
        """Width by width, and radius by radius within each."""
        return [
            Place(self.direction, width, radius, self.seed)
            for width, radius in product(self.widths, self.radii)
        ]


def measure(group: CellGroup, runner: Runner) -> dict[Place, Cell]:
    """The runner's progress is called often, so that it can stop the work."""
    method = group.method
    runner = runner.using(seed=group.seed)
    x, copies = np.unique(method.measured_rows(runner), axis=0, return_counts=True)
    if group.direction == "trained":
        cells = [_trained(method, place, runner, x, copies) for place in group.places]
    else:
        cells = [_means(errors, x, copies) for errors in _untrained(group, runner, x)]
    return dict(zip(group.places, cells, strict=True))


def _means(errors: Errors, x: np.ndarray, copies: np.ndarray) -> Cell:
    weights = copies / copies.sum()
    switched = errors.switched_share
    return Cell(
        features=x.shape[1],
        points=int(copies.sum()),
        distance=errors.distance,
        mean_abs_error=float(weights @ abs(errors.output)),
        mean_squared_error=float(weights @ errors.output**2),
        gradient_error=float(weights @ np.sqrt(errors.squared_gradient)),
        flipped_share=np.nan if switched is None else float(weights @ switched),
    )


def _trained(
    method: Method, place: Place, runner: Runner, x: np.ndarray, copies: np.ndarray
) -> Cell:
    run = runner.finish(method.start_training(runner, place.width, place.radius))
    errors = run.model.errors_at(run.state.theta, x, partial(runner.progress, 0, ""))
    cell = _means(errors, x, copies)
    if not method.judges:
        return cell
    return cell._replace(
        constraint_met=float(not uniform(run).missed()),
        test_accuracy=float(CLASSIFIERS["last"](run).performance("test").accuracy),
    )


def _untrained(group: CellGroup, runner: Runner, x: np.ndarray) -> Iterator[Errors]:
    """At each of the group's places. At the scale α, a move of D does what one of D/α does at 1."""
    scale = group.method.scale
    alike = [(width,) for width in group.widths] if scale.is_mean_field else [group.widths]
    for widths in alike:
        alpha = scale.at(widths[0])
        radii = [radius / alpha for radius in group.radii]
        for errors in _unscaled(group, widths, radii, runner, x):
            yield errors.scaled(alpha)


def _unscaled(
    group: CellGroup, widths: Sequence[int], radii: Sequence[float], runner: Runner, x: np.ndarray
) -> Iterator[Errors]:
    kind = group.method.model_class
    check = partial(runner.progress, 0, "")
    if group.direction == "random":
        yield from kind.random_errors(widths, radii, group.seed, x, check)
        return
    for width in widths:
        model = kind.create(x, width, group.seed)
        if group.direction == "one-sided":
            yield from model.one_sided_errors(radii, group.seed, x, check)
        elif group.direction == "searched":
            fitting_rows = group.method.fitting_rows(runner)
            yield from (model.searched_errors(each, fitting_rows, x, check) for each in radii)
        else:
            yield from model.worst_errors(radii, x, check)
