"""Algorithm 1: the network θ, the bookkeeper ξ and the referee λ all move at once."""

from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from ntk_game.compiled import ONE_CORE, TALL_PRODUCTS, as_leaf, pytree, static
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.model import FEW_ROWS, Model, Theta
from ntk_game.problems.problem import Measurement, Multipliers, Problem
from ntk_game.problems.task import Task
from ntk_game.training.algorithm import Algorithm, Batches, Move
from ntk_game.training.game.explain_step import explain_step
from ntk_game.training.game.step_sizes import step_sizes
from ntk_game.training.minibatches import Minibatches
from ntk_game.training.players import Player, network_rule, within_cap
from ntk_game.training.referees import Referee, Tuning, fixed, referee_of, referee_player

MANY_ROWS = 128


class Memory(NamedTuple):
    """Each player's optax state."""

    network: Any
    bookkeeper: Any
    referee: Any


class State(NamedTuple):
    """Where the three players stand."""

    theta: Theta
    xi: Array
    """(K,) the level that each rate is promised to stay under."""
    multipliers: Multipliers
    memory: Memory


class Info(NamedTuple):
    """One step: what the players saw, and their gradients before any projection."""

    xi: Array
    multipliers: Multipliers
    batch: Measurement
    theta_gradient_norm: Array
    xi_gradient: Array
    violations: Multipliers
    """g(ξ) and r − ξ: the gradient in λ."""


@pytree
class Game(Algorithm):
    """The paper's game, on a fresh batch at every step."""

    own_settings: ClassVar[tuple[str, ...]] = (
        "optimizer",
        "schedule",
        "step_sizes",
        "eta_theta",
        "eta_xi",
        "eta_lambda",
        "start_price",
        "eliminate_xi",
        "batch_size",
    )
    takes_curves: ClassVar[bool] = True
    has_moves: ClassVar[bool] = True

    model: Model
    problem: Problem
    inputs: Array
    labels: Array
    radius: Array
    eta_theta: Array
    falls_over: Array | None
    """The steps in which η(θ) falls to 0, if it does."""
    eta_xi: Array
    """(K,)"""
    eta_lambda: Multipliers
    start_price: Array
    tuning: Tuning
    optimizer: str = static()
    referee_rule: Referee = static()
    eliminate_xi: bool = static()

    @property
    def network(self) -> Player:
        """θ ← Π_Θ(θ − η·∇ L̃₂), in the paper, on surrogate rates."""
        rule = network_rule(self.optimizer, self.eta_theta, self.falls_over)
        return Player(rule, partial(self.model.project, radius=self.radius))

    @property
    def takes_plain_steps(self) -> bool:
        """Whether the network moves as it does in the paper."""
        return self.optimizer == "sgd" and self.falls_over is None

    @property
    def bookkeeper(self) -> Player:
        """ξ ← Π_Ξ(ξ − η·∇ L₁)."""
        into_box = partial(jnp.clip, min=self.problem.low, max=self.problem.high)
        return Player(optax.sgd(self.eta_xi), into_box)

    @property
    def referee(self) -> Player:
        """λ ← Π_Λ(λ + η·(g(ξ), r − ξ)) in the paper, on exact rates."""
        return referee_player(self.referee_rule, self.eta_lambda, self.tuning)

    def step(self, state: State, rows: Array) -> tuple[State, Info]:
        """All three gradients are taken at the old state, before anyone moves."""
        theta, xi, prices, memory = state

        theta_gradient, batch = self._network_gradient(theta, prices.rates, rows)
        if self.eliminate_xi:
            xi = batch.rates
        xi_gradient = jax.grad(self.problem.outer_lagrangian)(xi, prices)
        violations = Multipliers(inequalities=self.problem.outer(xi), rates=batch.rates - xi)
        info = Info(xi, prices, batch, self.model.distance(theta_gradient), xi_gradient, violations)

        theta, network = self.network.move(theta, theta_gradient, memory.network)
        xi, bookkeeper = self.bookkeeper.move(xi, xi_gradient, memory.bookkeeper)
        prices, referee = self.referee.move(prices, violations, memory.referee)
        if self.eliminate_xi:
            prices = prices._replace(rates=prices.inequalities @ self.problem.matrix)
        return State(theta, xi, prices, Memory(network, bookkeeper, referee)), info

    def _network_gradient(
        self, theta: Theta, rate_prices: Array, rows: Array
    ) -> tuple[Theta, Measurement]:
        """∇ L̃₂ on these rows, and what was measured on them."""
        scores, pull_back = self.model.forward(theta, self.inputs, rows.ravel())

        def lagrangian(scores: Array) -> tuple[Array, Measurement]:
            batch = self.problem.measure_batch(scores.reshape(rows.shape), self.labels[rows[0]])
            return self.problem.surrogate_lagrangian(batch, rate_prices), batch

        slopes, batch = jax.grad(lagrangian, has_aux=True)(scores)
        return pull_back(slopes), batch

    def init(self) -> State:
        """θ starts at θ⁰, ξ in the middle of its box, and the prices at 0 unless one is set."""
        theta = self.model.origin()
        xi = (np.asarray(self.problem.low) + np.asarray(self.problem.high)) / 2
        prices = self._start_prices(xi)
        memory = Memory(
            network=self.network.start(theta),
            bookkeeper=self.bookkeeper.start(xi),
            referee=self.referee.start(prices),
        )
        return jax.device_put(State(theta, xi, prices, memory))

    def _start_prices(self, xi: np.ndarray) -> Multipliers:
        """The network feels only the rates' prices, so the first inequality passes its own on."""
        prices = Multipliers(np.zeros(self.problem.inequality_count, np.float32), np.zeros_like(xi))
        if not (float(self.start_price) and self.problem.inequality_count):
            return prices
        prices.inequalities[0] = self.start_price
        slopes = jax.jacobian(self.problem.outer)(xi)[0]
        return within_cap(prices._replace(rates=self.start_price * slopes), self.tuning.cap)

    @staticmethod
    def batches(experiment: Experiment, task: Task) -> Minibatches:
        return Minibatches.of(experiment, task)

    @classmethod
    def create(cls, experiment: Experiment, task: Task, model: Model, batches: Batches) -> Self:
        if experiment.eliminate_xi and not task.problem.is_linear:
            raise InputError(
                "eliminate_xi works only when every constraint is linear in its rates and the "
                "objective is the loss. Turn it off, or choose a linear constraint."
            )
        if experiment.optimizer == "adam" and not model.has_weights:
            raise InputError(
                f"optimizer cannot be 'adam' for the model {experiment.model!r}: Adam works weight "
                "by weight. Choose sgd, or the linearized model."
            )
        steps = step_sizes(experiment, task.problem)
        units = _units(task)
        rule = referee_of(experiment)
        return cls(
            model=model,
            problem=task.problem,
            inputs=task.rows["train"].inputs,
            labels=task.rows["train"].labels,
            radius=as_leaf(experiment.radius),
            eta_theta=as_leaf(steps.theta),
            falls_over=as_leaf(experiment.steps) if experiment.schedule == "falling" else None,
            eta_xi=as_leaf(steps.xi * units.rates),
            eta_lambda=Multipliers(*(as_leaf(steps.lam / unit) for unit in units)),
            start_price=as_leaf(experiment.start_price),
            tuning=Tuning.of(experiment, cap=experiment.kappa),
            optimizer=experiment.optimizer,
            referee_rule=rule,
            # A penalty is on the rates themselves, so it has no use for promises about them.
            eliminate_xi=experiment.eliminate_xi or (rule is fixed and task.problem.is_linear),
        )

    def moves(self, task: Task, before: State, info: Info, after: State) -> list[Move]:
        return explain_step(self, task, before, info, after)

    @staticmethod
    def compiler_options(rows_per_step: int) -> dict[str, str] | None:
        if rows_per_step <= FEW_ROWS:
            return ONE_CORE
        return TALL_PRODUCTS if rows_per_step >= MANY_ROWS else None


def _units(task: Task) -> Multipliers:
    """A KL of 0.02 is as large as a rate of 1, so steps are taken in each rate's own unit."""
    unit = {rate: rate.box[1] if rate in task.flips else 1.0 for rate in task.rates}
    largest = [max(unit[rate] for rate in inequality.rates) for inequality in task.inequalities]
    return Multipliers(inequalities=np.array(largest), rates=np.array(list(unit.values())))
