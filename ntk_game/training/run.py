"""A training run so far. It is immutable: the driver returns a new one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import jax
import numpy as np

from ntk_game.data.dataset import Dataset, load_dataset
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.model import Model, size_of
from ntk_game.models.scaled import create_model
from ntk_game.problems.rates import Constraint
from ntk_game.problems.task import Task, build_task
from ntk_game.training.algorithm import Algorithm, Batches, algorithm_class

FEWEST_CHECKPOINTS = 20
CHECKPOINT_BYTES = 64_000_000
CHECKPOINT_OVERHEAD = 10_000
MEASURING_OPERATIONS = 4e11
"""The budget for scoring every training row at every checkpoint."""
MAX_WEIGHTS = 2**23
MAX_STEP_ACTIVATIONS = 2**26
MAX_STEP_OPERATIONS = 6e9
"""Pause waits for the step in progress, and this many take about a tenth of a second."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """The algorithm's state after so many steps."""

    step: int
    state: Any

    @property
    def nbytes(self) -> int:
        """For the cache, which then need not look into each state. It allows for measurements."""
        return _bytes_of(self.state) + CHECKPOINT_OVERHEAD


@dataclass(frozen=True, eq=False)
class Run:
    """A plain value: it holds no cache, and can be sent to another process."""

    experiment: Experiment
    task: Task
    model: Model
    batches: Batches
    spacing: int
    """Checkpoints fall on step 0, on multiples of this, and on the last step."""
    checkpoints: tuple[Checkpoint, ...]
    step: int
    state: Any
    own_constraints: tuple[Constraint, ...] = ()

    @property
    def dataset(self) -> Dataset:
        """The rows that it trains and is tested on."""
        return self.task.dataset

    @property
    def algorithm(self) -> type[Algorithm]:
        """The class. `algorithm_at` gives it with its numbers."""
        return algorithm_class(self.experiment)

    @property
    def finished(self) -> bool:
        """Whether every step has been taken."""
        return self.step == self.experiment.steps

    @property
    def planned_checkpoints(self) -> int:
        """How many it will have in the end, counting step 0."""
        return 1 + ceil(self.experiment.steps / self.spacing)

    @property
    def checkpoint_steps(self) -> np.ndarray:
        """The step of each checkpoint so far."""
        return np.array([checkpoint.step for checkpoint in self.checkpoints])

    @property
    def step_operations(self) -> float:
        """Floating-point operations in one step's two matrix products."""
        return 2 * self.batches.rows_per_step * self.model.row_operations

    def algorithm_at(self, step: int) -> Algorithm:
        """The algorithm with the settings that are in force at this step."""
        return self.algorithm.create(self.experiment.at(step), self.task, self.model, self.batches)

    def checkpoint_at(self, step: int) -> int:
        """The number of the last checkpoint at or before ``step``."""
        return int(np.searchsorted(self.checkpoint_steps, step, side="right")) - 1

    def rewound(self, index: int) -> "Run":
        """The run as it stood at its checkpoint number ``index``."""
        checkpoint = self.checkpoints[index]
        kept = self.checkpoints[: index % len(self.checkpoints) + 1]
        return replace(self, checkpoints=kept, step=checkpoint.step, state=checkpoint.state)

    def changed(self, **values: float) -> "Run":
        """Go on from here with another radius, κ or step size, on the same batches."""
        return replace(self, experiment=self.experiment.changed_at(self.step, **values))

    def __repr__(self) -> str:
        return f"<Run on {self.experiment.data}, step {self.step:,} of {self.experiment.steps:,}>"


def start(
    experiment: Experiment, table: Table | None = None, own_constraints: Sequence[Constraint] = ()
) -> Run:
    """A run at step 0. Everything that can be wrong with an experiment is refused here."""
    return start_on(experiment, load_dataset(experiment, table), own_constraints)


def start_on(
    experiment: Experiment, dataset: Dataset, own_constraints: Sequence[Constraint] = ()
) -> Run:
    """Like `start`, on a data set that is ready. The experiment's table settings are not read."""
    task = build_task(experiment, dataset, own_constraints)
    algorithm = algorithm_class(experiment)
    batches = algorithm.batches(experiment, task)
    _refuse_if_too_wide(experiment, task.dataset.features, batches.rows_per_step)

    inputs = task.rows["train"].inputs
    model = create_model(experiment, inputs)
    state = algorithm.create(experiment, task, model, batches).init()

    period = algorithm.period(experiment)
    count = min(experiment.checkpoints, _affordable_checkpoints(state, len(inputs)))
    return Run(
        experiment=experiment,
        task=task,
        model=model,
        batches=batches,
        spacing=period * ceil(experiment.steps / (count * period)),
        checkpoints=(Checkpoint(0, state),),
        step=0,
        state=state,
        own_constraints=tuple(own_constraints),
    )


def _bytes_of(state: Any) -> int:
    return sum(leaf.nbytes for leaf in jax.tree.leaves(state))


def _affordable_checkpoints(state: Any, rows: int) -> int:
    to_keep = CHECKPOINT_BYTES // _bytes_of(state)
    to_measure = int(MEASURING_OPERATIONS // (2 * rows * size_of(state.theta)))
    return max(FEWEST_CHECKPOINTS, min(to_keep, to_measure))


def _refuse_if_too_wide(experiment: Experiment, features: int, rows: int) -> None:
    quick = int(MAX_STEP_OPERATIONS) // (4 * rows * features)
    widest = min(MAX_WEIGHTS // features, MAX_STEP_ACTIVATIONS // rows, quick)
    if experiment.width > widest:
        raise InputError(
            f"width cannot be {experiment.width:,} with {features:,} features and {rows:,} rows a "
            f"step: one step would need too much memory or time. The most is {widest:,}."
        )
