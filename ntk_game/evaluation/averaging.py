"""One network from many: a weighted mean of a run's late weights, tilted to meet the constraints.

No theorem covers it. A rate is not linear in the weights, so the mean of feasible networks need
not be feasible. The search only borrows linearity to choose its next try, and measures every try.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import jax
import numpy as np

from ntk_game.compiled import compiled
from ntk_game.evaluation.history import history
from ntk_game.experiment import Experiment
from ntk_game.models.model import Model, Theta
from ntk_game.randomness import stream
from ntk_game.runner.cache import cache
from ntk_game.training.run import Checkpoint, Run

LATE = 0.25
"""Checkpoints from this share of the steps on are averaged."""
STRETCHES = 24
"""They are cut into so many stretches, and the search chooses a share for each."""
TRIES = 24
FIRST_STRIDE = 0.6
"""Of the way to the shares that linearity suggests. It shortens when a try is no better."""
CLOSE_ENOUGH = 0.05
"""The search ends once every constraint is within this share of its tolerance."""
JITTER = 0.1
LINEAR_STEPS = 30
RIDGE = 1e-3


class Try(NamedTuple):
    """One weighted mean of the stretches."""

    shares: np.ndarray
    network: Checkpoint
    outer: np.ndarray
    """(J,) each gⱼ, on the rows that classifiers are picked on."""
    miss: float
    """By how many tolerances the worst constraint is missed."""


def averaged_network(run: Run, jitters: int = 0) -> Checkpoint:
    """Its state is the last checkpoint's, apart from θ. It is found once for each run.

    ``jitters`` are further tries, at random near the best. They help where a group is so small that
    one person moves its rate by more than is left of the gap.
    """
    key = "averaged", run.model, run.task, jitters
    (network,) = cache.notes(run.checkpoints[-1:], key, lambda _: _search(run, jitters))
    return network


def _search(run: Run, jitters: int) -> Checkpoint:
    steps = run.checkpoint_steps
    late = np.flatnonzero(steps >= LATE * steps[-1])
    stretches = []
    sizes = []
    for indices in np.array_split(late, min(STRETCHES, len(late))):
        own = [run.checkpoints[index] for index in indices]
        stretches.append(_mean(own, np.full(len(own), 1 / len(own))))
        sizes.append(len(own))

    best = latest = _try(run, stretches, np.divide(sizes, len(late)))
    # At κ = 0 nothing is to enforce the constraint, so neither does this.
    if best.miss <= CLOSE_ENOUGH or not _settings(run).kappa:
        return best.network

    outer = run.task.outer(_rates(run, stretches))
    stride = FIRST_STRIDE
    for _ in range(TRIES):
        wanted = _tilted(latest.shares, outer, latest.outer)
        latest = _try(run, stretches, latest.shares + stride * (wanted - latest.shares))
        if latest.miss < best.miss:
            best = latest
        else:
            stride *= 0.9
        if best.miss <= CLOSE_ENOUGH:
            return best.network

    random = stream(run.experiment.seed, "jitters")
    for _ in range(jitters):
        towards = _tilted(best.shares, outer, best.outer) - best.shares
        noise = random.normal(0, JITTER, len(stretches))
        shares = _within_reach(best.shares + random.random() * towards + noise - noise.mean())
        best = min(best, _try(run, stretches, shares), key=lambda each: each.miss)
        if best.miss <= CLOSE_ENOUGH:
            break
    return best.network


def _rates(run: Run, networks: list[Checkpoint]) -> np.ndarray:
    return history(replace(run, checkpoints=tuple(networks)), run.dataset.picked_on).rates


def _settings(run: Run) -> Experiment:
    return run.experiment.at(max(run.step - 1, 0))


@compiled
def _projected(model: Model, theta: Theta, radius: Any) -> Theta:
    return model.project(theta, radius)


def _mean(checkpoints: list[Checkpoint], shares: np.ndarray) -> Checkpoint:
    def mean(*leaves: jax.Array) -> np.ndarray:
        weighted = (share * np.asarray(leaf) for share, leaf in zip(shares, leaves, strict=True))
        return np.asarray(sum(weighted), np.float32)

    theta = jax.tree.map(mean, *(each.state.theta for each in checkpoints))
    last = checkpoints[-1]
    return Checkpoint(last.step, last.state._replace(theta=jax.device_put(theta)))


def _try(run: Run, stretches: list[Checkpoint], shares: np.ndarray) -> Try:
    network = _mean(stretches, shares)
    # Negative shares can lead out of the ball.
    radius = np.float32(_settings(run).radius)
    theta = _projected(run.model, network.state.theta, radius)
    network = Checkpoint(network.step, network.state._replace(theta=theta))
    (rates,) = _rates(run, [network])
    values = run.task.values(rates, run.dataset.picked_on)
    misses = (each.excess(each.read(values)) / (each.tolerance or 1) for each in run.task.metrics)
    return Try(shares, network, run.task.outer(rates), float(max(misses, default=0)))


def _tilted(shares: np.ndarray, outer: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Nearby shares that would meet every inequality, if g moved as it does in a mixture.

    ``outer`` is g of each stretch, (stretches, J), and ``measured`` is g at these shares. Shares
    add up to 1 and may be negative, which several constraints at once often need.
    """
    slopes = outer - outer.mean(axis=0)
    tilted = shares
    for _ in range(LINEAR_STEPS):
        expected = measured + (tilted - shares) @ slopes
        is_broken = expected > 1e-9
        own = slopes[:, is_broken]
        if not own.any():
            break
        damping = RIDGE * np.sum(own**2) * np.eye(own.shape[1])
        tilted = tilted - own @ np.linalg.solve(own.T @ own + damping, expected[is_broken])
    return _within_reach(tilted)


def _within_reach(shares: np.ndarray) -> np.ndarray:
    """Further from even shares than one stretch is, the mean would add noise and not remove it."""
    tilt = shares - shares.mean()
    return shares.mean() + tilt / max(float(np.linalg.norm(tilt)), 1)
