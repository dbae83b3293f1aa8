"""What a sweep measures, and how each measure and its slope are named."""

from math import ceil
from typing import NamedTuple

from ntk_game.studies.linearization.sweep.cells import Direction
from ntk_game.studies.linearization.sweep.slopes import Against, Slope

KINDS: dict[Direction, str] = {
    "trained": "Trained",
    "random": "Random",
    "one-sided": "One-sided",
    "searched": "Searched (lower estimate)",
    "worst": "Worst case",
}
"""Each adversary among them is stronger than the one before."""
SYMBOLS: dict[Against, str] = {"width": "m", "radius": "D"}


class Measure(NamedTuple):
    """A column of the sweep's table, with the names of its chart and of its theory's lines."""

    column: str
    title: str
    short_title: str
    axis: str
    of_output: bool
    """About y − y⁰, as opposed to the gates."""
    power: float
    """Theory is stated for squared errors. This is the power of it that matches."""
    bound: str
    law: str

    def bounds_slope(self, against: Against) -> float:
        """The slope that Proposition 8 has for this measure, once its part 3 is corrected."""
        in_radius = 3 if self.of_output else 1
        return self.power * (-0.5 if against == "width" else in_radius)


MEASURES = {
    "squared-error": Measure(
        column="mean_squared_error",
        title="Squared linearization error",
        short_title="Squared error",
        axis="Mean of (y − y⁰)²",
        of_output=True,
        power=1,
        bound="Prop. 8.2: {}D³/√m",
        law="Random law 2D³/(3πd·m√m)",
    ),
    "error": Measure(
        column="mean_abs_error",
        title="Linearization error",
        short_title="Error",
        axis="Mean of |y − y⁰|",
        of_output=True,
        power=0.5,
        bound="Prop. 8.2: √({}D³/√m)",
        law="Root of the random law",
    ),
    "gradient-error": Measure(
        column="gradient_error",
        title="Gradient error",
        short_title="Gradient error",
        axis="Mean of ‖∇y − ∇y⁰‖",
        of_output=False,
        power=0.5,
        bound="8.3 corrected: √({}D/√m)",
        law="Random law ≈ √(D/(π√m))",
    ),
    "flips": Measure(
        column="flipped_share",
        title="Flipped gates",
        short_title="Flipped gates",
        axis="Share of gates flipped",
        of_output=False,
        power=1,
        bound="8.3 corrected: {}D/√m",
        law="Random law ≈ D/(π√m)",
    ),
}


def held_at(against: Against, held: float) -> str:
    """The value of whichever of m and D does not vary, such as "D = 1"."""
    return f"D = {held:g}" if against == "width" else f"m = {held:,}"


def signed(value: float) -> str:
    """With two decimals and a true minus sign."""
    return f"{value:.2f}".replace("-", "−")


def slope_text(slope: Slope) -> str:
    """Such as "−1.50 ± 0.03". The half-width is rounded up."""
    if slope.high is None:
        return signed(slope.slope)
    return f"{signed(slope.slope)} ± {ceil(100 * (slope.high - slope.slope)) / 100:.2f}"
