"""The poster's dual constrained learning: minimise the Lagrangian, then move the multipliers."""

from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import pytree
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.model import Model, project
from ntk_game.models.relu.network import Network
from ntk_game.problems.problem import Problem
from ntk_game.problems.rates import Inequality, Linear, Rate
from ntk_game.problems.task import Task
from ntk_game.randomness import stream
from ntk_game.training.algorithm import Draws
from ntk_game.training.dual_ascent.full_batch import FullBatch, full_batch

STRIDE = 3.0
"""The default η(θ): about how far θ moves in a round's first step, whatever the width."""
RATE_STEP = 1.2
"""The default η(λ) for one rate on all rows."""
FLIP_STEP = 0.03
"""The default η(λ) for a KL under c is this over c: the smaller c, the higher the price must go."""
SMALLEST_CEILING = 1e-4


class State(NamedTuple):
    """At the end of a round, the solved θ(t) with the λ(t) that it was solved at."""

    theta: Array
    lam: Array
    """(J,)"""
    violations: Array
    """(J,) each gⱼ on all training rows. The next round moves λ by these."""
    residual: Array
    """‖θ − Π_Θ(θ − ∇L)‖, the norm of the projected gradient: 0 if the inner solve converged."""
    moments: Any
    """Adam's running means."""


class Info(NamedTuple):
    lam: Array
    violations: Array
    residual: Array


def _adam() -> Any:
    import optax  # takes a fifth of a second, which runs of the game can skip

    return optax.scale_by_adam(b1=0.8, b2=0.99)


@pytree
class DualAscent:
    model: Network
    problem: Problem
    batch: FullBatch
    radius: Array
    constrained: Array
    """1, or 0 when κ = 0. There is no other cap on λ."""
    learning_rate: Array
    eta_lambda: Array
    """(J,)"""
    round_length: Array
    rounds: Array
    fresh: Array
    key: Array

    def step(self, state: State, number: Array) -> tuple[State, Info]:
        """One step of the inner solve. Round t takes ``round_length`` of them:

        λ(t) = [λ(t − 1) + η·g(r(θ(t − 1)))]₊    on exact rates, before the first
        θ(t) ≈ argmin over Θ of L(θ, λ(t))    on surrogate rates, by Adam

        The learning rate falls along a cosine and is 0 at the round's last step, which therefore
        measures the solved θ(t). Steps after the last whole round change nothing.
        """
        turn = jnp.minimum(number // self.round_length, self.rounds - 1)
        position = number - turn * self.round_length
        theta, lam, _, _, moments = jax.lax.cond(
            (position == 0) & (turn > 0), self._open_round, lambda same, _: same, state, turn
        )
        gradient, rates = self.batch.gradient(
            self.model, self.problem, theta, lam @ self.problem.matrix
        )
        # Adam rescales each weight, so given the raw gradient it would stall at the wrong point of
        # the ball's surface. The projected gradient vanishes only at the right one.
        projected = theta - project(self.model, theta - gradient, self.radius)
        direction, moments = _adam().update(projected, moments)
        last = self.round_length - 1
        rate = self.learning_rate * (1 + jnp.cos(jnp.pi * position / jnp.maximum(last, 1))) / 2
        moved = project(self.model, theta - rate * direction, self.radius)
        info = Info(lam, self.problem.outer(rates), self.model.distance(projected))
        return State(jnp.where(position < last, moved, theta), *info, moments), info

    def _open_round(self, state: State, turn: Array) -> State:
        lam = self.constrained * jnp.maximum(state.lam + self.eta_lambda * state.violations, 0)
        first = self.model.initial
        drawn = jax.random.normal(jax.random.fold_in(self.key, turn), first.shape)
        start = jnp.where(self.fresh, drawn / len(first) ** 0.5 - first, state.theta)
        theta = project(self.model, start, self.radius)
        return state._replace(theta=theta, lam=lam, moments=_adam().init(theta))

    def init(self) -> State:
        """Nothing is solved or measured yet, so the violations and the residual are 0."""
        theta, zeros = self.model.origin(), np.zeros(self.problem.inequality_count, np.float32)
        shapes = jax.eval_shape(_adam().init, theta)
        moments = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), shapes)
        return jax.device_put(State(theta, zeros, zeros, np.float32(0), moments))  # type: ignore[arg-type]

    @classmethod
    def create(cls, experiment: Experiment, task: Task, model: Model) -> Self:
        if not task.problem.is_linear:
            raise InputError(
                "Dual ascent needs the loss as its objective and constraints that are linear in "
                "their rates: it has no bookkeeper ξ for a curved one, such as a G-mean. Set "
                "algorithm to game, or choose a constraint such as equal-opportunity or recall."
            )
        assert isinstance(model, Network), "build_model refuses the infinite model"
        stride = experiment.eta_theta
        stride = min(STRIDE, experiment.radius / 2) if stride is None else stride
        numbers = (
            experiment.radius,
            experiment.kappa > 0,
            stride / model.initial.size**0.5,
            dual_steps(experiment, task),
        )
        length = cls.period(experiment)
        leaves = (
            *(np.asarray(number, np.float32) for number in numbers),
            np.int32(length),
            np.int32(experiment.steps // length),
            np.bool_(experiment.inner_start == "fresh"),
            stream(experiment.seed, "restarts").integers(2**32, size=2, dtype=np.uint32),
        )
        return cls(model, task.problem, full_batch(task), *jax.device_put(leaves))

    @staticmethod
    def draws(experiment: Experiment, task: Task) -> Draws:
        """Every row is used at every step, so a step needs only its own number."""
        return lambda first, count: np.arange(first, first + count, dtype=np.int32)

    @staticmethod
    def period(experiment: Experiment) -> int:
        return min(experiment.inner_steps, experiment.steps)

    @staticmethod
    def rows_per_step(experiment: Experiment, task: Task) -> int:
        return int(full_batch(task).rows.length)

    @staticmethod
    def merit(cost: np.ndarray, outer: np.ndarray, lam: np.ndarray) -> np.ndarray:
        """The dual value L(θ(t), λ(t)): an upper estimate, as the inner solve is not exact."""
        return cost + (lam * outer).sum(axis=-1)


def dual_steps(experiment: Experiment, task: Task) -> np.ndarray:
    """η(λ) for each inequality: the experiment's own, or one that suits how it answers a price.

    A price moves a rate the more, the fewer rows it is spread over, and the prices of several
    slices push the same predictions. Too large a step then swings between constant classifiers.
    """
    if experiment.eta_lambda is not None:
        return np.full(len(task.inequalities), experiment.eta_lambda)
    rows = np.array([len(part) for part in task.slice_rows])
    shares = dict(zip(task.slices, rows / rows[0], strict=True))
    paid = [rate for rate in task.rates if isinstance(rate, Rate)]
    # A gap between two groups is priced from both sides, so it moves each group twice.
    pushes = max(len({rate.rows for rate in paid}), 4 * any(-rate in paid for rate in paid))

    def step(inequality: Inequality) -> float:
        assert isinstance(inequality, Linear)
        response = sum(
            (weight * (rate.if_positive - rate.if_negative)) ** 2 / shares[rate.rows]
            for rate, weight in inequality.weights.items()
            if isinstance(rate, Rate)
        )
        if response:
            return RATE_STEP / (pushes * response)
        return FLIP_STEP / max(inequality.bound, SMALLEST_CEILING)

    return np.array([step(inequality) for inequality in task.inequalities])
