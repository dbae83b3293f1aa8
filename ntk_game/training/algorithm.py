"""What the driver needs from an algorithm."""

from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np

from ntk_game.experiment import Experiment
from ntk_game.models.model import Model
from ntk_game.problems.task import Task

Draws = Callable[[int, int], np.ndarray]
"""(first step, count) → those steps' randomness, one entry a step, however the run is cut up."""


class Algorithm(Protocol):
    """A pytree whose leaves include every number that a slider can move.

    Its state is a named tuple of arrays with at least ``theta`` and ``lam``. ``lam`` starts with
    the J multipliers of the inequalities.
    """

    @classmethod
    def create(cls, experiment: Experiment, task: Task, model: Model) -> Self:
        """Raises `InputError` if it cannot run this experiment."""

    @staticmethod
    def draws(experiment: Experiment, task: Task) -> Draws: ...

    @staticmethod
    def period(experiment: Experiment) -> int:
        """Checkpoints fall on multiples of this many steps."""

    @staticmethod
    def rows_per_step(experiment: Experiment, task: Task) -> int:
        """The gradient evaluations in one step."""

    @staticmethod
    def merit(cost: np.ndarray, outer: np.ndarray, lam: np.ndarray) -> np.ndarray:
        """For each checkpoint, the number that the "best" classifier maximises."""

    def init(self) -> Any: ...

    def step(self, state: Any, draw: Any) -> tuple[Any, Any]:
        """The next state, and what a person may want to see of the move."""
