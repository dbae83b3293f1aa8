"""The single networks that a run is compared with, found by the game's own θ-player.

The problems are not convex, so each result is only the best that was found.
"""

from dataclasses import replace

import jax
import numpy as np

from ntk_game.compiled import as_leaf, compiled
from ntk_game.evaluation.history import Performance
from ntk_game.evaluation.mixtures import last
from ntk_game.problems.problem import Multipliers, Problem
from ntk_game.problems.task import Task
from ntk_game.runner.runner import Runner
from ntk_game.training.run import Run

SOLVE_STEPS = 3000
SCHEDULE = ((0.4, 0.5), (0.6, 0.15), (0.8, 0.03))
"""After this share of a solve, the step size falls to this share of its first value."""
SEARCH_ROUNDS = 12
SEARCH_STEPS = 1000
HIGHEST_PRICE = 100

outer_lagrangian = compiled(jax.value_and_grad(Problem.outer_lagrangian, argnums=1))
"""L₁(ξ, λ) and its gradient in ξ."""


def respond(runner: Runner, run: Run, rate_prices: np.ndarray, steps: int = SOLVE_STEPS) -> Run:
    """From the run's weights, descend L̃₂ with ξ and λ frozen. The result's last checkpoint is θ."""
    first_step = 2 / (1 + rate_prices.sum())
    slowing = [(int(share * steps), "eta_theta", first_step * rest) for share, rest in SCHEDULE]
    experiment = run.experiment.replace(
        steps=steps, kappa=1000, eta_theta=first_step, eta_xi=0, eta_lambda=0, changes=slowing
    )
    prices = Multipliers(as_leaf(np.zeros(len(run.task.inequalities))), as_leaf(rate_prices))
    solving = replace(
        run,
        experiment=experiment,
        spacing=steps,
        checkpoints=run.checkpoints[:1],
        step=0,
        state=run.state._replace(multipliers=prices),
    )
    quiet = replace(runner, progress=lambda share, text: runner.progress(0, text))
    return quiet.finish(solving, "Finding a network to compare with")


def final(run: Run) -> Performance:
    """The training figures of a run's last checkpoint."""
    return last(run).performance()


def opposed_pair(task: Task) -> tuple[int, int] | None:
    """Two inequalities that bound the same gap from opposite sides, if there are any."""
    matrix = np.asarray(task.problem.matrix)
    payoffs = np.asarray(task.problem.payoffs)
    # Each linear g as payoffs on slices, less its bound.
    totals = np.tensordot(matrix[:, : len(payoffs)], payoffs, 1)
    opposed = (totals[:, None] == -totals).all(axis=(2, 3)) & totals.any(axis=(1, 2))
    pairs = np.argwhere(opposed)
    return (int(pairs[0, 0]), int(pairs[0, 1])) if len(pairs) else None


def feasible_network(runner: Runner) -> Performance | None:
    """The network of least loss that was found in F̃, where even the surrogates satisfy g ≤ 0.

    Each inequality's price is doubled or halved until its surrogate changes side, then bisected.
    """
    run = runner.begin().rewound(0)
    task = run.task
    problem = run.task.problem
    high = np.asarray(problem.high)
    count = problem.inequality_count
    prices = np.ones(count)
    strides = np.ones(count)
    sides = np.zeros(count)
    promised = np.asarray(run.state.xi)
    found = []
    for _ in range(SEARCH_ROUNDS):
        on_inequalities = Multipliers(as_leaf(prices), rates=as_leaf(np.zeros(len(high))))
        _, slopes = outer_lagrangian(problem, as_leaf(promised), on_inequalities)
        run = respond(runner, run, np.asarray(slopes).clip(0, HIGHEST_PRICE), SEARCH_STEPS)
        performance = final(run)
        promised = np.minimum(performance.surrogates, high).astype(np.float32)
        violated = (task.outer(promised) > 0) | (performance.surrogates > high).any()
        if not violated.any():
            found.append(performance)
        now = np.where(violated, 1, -1)
        strides = np.where(now == -sides, strides / 2, strides)
        sides = now
        prices = np.minimum(prices * 2 ** (sides * strides), HIGHEST_PRICE)
    return min(found, key=lambda performance: float(performance.loss), default=None)
