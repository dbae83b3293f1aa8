"""Algorithm 1: the network θ, the bookkeeper ξ and the referee λ all move at once."""

from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import pytree, static
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.model import Model, project
from ntk_game.problems.problem import Measurement, Problem
from ntk_game.problems.task import Task
from ntk_game.training.game.sampling import batches
from ntk_game.training.game.step_sizes import step_sizes


class State(NamedTuple):
    theta: Array
    xi: Array
    """(K,) the level that each rate is promised to stay under."""
    lam: Array
    """(J + K,) the prices of g(ξ) ≤ 0, then of r(θ) ≤ ξ."""


class Info(NamedTuple):
    """One step: what the players saw, and their gradients before any projection."""

    xi: Array
    lam: Array
    batch: Measurement
    theta_gradient_norm: Array
    xi_gradient: Array
    lam_gradient: Array


@pytree
class Game:
    model: Model
    problem: Problem
    inputs: Array
    labels: Array
    radius: Array
    kappa: Array
    eta_theta: Array
    eta_xi: Array
    """(K,)"""
    eta_lambda: Array
    """(J + K,)"""
    eliminate_xi: bool = static()

    def step(self, state: State, rows: Array) -> tuple[State, Info]:
        """Every player uses the old state:

        θ ← Π_Θ(θ − η·∇ L̃₂)    on surrogate rates
        ξ ← Π_Ξ(ξ − η·∇ L₁)
        λ ← Π_Λ(λ + η·(g(ξ), r − ξ))    on exact rates
        """
        theta, xi, lam = state
        problem, count = self.problem, self.problem.inequality_count
        scores, pull_back = self.model.forward(theta, self.inputs, rows.ravel())

        def lagrangian(scores: Array) -> tuple[Array, Measurement]:
            batch = problem.measure_batch(scores.reshape(rows.shape), self.labels[rows[0]])
            return problem.surrogate_lagrangian(batch, lam[count:]), batch

        slopes, batch = jax.grad(lagrangian, has_aux=True)(scores)
        theta_gradient = pull_back(slopes)
        if self.eliminate_xi:
            xi = batch.rates
        xi_gradient = jax.grad(problem.outer_lagrangian)(xi, lam)
        lam_gradient = jnp.concatenate([problem.outer(xi), batch.rates - xi])

        new_theta = project(self.model, theta - self.eta_theta * theta_gradient, self.radius)
        new_xi = jnp.clip(xi - self.eta_xi * xi_gradient, problem.low, problem.high)
        new_lam = jnp.clip(lam + self.eta_lambda * lam_gradient, 0, self.kappa)
        if self.eliminate_xi:
            new_lam = new_lam.at[count:].set(new_lam[:count] @ problem.matrix)

        info = Info(xi, lam, batch, self.model.distance(theta_gradient), xi_gradient, lam_gradient)
        return State(new_theta, new_xi, new_lam), info

    def init(self) -> State:
        centre = (np.asarray(self.problem.low) + np.asarray(self.problem.high)) / 2
        prices = np.zeros(self.problem.inequality_count + len(centre), np.float32)
        return State(*jax.device_put((self.model.origin(), centre, prices)))

    @classmethod
    def create(cls, experiment: Experiment, task: Task, model: Model) -> Self:
        problem, rows = task.problem, task.rows("train")
        if experiment.eliminate_xi and not problem.is_linear:
            raise InputError(
                "eliminate_xi works only when every constraint is linear in its rates and the "
                "objective is the loss. Turn it off, or choose a linear constraint."
            )
        steps = step_sizes(experiment, problem)
        # A KL of 0.02 is as large as a rate of 1, so steps are taken in each rate's own unit.
        units = np.array([r.box[1] if r in task.flips else 1.0 for r in task.rates])
        outer_units = [max(units[task.rates.index(r)] for r in i.rates) for i in task.inequalities]
        numbers = (
            experiment.radius,
            experiment.kappa,
            steps.theta,
            steps.xi * units,
            steps.lam / np.concatenate([outer_units, units]),
        )
        radius, kappa, eta_theta, eta_xi, eta_lambda = jax.device_put(
            [np.asarray(number, np.float32) for number in numbers]
        )
        return cls(
            model, problem, rows.inputs, rows.labels,
            radius, kappa, eta_theta, eta_xi, eta_lambda, experiment.eliminate_xi,
        )  # fmt: skip

    draws = staticmethod(batches)

    @staticmethod
    def period(experiment: Experiment) -> int:
        return 1

    @staticmethod
    def rows_per_step(experiment: Experiment, task: Task) -> int:
        return experiment.batch_size * (len(task.slices) + len(task.flips))

    @staticmethod
    def merit(cost: np.ndarray, outer: np.ndarray, lam: np.ndarray) -> np.ndarray:
        return -cost
