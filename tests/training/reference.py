"""Algorithm 1 for equal opportunity, transcribed from the equations: float64, one row at a time."""

import numpy as np
import pytest
import scipy
from packaging.version import Version

G = np.array([[1.0, 0, 0, 1], [0, 1, 1, 0]])
"""Rates in the order +recall A, −recall A, +recall B, −recall B."""
LOW, HIGH = np.array([0.0, -1, 0, -1]), np.array([1.0, 0, 1, 0])


def output(a, b, x):
    return sum(b_i * max(0.0, a_i @ x) for a_i, b_i in zip(a, b, strict=True)) / len(b) ** 0.5


def linearized_output(a, a0, b, x):
    terms = (b_i * (s_i @ x > 0) * (a_i @ x) for a_i, s_i, b_i in zip(a, a0, b, strict=True))
    return sum(terms) / len(b) ** 0.5


def gradient(a, b, x):
    return np.outer(b * (a @ x > 0), x) / len(b) ** 0.5


def step(a, xi, lam, *, a0, b, x, z, batches, radius, kappa, etas, loss, slack):
    everyone, *groups = batches
    a_gradient, rates = np.zeros_like(a), np.zeros(4)
    for i in everyone:
        margin = z[i] * output(a, b, x[i])
        slope = -1 / (1 + np.exp(margin)) if loss == "cross-entropy" else -float(margin < 1)
        a_gradient += slope * z[i] * gradient(a, b, x[i]) / len(everyone)
    for g, rows in enumerate(groups):
        for i in rows:
            y = output(a, b, x[i])
            # max(0, 1 + y) bounds +1{y > 0}, and max(−1, −y) bounds −1{y > 0}.
            slope = lam[2 + 2 * g] * (y > -1) - lam[3 + 2 * g] * (y < 1)
            a_gradient += slope * gradient(a, b, x[i]) / len(rows)
            rates[2 * g : 2 * g + 2] += np.array([1, -1]) * (y > 0) / len(rows)
    moved = a - etas[0] * a_gradient - a0
    return (
        a0 + moved * min(1, radius / max(np.linalg.norm(moved), 1e-30)),
        np.clip(xi - etas[1] * (G.T @ lam[:2] - lam[2:]), LOW, HIGH),
        np.clip(lam + etas[2] * np.concatenate([G @ xi - slack, rates - xi]), 0, kappa),
    )


needs_multipliers = pytest.mark.skipif(
    Version(scipy.__version__) < Version("1.16"), reason="older SLSQP gives no multipliers"
)
