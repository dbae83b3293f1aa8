"""The presets for the three players' step sizes."""

from math import sqrt
from typing import Any, NamedTuple

import jax
import numpy as np

from ntk_game.compiled import compiled
from ntk_game.experiment import Experiment
from ntk_game.problems.problem import Problem


class StepSizes(NamedTuple):
    """η for the network, the bookkeeper and the referee."""

    theta: float
    xi: float
    lam: float


CALM = StepSizes(0.5, 0.3, 0.005)
CALM_ONE_SIDED = StepSizes(0.5, 1.0, 0.015)
"""A floor or a ceiling has no opposite to swing against, and needs a higher price sooner."""
OSCILLATING = StepSizes(0.5, 0.05, 0.01)
ADAM_STEP = 0.14
"""Over √m. Adam moves every weight about as far, which moves the output √m times as far."""
LARGEST_STEP = 1e15
"""The theorem's steps divide by κ, and must still fit a float32 when κ is next to 0."""


def _calm(experiment: Experiment, problem: Problem) -> StepSizes:
    payoffs = np.asarray(problem.payoffs)
    has_opposite_rates = (payoffs[:, None] == -payoffs).all(axis=(2, 3)).any()
    return CALM if has_opposite_rates else CALM_ONE_SIDED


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
    rate_bound: float
    """The C that is enough for ξ and λ: bounds each |ξₖ| and |gⱼ| on Ξ."""
    steepest: float
    """L₁: the largest slope of a gⱼ in one rate, and at least 1."""


@compiled
def _outer_at(problem: Problem, points: Any) -> tuple[jax.Array, jax.Array]:
    return jax.vmap(problem.outer)(points), jax.vmap(jax.jacobian(problem.outer))(points)


def constants(experiment: Experiment, problem: Problem) -> Constants:
    """Worked out from the problem's payoffs and g, and the radius."""
    low = np.asarray(problem.low)
    high = np.asarray(problem.high)
    # g increases, so it is largest and least at the two ends of Ξ. The built-in curves are steepest
    # at the top end, or where one rate is at its top and the rest are at the bottom.
    corners = np.vstack([low, high, np.where(np.eye(len(low), dtype=bool), high, low)])
    if problem.curves:
        values, slopes = jax.device_get(_outer_at(problem, corners))
    else:
        slopes = np.asarray(problem.matrix)
        values = corners @ slopes.T - np.asarray(problem.bounds)
    hinge_slope = np.abs(np.diff(np.asarray(problem.payoffs), axis=1)).max(initial=1)
    return Constants(
        inequalities=problem.inequality_count,
        rates=len(low),
        lipschitz=float(slopes.sum(axis=-1).max(initial=hinge_slope)),
        surrogate_bound=float(hinge_slope * (1 + 2 * experiment.radius)),
        rate_bound=float(np.abs(np.append(values, corners)).max(initial=1)),
        steepest=float(slopes.max(initial=1)),
    )


class Scales(NamedTuple):
    """A player's distance R to any comparator, and the bound W on its gradients."""

    distance: float
    gradient: float


def player_scales(experiment: Experiment, problem: Problem) -> dict[str, Scales]:
    """R and W for ``theta``, ``xi`` and ``lam``."""
    inequalities, rates, lipschitz, _, bound, _ = constants(experiment, problem)
    kappa = experiment.kappa
    half_diagonal = float(np.linalg.norm(np.asarray(problem.high) - np.asarray(problem.low))) / 2
    return {
        "theta": Scales(experiment.radius, lipschitz * (1 + rates * kappa)),
        "xi": Scales(half_diagonal, kappa * (inequalities * lipschitz + sqrt(rates))),
        "lam": Scales(kappa * sqrt(inequalities + rates), bound * sqrt(inequalities + 4 * rates)),
    }


def _theorem_corrected(experiment: Experiment, problem: Problem) -> StepSizes:
    """η = R/(W√T) for each player."""
    sizes = {}
    for player, (distance, gradient) in player_scales(experiment, problem).items():
        sizes[player] = distance / (gradient * sqrt(experiment.steps)) if gradient else 0.0
    return StepSizes(**sizes)


def _theorem_printed(experiment: Experiment, problem: Problem) -> StepSizes:
    inequalities, rates, lipschitz, bound, *_ = constants(experiment, problem)
    # The theorem takes a constrained problem with κ ≥ 1; at κ = 0 it would divide by zero.
    kappa = experiment.kappa or 1
    j = max(inequalities, 1)
    k = max(rates, 1)
    steps = experiment.steps
    return StepSizes(
        theta=sqrt(experiment.radius**2 / (4 * kappa * k * lipschitz * steps)),
        xi=sqrt(bound / (2 * steps * kappa * j * lipschitz * sqrt(k))),
        lam=sqrt(kappa / (2 * lipschitz * bound * sqrt(k * j) * steps)),
    )


PRESETS = {
    "calm": _calm,
    "oscillating": lambda experiment, problem: OSCILLATING,
    "theorem-printed": _theorem_printed,
    "theorem-corrected": _theorem_corrected,
}


def step_sizes(experiment: Experiment, problem: Problem) -> StepSizes:
    """The experiment's preset, with any step size that it sets itself."""
    preset = PRESETS[experiment.step_sizes](experiment, problem)
    if experiment.optimizer == "adam":
        preset = preset._replace(theta=ADAM_STEP / sqrt(experiment.width))
    own = (experiment.eta_theta, experiment.eta_xi, experiment.eta_lambda)
    chosen = (usual if size is None else size for usual, size in zip(preset, own, strict=True))
    return StepSizes(*(min(size, LARGEST_STEP) for size in chosen))
