"""The poster's dual constrained learning: minimise the Lagrangian, then move the multipliers."""

from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from ntk_game.compiled import as_leaf, pytree, static
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.model import Model, Theta, size_of
from ntk_game.problems.problem import Multipliers, Problem
from ntk_game.problems.task import Task
from ntk_game.randomness import stream
from ntk_game.training.algorithm import Algorithm
from ntk_game.training.dual_ascent.full_batch import FullBatch
from ntk_game.training.dual_ascent.step_sizes import dual_steps
from ntk_game.training.players import Player
from ntk_game.training.referees import Referee, Tuning, fixed, referee_of, referee_player

STRIDE = 3.0
"""The default η(θ): about how far θ moves in a round's first step, whatever the width."""


class Memory(NamedTuple):
    """Each player's optax state."""

    network: Any
    referee: Any


class State(NamedTuple):
    """At the end of a round, the solved θ(t) with the λ(t) that it was solved at."""

    theta: Theta
    multipliers: Multipliers
    violations: Array
    """(J,) each gⱼ on all training rows. The next round moves λ by these."""
    residual: Array
    """‖θ − Π_Θ(θ − ∇L)‖, the norm of the projected gradient: 0 if the inner solve converged."""
    memory: Memory


class Info(NamedTuple):
    """One step of an inner solve."""

    multipliers: Multipliers
    violations: Array
    residual: Array


@pytree
class DualAscent(Algorithm):
    """Round t takes ``round_length`` steps on all training rows:

    λ(t) = [λ(t − 1) + η·g(r(θ(t − 1)))]₊    on exact rates, before the first step
    θ(t) ≈ argmin over Θ of L(θ, λ(t))    on surrogate rates, by Adam
    """

    own_settings: ClassVar[tuple[str, ...]] = (
        "inner_start",
        "inner_steps",
        "eta_theta",
        "eta_lambda",
    )
    has_cap: ClassVar[bool] = False
    has_rounds: ClassVar[bool] = True

    model: Model
    problem: Problem
    batch: FullBatch
    radius: Array
    tuning: Tuning
    """Its cap is infinite, or 0 when κ = 0."""
    learning_rate: Array
    eta_lambda: Multipliers
    round_length: Array
    rounds: Array
    starts_fresh: Array
    key: Array
    referee_rule: Referee = static()

    def network(self, learning_rate: Array) -> Player:
        """Adam, kept within the ball."""
        adam = optax.adam(learning_rate, b1=0.8, b2=0.99)
        return Player(adam, partial(self.model.project, radius=self.radius))

    @property
    def referee(self) -> Player:
        """Moves once a round."""
        return referee_player(self.referee_rule, self.eta_lambda, self.tuning)

    def step(self, state: State, number: Array) -> tuple[State, Info]:
        """One step of the inner solve.

        The learning rate falls along a cosine and is 0 at the round's last step, which therefore
        measures the solved θ(t). Steps after the last whole round change nothing.
        """
        turn = jnp.minimum(number // self.round_length, self.rounds - 1)
        position = number - turn * self.round_length
        opens_round = (position == 0) & (turn > 0)
        state = jax.lax.cond(opens_round, self._open_round, lambda same, _: same, state, turn)
        theta, prices, _, _, memory = state

        rate_prices = prices.inequalities @ self.problem.matrix
        gradient, rates = self.batch.gradient(self.model, self.problem, theta, rate_prices)
        # Adam rescales each weight, so given the raw gradient it would stall at the wrong point of
        # the ball's surface. The projected gradient vanishes only at the right one.
        downhill = self.model.project(optax.tree.sub(theta, gradient), self.radius)
        projected = optax.tree.sub(theta, downhill)

        last = self.round_length - 1
        rate = self.learning_rate * (1 + jnp.cos(jnp.pi * position / jnp.maximum(last, 1))) / 2
        moved, moments = self.network(rate).move(theta, projected, memory.network)
        theta = optax.tree.where(position < last, moved, theta)

        info = Info(prices, self.problem.outer(rates), self.model.distance(projected))
        return State(theta, *info, memory._replace(network=moments)), info

    def _open_round(self, state: State, turn: Array) -> State:
        violations = Multipliers(inequalities=state.violations, rates=jnp.zeros(0))
        prices, referee = self.referee.move(state.multipliers, violations, state.memory.referee)
        fresh = self.model.restart(jax.random.fold_in(self.key, turn))
        theta = optax.tree.where(self.starts_fresh, fresh, state.theta)
        theta = self.model.project(theta, self.radius)
        memory = Memory(self.network(self.learning_rate).start(theta), referee)
        return state._replace(theta=theta, multipliers=prices, memory=memory)

    def init(self) -> State:
        """Nothing is solved or measured yet, so the violations and the residual are 0."""
        theta = self.model.origin()
        zeros = np.zeros(self.problem.inequality_count, np.float32)
        prices = Multipliers(inequalities=zeros, rates=zeros[:0])
        memory = Memory(self.network(self.learning_rate).start(theta), self.referee.start(prices))
        return jax.device_put(State(theta, prices, zeros, np.float32(0), memory))  # type: ignore[arg-type]

    @staticmethod
    def batches(experiment: Experiment, task: Task) -> FullBatch:
        return FullBatch.of(task)

    @classmethod
    def create(cls, experiment: Experiment, task: Task, model: Model, batches: FullBatch) -> Self:
        if not model.has_weights:
            raise InputError(
                f"model cannot be {experiment.model!r} under dual ascent, whose inner solver works "
                "weight by weight. Choose the game, or the linearized model."
            )
        if not task.problem.is_linear:
            raise InputError(
                "Dual ascent needs the loss as its objective and constraints that are linear in "
                "their rates: it has no bookkeeper ξ for a curved one, such as a G-mean. Set "
                "algorithm to game, or choose a constraint such as equal-opportunity or recall."
            )
        if referee_of(experiment) is fixed:
            raise InputError(
                "referee cannot be 'fixed' under dual ascent, which has no cap κ to fix the price "
                "at. Choose another referee, or set algorithm to game."
            )
        stride = experiment.eta_theta
        if stride is None:
            stride = min(STRIDE, experiment.radius / 2)
        round_length = cls.period(experiment)
        key = stream(experiment.seed, "restarts").integers(2**32, size=2, dtype=np.uint32)
        return cls(
            model=model,
            problem=task.problem,
            batch=batches,
            radius=as_leaf(experiment.radius),
            tuning=Tuning.of(experiment, cap=np.inf if experiment.kappa else 0),
            learning_rate=as_leaf(stride / size_of(model.origin()) ** 0.5),
            eta_lambda=Multipliers(as_leaf(dual_steps(experiment, task)), rates=as_leaf([])),
            round_length=jax.device_put(np.int32(round_length)),
            rounds=jax.device_put(np.int32(experiment.steps // round_length)),
            starts_fresh=jax.device_put(np.bool_(experiment.inner_start == "fresh")),
            key=jax.device_put(key),
            referee_rule=referee_of(experiment),
        )

    @staticmethod
    def period(experiment: Experiment) -> int:
        return min(experiment.inner_steps, experiment.steps)

    @staticmethod
    def steps_without_prices(experiment: Experiment) -> int:
        """Fresh rounds are then all alike, so one will do."""
        if experiment.inner_start == "fresh" and not experiment.changes:
            return DualAscent.period(experiment)
        return experiment.steps

    @staticmethod
    def merit(cost: np.ndarray, outer: np.ndarray, prices: np.ndarray) -> np.ndarray:
        """The dual value L(θ(t), λ(t)): an upper estimate, as the inner solve is not exact."""
        return cost + (prices * outer).sum(axis=-1)
