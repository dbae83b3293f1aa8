"""Problem (1) as arrays: minimise E h₀ subject to g(E h₁, …, E h_K) ≤ 0."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import pytree, static

Mean = Callable[[Array], Array]

LOSSES: dict[str, Callable[[Array], Array]] = {
    "cross-entropy": lambda margin: jax.nn.softplus(-margin),
    "hinge": lambda margin: jax.nn.relu(1 - margin),
}


class Multipliers(NamedTuple):
    """The prices λ, or anything that has one number for each of them."""

    inequalities: Any
    """(J,) of g(ξ) ≤ 0."""
    rates: Any
    """(K,) of r(θ) ≤ ξ. Empty under an algorithm that has no ξ."""

    def joined(self) -> np.ndarray:
        """(J + K,) on the host, for what treats all prices alike."""
        return np.concatenate(self, axis=-1)

    @classmethod
    def split(cls, joined: np.ndarray, inequalities: int) -> Self:
        """Undo `joined`, given J."""
        return cls(joined[..., :inequalities], joined[..., inequalities:])


class Measurement(NamedTuple):
    """What the players need to know about one θ."""

    loss: Array
    rates: Array
    """(K,) exact rates r. The referee sees these."""
    surrogates: Array
    """(K,) their convex upper bounds r̃. The network sees these."""


@pytree
class Curve:
    """One nonlinear g, applied to some of the rates."""

    g: Callable[..., Any] = static()
    positions: tuple[int, ...] = static()
    parameters: Array
    bound: Array

    def __call__(self, xi: Array) -> Array:
        return self.g(*(xi[k] for k in self.positions), *self.parameters) - self.bound


@pytree
class Problem:
    """K rates on S slices and F flips, tied by J inequalities. Slice 0 is every row.

    Rates with payoffs come before flip rates, and linear inequalities before curved ones.
    """

    loss: str = static()
    loss_weight: Array
    """1, or 0 when the objective is a metric."""
    payoffs: Array
    """(K − F, 2, S): each rate's payoff where y > 0 and where y ≤ 0, under its own slice."""
    surrogate_sign: Array
    """1, or −1 for the surrogates as Example 1 prints them."""
    matrix: Array
    bounds: Array
    """The linear inequalities are matrix·ξ ≤ bounds."""
    curves: tuple[Curve, ...]
    objective: Curve | None
    low: Array
    high: Array
    """The box Ξ."""

    @property
    def inequality_count(self) -> int:
        """J"""
        return len(self.bounds) + len(self.curves)

    @property
    def is_linear(self) -> bool:
        """Whether the objective is the loss, and every g is linear in its rates."""
        return not self.curves and self.objective is None

    def outer(self, xi: Array) -> Array:
        """g(ξ), shape (J,)."""
        linear = (self.matrix * xi).sum(axis=1) - self.bounds
        return jnp.concatenate([linear, *(curve(xi)[None] for curve in self.curves)])

    def outer_lagrangian(self, xi: Array, prices: Multipliers) -> Array:
        """L₁(ξ, λ), with the objective's own g₀(ξ) if it is a metric."""
        own = self.objective(xi) if self.objective else 0
        return own + (prices.inequalities * self.outer(xi)).sum() - (prices.rates * xi).sum()

    def surrogate_lagrangian(self, measured: Measurement, rate_prices: Array) -> Array:
        """L̃₂(θ, λ), from a measurement at θ and the prices of the rates."""
        return self.loss_weight * measured.loss + (rate_prices * measured.surrogates).sum()

    def measure_batch(self, scores: Array, labels: Array) -> Measurement:
        """``scores`` is (S + F, batch): rows drawn from each slice, then flips of slice 0's."""
        slices = self.payoffs.shape[2]
        own = scores[:slices]
        mean = partial(jnp.mean, axis=-1)
        return self._measure(own, scores[slices:], labels, mean, mean)

    def measure_all(self, scores: Array, labels: Array, members: Array) -> Measurement:
        """``scores`` is (1 + F, n): every row, then its flips. ``members`` is (S, n) weights."""
        sizes = members.sum(axis=1)

        def slice_means(values: Array) -> Array:
            return members @ values[0] / sizes

        def mean(values: Array) -> Array:
            return (members[0] * values).sum(axis=-1) / sizes[0]

        return self._measure(scores[:1], scores[1:], labels, slice_means, mean)

    def _measure(
        self, scores: Array, flipped: Array, labels: Array, slice_means: Mean, mean: Mean
    ) -> Measurement:
        """``mean`` is over slice 0, along the last axis."""
        if_positive = self.payoffs[:, 0]
        if_negative = self.payoffs[:, 1]
        said_positive = slice_means((scores > 0).astype(scores.dtype))
        rates = if_negative + (if_positive - if_negative) * said_positive
        signed = self.surrogate_sign * scores
        surrogates = (
            jnp.minimum(if_positive, if_negative)
            + jnp.maximum(if_positive - if_negative, 0) * slice_means(jax.nn.relu(1 + signed))
            + jnp.maximum(if_negative - if_positive, 0) * slice_means(jax.nn.relu(1 - signed))
        )
        divergences = mean(bernoulli_divergence(scores[0], flipped))
        return Measurement(
            mean(LOSSES[self.loss](labels * scores[0])),
            jnp.concatenate([rates.sum(axis=1), divergences]),
            jnp.concatenate([surrogates.sum(axis=1), divergences]),
        )


def bernoulli_divergence(score: Array, other: Array) -> Array:
    """KL between the coins whose log-odds are the two scores."""
    softplus = jax.nn.softplus
    return jax.nn.sigmoid(score) * (score - other) + softplus(other) - softplus(score)
