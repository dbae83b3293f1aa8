"""A constrained problem so small that every constant of the poster's bounds is known.

Minimise ½(φ − 1)² subject to φ − c ≤ 0. The convex problem takes φ from [0, 1], and the model
class is the grid 0, 1/n, …, 1. Both functions have slope at most 1 and the objective has curvature
1, so the poster's M, μ₀, κ₀, κ₁ and m are all 1.

What the bounds are compared with is found by search over the models, not from a formula.
"""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np

TIE = 1e-12


def objective(phi: Any) -> Any:
    """½(φ − 1)²"""
    return (phi - 1) ** 2 / 2


@dataclass(frozen=True)
class ToyProblem:
    """The problem for one grid of models and one limit."""

    intervals: int
    """n"""
    ceiling: float
    """c. The bound Γ₁ needs ν < c, and the constraint binds only if c < 1."""

    @property
    def coarseness(self) -> float:
        """ν: the farthest that any φ is from a model."""
        return 1 / (2 * self.intervals)

    @cached_property
    def models(self) -> np.ndarray:
        """0, 1/n, …, 1"""
        return np.arange(self.intervals + 1) / self.intervals

    def constraint(self, phi: Any) -> Any:
        """φ − c, which is met at or below 0."""
        return phi - self.ceiling

    def lagrangian(self, phi: Any, price: Any) -> Any:
        """The objective plus λ times the constraint."""
        return objective(phi) + price * self.constraint(phi)

    def dual(self, price: Any) -> Any:
        """The least Lagrangian over the models, for one λ or several."""
        return self.lagrangian(self.models, np.asarray(price)[..., None]).min(axis=-1)

    def convex_dual(self, price: Any) -> Any:
        """The least Lagrangian over [0, 1]."""
        return self.lagrangian(np.clip(1 - price, 0, 1), price)

    def minimisers(self, price: float) -> np.ndarray:
        """The models of least Lagrangian at this price: one, or two that tie."""
        return self.models[self.lagrangian(self.models, price) <= self.dual(price) + TIE]

    @cached_property
    def kinks(self) -> np.ndarray:
        """The prices at which two neighbouring models tie, from low to high."""
        return np.sort(-np.diff(objective(self.models)) / np.diff(self.models))

    @cached_property
    def best_price(self) -> float:
        """λ*. The dual function is straight between its kinks, so it peaks at one of them."""
        values = self.dual(self.kinks)
        return float(self.kinks[np.argmax(values >= values.max() - TIE)])

    @property
    def dual_optimum(self) -> float:
        """D*"""
        return float(self.dual(self.best_price))

    @property
    def best_feasible(self) -> float:
        """The model of least objective among those that meet the constraint."""
        feasible = self.models[self.constraint(self.models) <= TIE]
        return float(feasible[np.argmin(objective(feasible))])

    @property
    def primal_optimum(self) -> float:
        """P*"""
        return objective(self.best_feasible)

    @property
    def gap(self) -> float:
        """P* − D*"""
        gap = self.primal_optimum - self.dual_optimum
        return gap if gap > TIE else 0.0

    @property
    def deviation(self) -> float:
        """The most that a minimiser at λ* differs from the convex solution in the constraint."""
        return float(np.abs(self.constraint(self.minimisers(self.best_price))).max())

    @property
    def objective_deviation(self) -> float:
        """The most that a minimiser at λ* differs from P* in the objective."""
        costs = objective(self.minimisers(self.best_price))
        return float(np.abs(costs - self.primal_optimum).max())

    @property
    def gamma_1(self) -> float:
        """Bounds the gap, by the multiplier of the convex problem with c tightened by ν."""
        tightened_price = 1 - (self.ceiling - self.coarseness)
        return self.coarseness * (1 + tightened_price)

    @property
    def gamma_2(self) -> float:
        """Bounds the deviation."""
        return (2 + self.best_price) * self._reach

    @property
    def sharper_bound(self) -> float:
        """Bounds the deviation too, by strong convexity alone."""
        return 2 * self._reach

    @property
    def objective_bound(self) -> float:
        """The poster's bound on the objective's deviation."""
        price = self.best_price
        return (1 + price) * self.coarseness + self.gamma_1 + price * self.gamma_2

    @property
    def _reach(self) -> float:
        return sqrt(2 * self.coarseness * (1 + self.best_price))

    def ascend(self, step: float, rounds: int) -> tuple[np.ndarray, np.ndarray]:
        """Dual ascent from λ = 0 with an exact inner solve: each round's λ and its model."""
        prices = np.empty(rounds)
        chosen = np.empty(rounds)
        price = 0.0
        for t in range(rounds):
            prices[t] = price
            chosen[t] = self.minimisers(price)[0]
            price = max(price + step * self.constraint(chosen[t]), 0.0)
        return prices, chosen
