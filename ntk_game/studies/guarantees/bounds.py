"""One run's optimality and feasibility, beside what Proposition 4 and Theorem 11 promise."""

from dataclasses import replace
from math import log, sqrt

import numpy as np
from numpy.typing import ArrayLike

from ntk_game.evaluation.history import Performance, measured_run
from ntk_game.experiment import Experiment
from ntk_game.models.relu.bounds import data_free_switched_share
from ntk_game.problems.task import Task
from ntk_game.runner.runner import Runner
from ntk_game.studies.guarantees.comparators import feasible_network, final, opposed_pair
from ntk_game.studies.guarantees.regrets import Iterates, game_of
from ntk_game.training.game.step_sizes import Scales, constants, player_scales
from ntk_game.training.run import Run

DELTA = 0.05
"""The chance with which a high-probability bound may fail."""


def regret_bounds(run: Run) -> dict[str, float]:
    """Each player's expected regret under the step sizes that it really used, with every constant.

    The network's needs no assumption on the data, and so falls only like m^(−1/6).
    """
    settings = run.experiment
    game = game_of(run)
    scales = player_scales(settings, run.task.problem)
    sizes: dict[str, ArrayLike] = {
        "theta": game.eta_theta,
        "xi": game.eta_xi,
        "lam": game.eta_lambda.joined(),
    }
    descent = {name: _descent_bound(scales[name], sizes[name], settings.steps) for name in scales}
    switched = data_free_switched_share(settings.radius, settings.width, run.dataset.features)
    bending = 2 * sqrt(2 * switched) * settings.radius * scales["theta"].gradient
    return {
        "theta": 2 * descent["theta"] + (0 if run.model.is_linear else bending),
        "xi": descent["xi"],
        "lam": 2 * descent["lam"],
    }


def _descent_bound(scales: Scales, step_sizes: ArrayLike, steps: int) -> float:
    """R²/(2ηT) + ηW²/2, for projected gradient steps. η may differ between coordinates.

    No regret can pass 2RW, which is all that is known of a player who does not move.
    """
    distance, gradient = scales
    least = float(np.min(step_sizes))
    most = float(np.max(step_sizes))
    if not least:
        return 2 * distance * gradient
    return distance**2 / (2 * least * steps) + most * gradient**2 / 2


def theorem_11(settings: Experiment, lipschitz: float, width: float) -> tuple[float, float]:
    """The right sides of (24) and (25), with their unstated constants set to 1."""
    radius = settings.radius
    kappa = settings.kappa
    steps_term = lipschitz * radius**1.5 * sqrt(log(1 / DELTA) / settings.steps)
    width_term = radius**2.5 / width**0.25
    optimality = kappa * (steps_term + width_term)
    feasibility = steps_term + lipschitz * radius**2 / kappa + width_term
    return optimality, feasibility


def regrets(runner: Runner) -> dict[str, float]:
    """Each player's measured regret, and the bound on it."""
    iterates = Iterates.of(measured_run(runner))
    return {
        "theta": iterates.network_regret(final(iterates.rival(runner))),
        "xi": iterates.bookkeeper_regret,
        "lam": iterates.referee_regret,
        **{f"{name}_bound": value for name, value in regret_bounds(iterates.run).items()},
    }


def benchmark(runner: Runner) -> Performance | None:
    """A network in F̃. It depends on the ball and the data, and not on how the game is played."""
    if is_provably_empty(runner.begin().task):
        return None
    unplayed = ("steps", "kappa", "step_sizes", "eta_theta", "eta_xi", "eta_lambda")
    plain = replace(runner, experiment=runner.experiment.with_defaults(unplayed))
    (found,) = plain.fetch("benchmark", lambda: [feasible_network(plain)])  # a list can hold None
    return found


def surrogate_floor(task: Task, pair: tuple[int, int]) -> float:
    """The least that two opposed inequalities' surrogates can add up to, for any network.

    A payoff's surrogate and its negation's add up to at least the distance between the payoffs.
    """
    spans = np.abs(np.diff(np.asarray(task.problem.payoffs), axis=1)).sum(axis=(1, 2))
    weights = np.asarray(task.problem.matrix)[pair[0], : len(spans)]
    return float(weights @ spans - np.asarray(task.problem.bounds)[list(pair)].sum())


def is_provably_empty(task: Task) -> bool:
    """Whether no network at all can satisfy the constraint's surrogates."""
    pair = opposed_pair(task)
    return pair is not None and surrogate_floor(task, pair) > 0


def promises(runner: Runner) -> dict[str, float]:
    """What was measured, and each bound on it. Without a network in F̃ there are no bounds."""
    iterates = Iterates.of(measured_run(runner))
    run = iterates.run
    settings = runner.experiment
    loss = float(iterates.performance.loss.mean())
    measured = {"violation": float(run.task.violation(iterates.performance.rates.mean(axis=0)))}
    if (found := benchmark(runner)) is None:
        return measured
    # With that network among θ's rivals, the proof goes through with the regrets as measured.
    epsilon = iterates.network_regret(final(iterates.rival(runner)), found)
    epsilon += iterates.bookkeeper_regret + iterates.referee_regret
    worst_epsilon = sum(regret_bounds(run).values())
    least = float(found.loss)
    _, _, lipschitz, bound, _, steepest = constants(settings, run.task.problem)
    printed_loss, printed_violation = theorem_11(settings, lipschitz, run.model.width)
    return measured | {
        "excess_loss": loss - least,
        "benchmark_loss": least,
        "excess_loss_proposition": epsilon,
        "excess_loss_printed": printed_loss,
        "excess_loss_corrected": worst_epsilon,
        "violation_sharper": steepest * (least - loss + epsilon) / settings.kappa,
        "violation_proposition": (lipschitz + 1) * (2 * bound + epsilon) / settings.kappa,
        "violation_printed": printed_violation,
        "violation_corrected": steepest * (least + worst_epsilon) / settings.kappa,
    }


def regret_terms(runner: Runner) -> dict[str, float]:
    """The network's regret, and the three terms of equation (20) that add up to it."""
    iterates = Iterates.of(measured_run(runner))
    terms = iterates.terms(iterates.rival(runner))
    return terms._asdict() | {"regret": sum(terms)}
