"""What theory says about the linearization error e = y − y⁰, for rows of length 1.

Each docstring says which power of which error it is about. Radii and widths broadcast.
"""

from math import exp, lgamma, pi, sqrt
from typing import Any

import numpy as np

NO_BOUND = (
    "Proposition 8 is about the paper's ReLU network with α = 1, so no bound is drawn for this "
    "model."
)

Numbers = Any
"""A number or a NumPy array."""


def proposition_8(radius: Numbers, width: Numbers) -> Numbers:
    """Part 2: D³/√m, the bound on the mean of e², with its unstated constant set to 1."""
    return radius**3.0 / np.sqrt(width)


def switch_rate(radius: Numbers, width: Numbers) -> Numbers:
    """D/√m, with constant 1: what the proof of part 3 gives for the share of switched gates.

    That share is the *squared* gradient error. Part 3 prints this rate for the unsquared one.
    """
    return radius / np.sqrt(width)


def sphere_density(features: int) -> float:
    """Assumption 7's c for rows uniform on the sphere: the least c with P(|eᵀx| ≤ γ) ≤ cγ."""
    if features < 3:
        return 1.0
    return 2 * exp(lgamma(features / 2) - lgamma((features - 1) / 2)) / sqrt(pi)


def explicit_constant(density: float, features: int) -> float:
    """The constant of `proposition_8` and `switch_rate`, given Assumption 7's c. Needs d ≥ 3."""
    return density * sqrt(features / (features - 2))


def random_squared_error(radius: Numbers, width: Numbers, features: int) -> Numbers:
    """The mean of e² along a random direction, once m ≫ D²d: 2D³/(3πd·m^1.5)."""
    return 2 * radius**3.0 / (3 * pi * features * width**1.5)


def one_sided_squared_error(radius: Numbers, width: Numbers, features: int) -> Numbers:
    """The mean of e² if only neurons with b = +1 move at random, once m ≫ D²d: D⁴/(8πd·m)."""
    return radius**4.0 / (8 * pi * features * width)


def turning_slope(features: Numbers) -> Numbers:
    """The slope in m of the mean of e² on a sphere, if the shortest neurons are turned round.

    It is −d/(d + 2) as m → ∞. The worst single θ can fall no faster.
    """
    return -features / (features + 2)


def random_switched_share(radius: Numbers, width: Numbers) -> Numbers:
    """The share of gates that a random direction switches. It tends to D/(π√m)."""
    return np.arctan(radius / np.sqrt(width)) / pi


def data_free_squared_error(radius: Numbers, width: Numbers, features: int) -> Numbers:
    """Bounds the mean over initialisations of the largest e² in the ball, at any x.

    It falls like D^(8/3)·m^(−1/3), and its leading constant cannot be improved.
    """
    lead = 0.75 * (features / (8 * pi * width)) ** (1 / 6) * radius ** (4 / 3)
    spread = radius / np.sqrt(6.0 * width)
    return np.minimum(lead**2 + lead * spread + spread**2, radius**2)


def data_free_switched_share(radius: Numbers, width: Numbers, features: int) -> Numbers:
    """Bounds the mean over initialisations of the largest share of switched gates, at any x."""
    return np.minimum((6 * features * radius**2 / (pi * width)) ** (1 / 3), 1.0)


def output_tail(radius: Numbers, features: int) -> Numbers:
    """Proposition 3 at one x: bounds the chance that some θ in the ball has |y| > 2D."""
    return np.minimum(2 * np.exp(-features * radius**2 / 2), 1.0)


def output_tail_everywhere(radius: Numbers) -> Numbers:
    """The same chance for every x at once: Proposition 3's B/D, with B = 2."""
    return np.minimum(2 / radius, 1.0)
