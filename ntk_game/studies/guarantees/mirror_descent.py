"""Online mirror descent with noisy, biased gradients: Lemma 5 and Proposition 6."""

from collections.abc import Callable
from math import log, pi, sqrt
from typing import NamedTuple

import numpy as np

from ntk_game.randomness import stream

GOLDEN_ANGLE = pi * (3 - sqrt(5))
TARGET_SPREAD = 0.25
"""Targets lie this share of the set's inner radius from its centre."""


class Geometry(NamedTuple):
    """A set Θ with a mirror map h that is 1-strongly convex, and least at the set's centre."""

    centre: np.ndarray
    axes: np.ndarray
    """(2, n): orthonormal directions of the plane in which Θ lies."""
    outline: np.ndarray
    """(·, n) points whose convex hull is Θ, or its boundary in order."""
    inner_radius: float
    most: float
    """M: the largest h."""
    dual_order: float
    """Gradients are measured in this ℓ-norm."""
    step: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """(θ, η·gradient) → the next θ."""


def _projected_step(theta: np.ndarray, move: np.ndarray) -> np.ndarray:
    moved = theta - move
    return moved / np.maximum(np.linalg.norm(moved, axis=-1, keepdims=True), 1)


def _multiplicative_step(theta: np.ndarray, move: np.ndarray) -> np.ndarray:
    weights = theta * np.exp(-move)
    return weights / weights.sum(axis=-1, keepdims=True)


def _circle(angles: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


GEOMETRIES = {
    "ball": Geometry(
        centre=np.zeros(2),
        axes=np.eye(2),
        outline=_circle(np.linspace(0, 2 * pi, 73)),
        inner_radius=1,
        most=0.5,
        dual_order=2,
        step=_projected_step,
    ),
    "simplex": Geometry(
        centre=np.full(3, 1 / 3),
        axes=np.array([[1, -1, 0], [-1, -1, 2]]) / np.sqrt([[2], [6]]),
        outline=np.eye(3)[[0, 1, 2, 0]],
        inner_radius=1 / sqrt(6),
        most=log(3),
        dual_order=np.inf,
        step=_multiplicative_step,
    ),
}


def corrected_step(most: float, size: float, steps: int) -> float:
    """η = √(2M/T)/W, where M is ``most`` and W is ``size``."""
    return sqrt(2 * most / steps) / size


def printed_step(most: float, size: float, steps: int) -> float:
    """η = √(M/(WT)), as Lemma 5 prints it."""
    return sqrt(most / (size * steps))


def corrected_lemma_5(most: float, size: float, steps: int) -> float:
    """W·√(2M/T), which bounds the regret under the corrected step."""
    return size * sqrt(2 * most / steps)


def printed_lemma_5(most: float, size: float, steps: int) -> float:
    """1.5·√(WM/T), which is false for large W."""
    return 1.5 * sqrt(size * most / steps)


def proposition_6(most: float, size: float, steps: int, bias: float, delta: float) -> float:
    """With Lemma 5's term corrected."""
    luck = 8 * size * sqrt(most * log(1 / delta) / steps)
    return corrected_lemma_5(most, size, steps) + luck + 2 * sqrt(2 * most) * bias


class Tracking(NamedTuple):
    """How a learner did at following the target."""

    regrets: np.ndarray
    """(repeats,) against the best fixed point in hindsight."""
    path: np.ndarray
    """(T, n) the first repeat's iterates."""
    best: np.ndarray
    size: float
    """W: bounds every gradient that the learner can be shown."""


def track_target(
    shape: Geometry, steps: int, bias: float, noise: float, repeats: int, seed: int
) -> Tracking:
    """Play fₜ(θ) = ½‖θ − aₜ‖², where the target aₜ jumps around a circle.

    The targets are not random, so the best point in hindsight is fixed in advance, as Proposition 6
    needs. ``bias`` and ``noise`` are sizes in the dual norm.
    """
    around = _circle(GOLDEN_ANGLE * np.arange(steps)) @ shape.axes
    targets = shape.centre + TARGET_SPREAD * shape.inner_radius * around
    angles = stream(seed, "gradient noise", steps).uniform(0, 2 * pi, (steps, repeats))

    def unit(vectors: np.ndarray) -> np.ndarray:
        return vectors / np.linalg.norm(vectors, shape.dual_order, axis=-1, keepdims=True)

    errors = bias * unit(shape.axes[0]) + noise * unit(_circle(angles) @ shape.axes)
    farthest = np.linalg.norm(shape.outline - shape.centre, shape.dual_order, axis=1).max()
    size = float(farthest + TARGET_SPREAD * shape.inner_radius + bias + noise)
    eta = corrected_step(shape.most, size, steps)
    theta = np.tile(shape.centre, (repeats, 1))
    path = np.empty_like(errors)
    for t in range(steps):
        path[t] = theta
        theta = shape.step(theta, eta * (theta - targets[t] + errors[t]))
    best = targets.mean(axis=0)
    paid = ((path - targets[:, None]) ** 2).sum(axis=2).mean(axis=0) / 2
    return Tracking(paid - ((best - targets) ** 2).sum(axis=1).mean() / 2, path[:, 0], best, size)


def alternating_regret(size: float, steps: int, eta: float) -> float:
    """The regret on fₜ(θ) = ±W·θ in turn, over [−1, 1]. For even T every fixed θ scores 0."""
    theta = np.zeros(1)
    total = 0.0
    for t in range(steps):
        slope = size * (-1) ** t
        total += slope * theta[0]
        theta = _projected_step(theta, np.array([eta * slope]))
    return total / steps
