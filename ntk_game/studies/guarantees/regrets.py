"""The three regrets (11a–c) of a run's checkpoints, on all training rows.

Proposition 4 holds for any sequence of iterates, so it holds for the checkpoints. Theorem 11 is
about every step; the checkpoints are every step only in a run of at most 200.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ntk_game.compiled import as_leaf
from ntk_game.errors import InputError
from ntk_game.evaluation.history import Performance, history, multipliers
from ntk_game.problems.problem import Multipliers, Problem
from ntk_game.runner.runner import Runner
from ntk_game.scale import PAPERS_SCALE
from ntk_game.settings import as_text
from ntk_game.studies.guarantees.comparators import final, outer_lagrangian, respond
from ntk_game.training.game.game import Game
from ntk_game.training.run import Run

ASSUMED = {
    "algorithm": "game",
    "referee": "ascent",
    "optimizer": "sgd",
    "schedule": "constant",
    "objective": "loss",
    "surrogates": "corrected",
    "eliminate_xi": False,
    "changes": (),
    **PAPERS_SCALE._asdict(),
}
"""The settings for which the theory is stated."""


def refuse_outside_theory(runner: Runner) -> None:
    """Raise unless the run is Algorithm 1 as stated, with a constraint."""
    for name, value in ASSUMED.items():
        if getattr(runner.experiment, name) != value:
            raise InputError(
                f"The guarantees are about Algorithm 1 as stated, so {name} must be "
                f"{as_text(value) or 'empty'}."
            )
    run = runner.begin()
    if not run.model.in_paper:
        raise InputError("The guarantees are about the paper's network. Set model to network.")
    if not run.task.inequalities:
        raise InputError("The guarantees need a constraint. Choose one, such as recall.")


def game_of(run: Run) -> Game:
    """The players of a run that is within the theory, with the step sizes that they use."""
    return Game.create(run.experiment, run.task, run.model, run.batches)


def least_outer_lagrangian(problem: Problem, prices: Multipliers) -> float:
    """min over Ξ of L₁(·, λ), as the least value on Ξ of the tangent plane at the minimiser.

    For linear g any point's tangent plane is L₁ itself. For curved g it certifies a lower bound.
    """
    low = np.asarray(problem.low, float)
    high = np.asarray(problem.high, float)

    def at(xi: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = outer_lagrangian(problem, as_leaf(xi), Multipliers(*map(as_leaf, prices)))
        return float(value), np.asarray(slope, float)

    point = (low + high) / 2
    if not problem.is_linear:
        from scipy.optimize import minimize  # slow to import

        box = np.transpose([low, high])
        point = minimize(at, point, jac=True, bounds=box, method="L-BFGS-B", tol=1e-12).x
    value, slope = at(point)
    return value + np.minimum(slope * (low - point), slope * (high - point)).sum()


class Terms(NamedTuple):
    """Equation (20). They add up to the network's regret."""

    iterates: float
    """(I) the network's losses minus its linearization's, along the run."""
    convex: float
    """(II) the linearization's regret."""
    comparator: float
    """(III) the linearization's loss minus the network's, at the comparator."""


@dataclass(frozen=True, eq=False)
class Iterates:
    """The three players' moves at each checkpoint after θ⁰. Nothing is left out as burn-in."""

    run: Run
    performance: Performance
    xi: np.ndarray
    prices: Multipliers

    @classmethod
    def of(cls, run: Run) -> "Iterates":
        """From a finished run of the game."""
        performance = history(run, "train", range(1, len(run.checkpoints)))
        xi = np.array([checkpoint.state.xi for checkpoint in run.checkpoints[1:]], float)
        return cls(run, performance, xi, Multipliers(*(each[1:] for each in multipliers(run))))

    @cached_property
    def referee_gradients(self) -> np.ndarray:
        """(T, J + K): g(ξ), then r − ξ."""
        return np.hstack([self.run.task.outer(self.xi), self.performance.rates - self.xi])

    @property
    def shortfall(self) -> float:
        """V: the sum of the mean violations that are positive."""
        return float(self.referee_gradients.mean(axis=0).clip(min=0).sum())

    @property
    def referee_regret(self) -> float:
        """(11c), exact: the best fixed λ is κ on every violated coordinate and 0 elsewhere."""
        earned = (self.prices.joined() * self.referee_gradients).sum(axis=1).mean()
        return self.run.experiment.kappa * self.shortfall - float(earned)

    @property
    def bookkeeper_regret(self) -> float:
        """(11a). L₁ is linear in λ, so the best fixed ξ answers the mean λ."""
        task = self.run.task
        paid = (self.prices.joined() * np.hstack([task.outer(self.xi), -self.xi])).sum(axis=1)
        mean_prices = Multipliers(*(each.mean(axis=0) for each in self.prices))
        return float(paid.mean()) - least_outer_lagrangian(task.problem, mean_prices)

    def paid(self, performance: Performance) -> float:
        """The mean over t of L̃₂ at λᵗ, for one network or for one at each t."""
        return float(
            np.mean(performance.loss + (self.prices.rates * performance.surrogates).sum(axis=1))
        )

    def network_regret(self, *rivals: Performance) -> float:
        """(11b) against the best of these networks: a lower estimate, as a better may exist."""
        return self.paid(self.performance) - min(map(self.paid, rivals))

    def rival(self, runner: Runner) -> Run:
        """A run that ends on the best fixed θ that was found, in hindsight."""
        prices = self.prices.rates.mean(axis=0)
        lagrangians = self.performance.loss + self.performance.surrogates @ prices
        visited = self.run.rewound(1 + int(np.argmin(lagrangians)))
        improved = respond(runner, visited, prices)
        return min(improved, visited, key=lambda run: self.paid(final(run)))

    def terms(self, rival: Run) -> Terms:
        """The network's regret against ``rival``, split as in equation (20)."""
        along = self.paid(Iterates.of(_linearized(self.run)).performance)
        fixed = self.paid(final(_linearized(rival)))
        return Terms(
            self.paid(self.performance) - along, along - fixed, fixed - self.paid(final(rival))
        )


def _linearized(run: Run) -> Run:
    """The same weights, read through the gates of θ⁰."""
    return replace(run, model=run.model.linearized())
