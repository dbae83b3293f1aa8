"""The presets for the three players' step sizes."""

from math import sqrt
from typing import NamedTuple

import jax
import numpy as np

from ntk_game.compiled import compiled
from ntk_game.experiment import Experiment
from ntk_game.problems.problem import Problem


class StepSizes(NamedTuple):
    theta: float
    xi: float
    lam: float


CALM = StepSizes(0.5, 0.3, 0.005)
OSCILLATING = StepSizes(0.5, 0.05, 0.01)


class Constants(NamedTuple):
    """The symbols of Assumptions 2 and 10 for one problem."""

    inequalities: int
    """J"""
    rates: int
    """K"""
    lipschitz: float
    """L: bounds the slope of h₀ and each h̃ₖ, and that of each gⱼ in the sup norm."""
    surrogate_bound: float
    """The paper's C: the largest hinge over |y| ≤ 2D."""


_jacobian = compiled(jax.jacobian(Problem.outer, argnums=1))


def constants(experiment: Experiment, problem: Problem) -> Constants:
    slopes = [np.asarray(problem.matrix)]
    if problem.curves:
        # The built-in curves are steepest where one rate is at its top and the rest at the bottom.
        low, high = np.asarray(problem.low), np.asarray(problem.high)
        corners = np.where(np.eye(len(low), dtype=bool), high, low)
        slopes += [np.asarray(_jacobian(problem, corner)) for corner in corners]
    lipschitz = float(np.concatenate(slopes).sum(axis=1).max(initial=1))
    return Constants(
        problem.inequality_count, len(problem.low), lipschitz, 1 + 2 * experiment.radius
    )


class Scales(NamedTuple):
    """A player's distance R to any comparator, and the bound W on its gradients."""

    reach: float
    gradient: float


def player_scales(experiment: Experiment, problem: Problem) -> dict[str, Scales]:
    """R and W for ``theta``, ``xi`` and ``lam``. Exact rates and ξ lie in [−1, 1], so C = 1."""
    inequalities, rates, lipschitz, _ = constants(experiment, problem)
    kappa = experiment.kappa
    half_diagonal = float(np.linalg.norm(np.asarray(problem.high) - np.asarray(problem.low))) / 2
    return {
        "theta": Scales(experiment.radius, lipschitz * (1 + rates * kappa)),
        "xi": Scales(half_diagonal, kappa * (inequalities * lipschitz + sqrt(rates))),
        "lam": Scales(kappa * sqrt(inequalities + rates), sqrt(inequalities + 4 * rates)),
    }


def _theorem_corrected(experiment: Experiment, problem: Problem) -> StepSizes:
    scales = player_scales(experiment, problem).values()
    return StepSizes(*(r / (w * sqrt(experiment.steps)) if w else 0.0 for r, w in scales))


def _theorem_printed(experiment: Experiment, problem: Problem) -> StepSizes:
    inequalities, rates, lipschitz, bound = constants(experiment, problem)
    # The theorem takes a constrained problem with κ ≥ 1; at κ = 0 it would divide by zero.
    kappa, j, k = experiment.kappa or 1, max(inequalities, 1), max(rates, 1)
    steps = experiment.steps
    return StepSizes(
        sqrt(experiment.radius**2 / (4 * kappa * k * lipschitz * steps)),
        sqrt(bound / (2 * steps * kappa * j * lipschitz * sqrt(k))),
        sqrt(kappa / (2 * lipschitz * bound * sqrt(k * j) * steps)),
    )


PRESETS = {
    "calm": lambda experiment, problem: CALM,
    "oscillating": lambda experiment, problem: OSCILLATING,
    "theorem-printed": _theorem_printed,
    "theorem-corrected": _theorem_corrected,
}


def step_sizes(experiment: Experiment, problem: Problem) -> StepSizes:
    """The experiment's preset, with any step size that it sets itself."""
    preset = PRESETS[experiment.step_sizes](experiment, problem)
    own = (experiment.eta_theta, experiment.eta_xi, experiment.eta_lambda)
    return StepSizes(*(p if o is None else o for p, o in zip(preset, own, strict=True)))
