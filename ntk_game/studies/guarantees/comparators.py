"""The single networks that a run is compared with, found by the game's own θ-player.

The problems are not convex, so each result is only the best that was found.
"""

from dataclasses import replace

import jax
import numpy as np

from ntk_game.compiled import compiled
from ntk_game.evaluation.history import Performance
from ntk_game.evaluation.mixtures import last
from ntk_game.problems.problem import Problem
from ntk_game.problems.task import Task
from ntk_game.runner.runner import SLICE_SECONDS, Runner
from ntk_game.training.driver import advance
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
    prices = np.append(np.zeros(len(run.task.inequalities)), rate_prices).astype(np.float32)
    first = 2 / (1 + rate_prices.sum())
    experiment = run.experiment.replace(
        steps=steps, kappa=1000, eta_theta=first, eta_xi=0, eta_lambda=0,
        changes=[(int(share * steps), "eta_theta", first * rest) for share, rest in SCHEDULE],
    )  # fmt: skip
    solving = replace(
        run, experiment=experiment, spacing=steps, checkpoints=run.checkpoints[:1], step=0,
        state=run.state._replace(lam=jax.device_put(prices)), _algorithms={},
    )  # fmt: skip
    while not solving.finished:
        runner.progress(0, "Finding a network to compare with")
        solving = advance(solving, seconds=SLICE_SECONDS)
    return solving


def final(run: Run) -> Performance:
    """The training figures of a run's last checkpoint."""
    return last(run).performance()


def opposed_pair(task: Task) -> tuple[int, int] | None:
    """Two inequalities that bound the same gap from opposite sides, if there are any."""
    matrix, payoffs = np.asarray(task.problem.matrix), np.asarray(task.problem.payoffs)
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
    task, problem = run.task, run.task.problem
    high, count = np.asarray(problem.high), problem.inequality_count
    prices, strides, sides = np.ones(count), np.ones(count), np.zeros(count)
    promised, found = np.asarray(run.state.xi), []
    for _ in range(SEARCH_ROUNDS):
        lam = np.append(prices, np.zeros(len(high))).astype(np.float32)
        slopes = np.asarray(outer_lagrangian(problem, promised, lam)[1])
        run = respond(runner, run, slopes.clip(0, HIGHEST_PRICE), SEARCH_STEPS)
        figures = final(run)
        promised = np.minimum(figures.surrogates, high).astype(np.float32)
        violated = (task.outer(promised) > 0) | (figures.surrogates > high).any()
        if not violated.any():
            found.append(figures)
        now = np.where(violated, 1, -1)
        strides, sides = np.where(now == -sides, strides / 2, strides), now
        prices = np.minimum(prices * 2 ** (sides * strides), HIGHEST_PRICE)
    return min(found, key=lambda figures: float(figures.loss), default=None)
