"""The tangent kernel ⟨∇y(x₁), ∇y(x₂)⟩, of a network and in the limit, for rows of length 1."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.models.relu.network import Network

_ARCCOS = (
    -0.0012624911,
    0.0066700901,
    -0.0170881256,
    0.0308918810,
    -0.0501743046,
    0.0889789874,
    -0.2145988016,
    1.5707963050,
)
"""arccos(c)/√(1 − c) on [0, 1], to float32 accuracy. Unlike `jnp.arccos`, it vectorises."""


def both_open(cosine: Array) -> Array:
    """(π − angle)/2π: the chance that a random gate is open at two points."""
    size = jnp.minimum(jnp.abs(cosine), 1)
    acute = jnp.sqrt(1 - size) * jnp.polyval(jnp.array(_ARCCOS), size)
    return jnp.where(cosine > 0, np.pi - acute, acute) / (2 * np.pi)


def limit_kernel(x1: Array, x2: Array) -> Array:
    """x₁ᵀx₂·(π − angle)/2π, for every pair of rows."""
    cosine = x1 @ x2.T
    return cosine * both_open(cosine)


def empirical_kernel(network: Network, theta: Array, x: Array) -> Array:
    """x₁ᵀx₂ times the share of this network's gates that are open at both, for every pair."""
    gates = (x @ (network.initial + theta) > 0).astype(x.dtype)
    return (x @ x.T) * (gates @ gates.T) / network.width
