"""A run's classifiers. Algorithm 2's differ only in the probability given to each checkpoint."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ntk_game.data.split import SplitName
from ntk_game.evaluation.averaging import averaged_network
from ntk_game.evaluation.decisions import chance_of_positive
from ntk_game.evaluation.history import (
    Performance,
    history,
    is_measured,
    is_slow_to_measure,
    multipliers,
)
from ntk_game.models.model import Theta, scores_of
from ntk_game.problems.rates import Metric
from ntk_game.runner.pool import share_out
from ntk_game.training.run import Checkpoint, Run

BURN_IN = 0.1
"""Checkpoints in this first share of the steps are left out, as in the paper's experiment."""
MOST_ACCURACY_LOST = 0.02
"""Averaging that costs more has mixed up networks whose neurons do different jobs."""
ROUNDING = 1e-6
"""Rates are measured in float32."""


def checkpoint_scores(run: Run, index: int, x: np.ndarray) -> np.ndarray:
    """y(θ; x) of one checkpoint, for encoded rows."""
    return scores_of(run.model, run.checkpoints[index].state.theta, x)


def meets(metric: Metric, value: float) -> bool:
    """Whether a value is on the right side of its limit, or within the tolerance."""
    return bool(metric.excess(value) <= metric.tolerance + ROUNDING)


@dataclass(frozen=True, eq=False)
class Mixture:
    """A classifier that draws a checkpoint for each decision."""

    run: Run
    probabilities: np.ndarray
    feasible: bool = True
    """False if no mixture met the shrinking LP's constraints, so this is the least violating."""
    own_models: tuple[Checkpoint, ...] = ()
    """What the probabilities are over, if not the run's checkpoints."""
    judged_on: SplitName = "train"
    """The rows on which it was made to meet the constraints."""

    @property
    def source(self) -> Run:
        """The run, with the models that the probabilities are over as its checkpoints."""
        return replace(self.run, checkpoints=self.own_models) if self.own_models else self.run

    @property
    def members(self) -> np.ndarray:
        """The numbers, in `source`, of the models that can be drawn."""
        return np.flatnonzero(self.probabilities)

    @property
    def thetas(self) -> tuple[Theta, ...]:
        """The members' weights."""
        checkpoints = self.source.checkpoints
        return tuple(checkpoints[index].state.theta for index in self.members)

    def performance(self, split: SplitName = "train") -> Performance:
        """Its exact expected figures. Only its members are measured."""
        return history(self.source, split, self.members).mixed(self.probabilities[self.members])

    def value(self, metric: Metric, split: SplitName = "train") -> float:
        """One constraint's metric, such as its recall gap."""
        values = self.run.task.values(self.performance(split).rates, split)
        return float(metric.read(values))

    def violation(self, split: SplitName = "train") -> float:
        """The largest gⱼ of its expected rates."""
        return float(self.run.task.violation(self.performance(split).rates))

    def missed(self) -> list[Metric]:
        """The metrics that are off by more than their tolerance, where it is judged."""
        metrics = self.run.task.metrics
        return [each for each in metrics if not meets(each, self.value(each, self.judged_on))]

    def chance_of_positive(self, x: np.ndarray) -> np.ndarray:
        """How often each row would be predicted +1. This is a fact about the coin, not a score."""
        probabilities = self.probabilities[self.members]
        return chance_of_positive(self.run.model, self.thetas, probabilities, x)


def running_probabilities(run: Run) -> np.ndarray:
    """(T, T): row t is the uniform mixture of a run that stopped at checkpoint t."""
    steps = run.checkpoint_steps
    included = (steps > BURN_IN * steps[:, None]) & (steps <= steps[:, None])
    included[0, 0] = True
    return included / included.sum(axis=1, keepdims=True)


def uniform(run: Run) -> Mixture:
    """The paper's T-Stoch."""
    return Mixture(run, running_probabilities(run)[-1])


def single(run: Run, index: int) -> Mixture:
    """One checkpoint on its own."""
    return Mixture(run, np.eye(len(run.checkpoints))[index])


def last(run: Run) -> Mixture:
    """The model with which training ended."""
    return single(run, -1)


def best(run: Run) -> Mixture:
    """The checkpoint of the highest `Algorithm.merit`: in the game, of the lowest loss."""
    candidates = uniform(run).members
    task = run.task
    rows = run.dataset.picked_on
    found = history(run, rows, candidates)
    prices = multipliers(run).inequalities[candidates]
    merit = run.algorithm.merit(task.cost(found.loss, found.rates), task.outer(found.rates), prices)
    return replace(single(run, candidates[np.argmax(merit)]), judged_on=rows)


def shrunk(run: Run, epsilon: float = 0.0) -> Mixture:
    """The paper's J-Stoch: the mixture of least cost with every gⱼ ≤ ε, by LP (27).

    For a nonlinear g, the mean of g can exceed g of the mean, so (27) may miss a mixture that is
    feasible. Then each rate is held to the uniform mixture's instead, if that does better.
    """
    task = run.task
    everything = uniform(run)
    candidates = everything.members
    rows = run.dataset.picked_on
    found = history(run, rows, candidates)
    cost = task.cost(found.loss, found.rates)
    weights, excess = cheapest_mixture(cost, task.outer(found.rates) - epsilon)
    if not task.problem.is_linear:
        held, _ = cheapest_mixture(found.loss, found.rates - found.rates.mean(axis=0))

        def standing(weights: np.ndarray) -> tuple[float, float]:
            mixed = found.mixed(weights)
            over = max(0.0, float(task.violation(mixed.rates)) - epsilon - ROUNDING)
            return over, float(task.cost(mixed.loss, mixed.rates))

        weights = min(weights, held, key=standing)
        excess = standing(weights)[0]
    probabilities = np.zeros(len(run.checkpoints))
    probabilities[candidates] = weights
    mixture = Mixture(run, probabilities, judged_on=rows)
    # A ratio with its denominator cleared holds as 0 ≤ 0 for a model that flags nobody.
    holds = epsilon > 0 or not mixture.missed()
    return replace(mixture, feasible=excess <= ROUNDING and holds)


def averaged(run: Run, jitters: int = 0) -> Mixture:
    """One network, whose weights are a mean of the late ones. It is in neither paper."""
    network = averaged_network(run, jitters)
    return Mixture(run, np.ones(1), own_models=(network,), judged_on=run.dataset.picked_on)


def cheapest_mixture(cost: np.ndarray, excess: np.ndarray) -> tuple[np.ndarray, float]:
    """Minimise cost·p subject to excessᵀp ≤ s on the simplex, for the least s ≥ 0 that is possible.

    The dual simplex method ends on a vertex, so p has at most one member more than there are
    inequalities.
    """
    from scipy.optimize import linprog  # takes a third of a second, which the first page can skip

    count, rows = excess.shape

    def solve(objective: np.ndarray, most: float | None) -> np.ndarray:
        return linprog(
            objective,
            A_ub=np.column_stack([excess.T, -np.ones(rows)]),
            b_ub=np.zeros(rows),
            A_eq=np.append(np.ones(count), 0)[None],
            b_eq=[1],
            bounds=[*[(0, None)] * count, (0, most)],
            method="highs-ds",
        ).x

    found = solve(np.append(cost, 0), 0)
    if found is None:
        least = solve(np.append(np.zeros(count), 1), None)
        cheapest = solve(np.append(cost, 0), least[-1])
        found = least if cheapest is None else cheapest
    weights = np.where(found[:-1] > 1e-9, found[:-1], 0)
    return weights / weights.sum(), float(found[-1])


CLASSIFIERS: dict[str, Callable[[Run], Mixture]] = {
    "uniform": uniform,
    "shrunk": shrunk,
    "last": last,
    "best": best,
    "averaged": averaged,
}
CLASSIFIER_NAMES = {
    "uniform": "Uniform mixture",
    "shrunk": "Shrunk mixture",
    "last": "Last model",
    "best": "Best model",
    "averaged": "Averaged network",
    "unconstrained": "Unconstrained",
}


def accuracy_lost(mixture: Mixture) -> float:
    """Where it is judged, beside the uniform mixture of the same run."""
    rows = mixture.judged_on
    usual = uniform(mixture.run).performance(rows)
    return float(usual.accuracy - mixture.performance(rows).accuracy)


def recommended(run: Run) -> str:
    """The name of the classifier to ship: one network with no coin, unless averaging failed."""
    network = averaged(run)
    has_failed = network.missed() or accuracy_lost(network) > MOST_ACCURACY_LOST
    return "shrunk" if has_failed else "averaged"


def measure_until(mixture: Mixture, deadline: float) -> bool:
    """Measure its members on every split, until `time.perf_counter` passes the deadline.

    Says whether all are done. What was measured is kept.
    """
    run = mixture.source
    pieces = product(run.dataset.splits, mixture.members)
    missing = [piece for piece in pieces if not is_measured(run, *piece)]

    def measure(piece: tuple[SplitName, int]) -> None:
        split, index = piece
        if time.perf_counter() < deadline:
            history(run, split, [index])

    if is_slow_to_measure(run, "train"):
        share_out(measure, missing)
    else:
        for piece in missing:
            measure(piece)
    return all(is_measured(run, *piece) for piece in missing)
