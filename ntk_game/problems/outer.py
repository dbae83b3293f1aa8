"""Nonlinear outer functions g. Each is convex and increases with its rates.

The means are written in the error rates α (missed positives) and β (false alarms), and negated,
because as functions of the two recalls they would decrease.
"""

from typing import Any

import jax.numpy as jnp
import numpy as np

_TINY = 1e-12


def minus_g_mean(alpha: Any, beta: Any) -> Any:
    """Minus the geometric mean of the two recalls."""
    return -(abs((1 - alpha) * (1 - beta)) ** 0.5)  # rounding can leave a rate just above 1


def minus_h_mean(alpha: Any, beta: Any) -> Any:
    """Minus the harmonic mean of the two recalls."""
    return -2 * (1 - alpha) * (1 - beta) / (2 - alpha - beta + _TINY)


def minus_q_mean(alpha: Any, beta: Any) -> Any:
    """The root mean square of the two error rates, less 1."""
    return ((alpha**2 + beta**2) / 2 + _TINY) ** 0.5 - 1


def prevalence_divergence(said_negative: Any, said_positive: Any, prevalence: Any) -> Any:
    """KL(true share of positives ‖ predicted share). It takes two rates, to increase in both."""
    xp = np if isinstance(said_negative, np.ndarray | float) else jnp
    return sum(
        true * xp.log(true / xp.maximum(1 - other, _TINY))
        for true, other in ((prevalence, said_negative), (1 - prevalence, said_positive))
    )
