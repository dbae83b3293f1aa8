"""What the driver, and everything that reads a run, needs from an algorithm."""

from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from ntk_game.experiment import Experiment
from ntk_game.models.model import Model
from ntk_game.parts import ALGORITHMS
from ntk_game.problems.task import Task


class Batches(Protocol):
    """The rows that each step reads. They depend on the seed and the step's number alone."""

    @property
    def rows_per_step(self) -> int:
        """The gradient evaluations in one step."""

    def draw(self, first: int, count: int) -> np.ndarray:
        """What ``step`` is given at each of ``count`` steps, however the run is cut up."""


class Move(NamedTuple):
    """One player's part in a step, for people to read."""

    player: str
    words: str
    rule: str
    """In LaTeX."""
    lines: list[tuple[str, str]]
    """What is updated, and its arithmetic."""


class Algorithm:
    """Make each subclass a `pytree` whose leaves include every number that a slider can move.

    Its state is a named tuple of arrays, with at least ``theta`` and ``multipliers``.
    """

    own_settings: ClassVar[tuple[str, ...]] = ()
    """The settings of its steps, in the order of their controls."""
    has_cap: ClassVar[bool] = True
    """Whether κ caps the prices. If not, κ = 0 still turns them off."""
    takes_curves: ClassVar[bool] = False
    """Whether it can handle a g that is not linear in its rates."""
    has_rounds: ClassVar[bool] = False
    """Whether it solves for θ between moves of λ. Its state then has the solve's ``residual``."""
    has_moves: ClassVar[bool] = False
    """Whether it gives `moves`."""

    @staticmethod
    def batches(experiment: Experiment, task: Task) -> Batches:
        """Made once for a run."""
        raise NotImplementedError

    @classmethod
    def create(cls, experiment: Experiment, task: Task, model: Model, batches: Any) -> Self:
        """Raises `InputError` if it cannot run this experiment."""
        raise NotImplementedError

    def init(self) -> Any:
        """The state at step 0."""
        raise NotImplementedError

    def step(self, state: Any, draw: Any) -> tuple[Any, Any]:
        """The next state, and what a person may want to see of the move."""
        raise NotImplementedError

    def moves(self, task: Task, before: Any, info: Any, after: Any) -> list[Move]:
        """One step written out, from the states around it and what `step` showed of it."""
        raise NotImplementedError

    @staticmethod
    def period(experiment: Experiment) -> int:
        """Checkpoints fall on multiples of this many steps."""
        return 1

    @staticmethod
    def steps_without_prices(experiment: Experiment) -> int:
        """How many steps give as good a last model as all of them do, when κ is 0."""
        return experiment.steps

    @staticmethod
    def merit(cost: np.ndarray, outer: np.ndarray, prices: np.ndarray) -> np.ndarray:
        """For each checkpoint, the number that the "best" classifier maximises."""
        return -cost

    @staticmethod
    def compiler_options(rows_per_step: int) -> dict[str, str] | None:
        """The XLA options under which its steps are fastest."""
        return None


def algorithm_class(experiment: Experiment) -> type[Algorithm]:
    """The algorithm that an experiment asks for."""
    return ALGORITHMS[experiment.algorithm].load()
