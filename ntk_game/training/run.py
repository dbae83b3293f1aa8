"""A training run so far. It is immutable: the driver returns a new one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import jax

from ntk_game.data.dataset import Dataset, load_dataset
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.build import build_model
from ntk_game.models.model import Model
from ntk_game.problems.rates import Constraint
from ntk_game.problems.task import Task, build_task
from ntk_game.training.algorithm import Algorithm, Draws
from ntk_game.training.dual_ascent.dual_ascent import DualAscent
from ntk_game.training.game.game import Game

ALGORITHMS: dict[str, type[Algorithm]] = {"game": Game, "dual-ascent": DualAscent}

FEWEST_CHECKPOINTS = 20
CHECKPOINT_BYTES = 64_000_000
MEASURING_OPERATIONS = 4e11
"""The budget for scoring every training row at every checkpoint."""
MAX_WEIGHTS = 2**23
MAX_STEP_ACTIVATIONS = 2**26
MAX_STEP_OPERATIONS = 6e9
"""Pause waits for the step in progress, and this many take about a tenth of a second."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    step: int
    state: Any
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)
    """Measurements of this state, made when first asked for."""


@dataclass(frozen=True, eq=False)
class Run:
    experiment: Experiment
    task: Task
    model: Model
    draws: Draws
    spacing: int
    """Checkpoints fall on step 0, on multiples of this, and on the last step."""
    checkpoints: tuple[Checkpoint, ...]
    step: int
    state: Any
    own_constraints: tuple[Constraint, ...] = ()
    _algorithms: dict[Experiment, Algorithm] = field(default_factory=dict, repr=False)

    @property
    def dataset(self) -> Dataset:
        return self.task.dataset

    @property
    def method(self) -> type[Algorithm]:
        return ALGORITHMS[self.experiment.algorithm]

    @property
    def finished(self) -> bool:
        return self.step == self.experiment.steps

    @property
    def planned_checkpoints(self) -> int:
        return 1 + -(-self.experiment.steps // self.spacing)

    @property
    def nbytes(self) -> int:
        state = sum(leaf.nbytes for leaf in jax.tree.leaves(self.state))
        rows = sum(leaf.nbytes for leaf in self.task.rows("train"))
        return (state + 8000) * len(self.checkpoints) + 3 * rows

    @property
    def step_operations(self) -> float:
        """Floating-point operations in one step's two matrix products."""
        return 2 * self.method.rows_per_step(self.experiment, self.task) * self.row_operations

    @property
    def row_operations(self) -> float:
        """Those in scoring a row: against each weight or, at infinite width, each training row."""
        infinite = self.experiment.model == "infinite"
        return 2.0 * (self.task.rows("train").inputs if infinite else self.state.theta).size

    def algorithm_at(self, step: int) -> Algorithm:
        settings = self.experiment.at(step)
        if settings not in self._algorithms:
            self._algorithms[settings] = self.method.create(settings, self.task, self.model)
        return self._algorithms[settings]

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
    task = build_task(experiment, load_dataset(experiment, table), own_constraints)
    method = ALGORITHMS[experiment.algorithm]
    _refuse_if_too_wide(experiment, task.dataset.features, method.rows_per_step(experiment, task))
    inputs = task.rows("train").inputs
    model = build_model(experiment, inputs)
    state = method.create(experiment, task, model).init()

    affordable = min(
        CHECKPOINT_BYTES // sum(leaf.nbytes for leaf in jax.tree.leaves(state)),
        MEASURING_OPERATIONS // (2 * len(inputs) * state.theta.size),
    )
    count = int(min(experiment.checkpoints, max(FEWEST_CHECKPOINTS, affordable)))
    period = method.period(experiment)
    spacing = period * -(-experiment.steps // (count * period))
    draws, first = method.draws(experiment, task), (Checkpoint(0, state),)
    return Run(experiment, task, model, draws, spacing, first, 0, state, tuple(own_constraints))


def _refuse_if_too_wide(experiment: Experiment, features: int, rows: int) -> None:
    quick = int(MAX_STEP_OPERATIONS) // (4 * rows * features)
    widest = min(MAX_WEIGHTS // features, MAX_STEP_ACTIVATIONS // rows, quick)
    if experiment.width > widest:
        raise InputError(
            f"width cannot be {experiment.width:,} with {features:,} features and {rows:,} rows a "
            f"step: one step would need too much memory or time. The most is {widest:,}."
        )
