"""The sweep's charts: each measure beside the matching power of each bound."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ntk_game.charts.axes import log_axis, spaced_ticks, width_axis
from ntk_game.charts.chart import Axis, Chart, Field, Layer, Series, Span
from ntk_game.charts.style import (
    BLUE,
    FAINT,
    GREEN,
    LIMIT,
    MEASURED,
    ORANGE,
    PINK,
    TAN,
    Look,
    Marker,
)
from ntk_game.models.relu import bounds
from ntk_game.models.relu.bounds import NO_BOUND
from ntk_game.studies.linearization.seed_bands import seed_band
from ntk_game.studies.linearization.sweep.cells import Direction
from ntk_game.studies.linearization.sweep.measures import (
    KINDS,
    Measure,
    held_at,
    signed,
    slope_text,
)
from ntk_game.studies.linearization.sweep.setup import Setup
from ntk_game.studies.linearization.sweep.slopes import Against, SweepTable

LOOKS: dict[Direction, Look] = {
    "trained": {"color": MEASURED, "dash": "solid", "marker": "circle"},
    "random": {"color": BLUE, "dash": "solid", "marker": "square"},
    "one-sided": {"color": GREEN, "dash": "solid", "marker": "diamond"},
    "searched": {"color": PINK, "dash": "solid", "marker": "triangle-down"},
    "worst": {"color": ORANGE, "dash": "solid", "marker": "triangle-up"},
}
_HALO: dict[str, Any] = {"color": FAINT, "weight": 2.4, "opacity": 0.55}
"""For laws that the measurements land on, so that both lines stay visible."""


@dataclass(frozen=True, eq=False)
class SweepCharts:
    """Draws one sweep, finished or not."""

    results: SweepTable
    constant: float | None
    """The factor in front of Proposition 8's rates. None if it is not about this model."""
    setup: Setup

    @property
    def method(self) -> str:
        """The sentences that let a caption stand alone."""
        bands = " Bands span the seeds." if len(self.results.grid.seeds) > 1 else ""
        return f"{self.setup.method}{bands}"

    @property
    def _doubt(self) -> str:
        """Follows the bound's name, since a picture travels without its caption."""
        return " (Assumption 7 fails here)" if self.setup.premise.fails else ""

    def measure(self, measure: Measure, against: Against, held: float) -> Chart:
        """One measure along ``against``, with the other of m and D at ``held``."""
        results = self.results
        layers = list[Layer]()
        slopes = []
        widths, radii = results.axes(against, held)
        x = widths if against == "width" else radii
        fitted = x[results.fitting_range(against, held)]
        if len(fitted) > 1:
            layers.append(Span("Fitting range", fitted[0], fitted[-1]))
        for direction in results.grid.directions:
            name = KINDS[direction]
            if slope := results.slope(measure.column, direction, against, held):
                slopes.append(f"{name.lower()} {slope_text(slope)}")
                name += f", slope {signed(slope.slope)}"
            travelled = results.curve("distance", direction, against, held).mean(axis=1)
            values = results.curve(measure.column, direction, against, held)
            places = x if against == "width" else travelled
            layers.append(seed_band(name, places, values, LOOKS[direction]))
        theory = NO_BOUND
        if self.constant is not None:
            layers += self._theory(measure, self.constant, x, widths, radii)
            theory = (
                f"Proposition 8 is drawn with constant {self.constant:.3g}, which is not fitted. "
                f"{self.setup.premise.sentence}"
            )

        at = held_at(against, held)
        intervals = ", with 95% intervals" if "±" in "".join(slopes) else ""
        fit = f"Slopes over the shaded range{intervals}: {'; '.join(slopes)}. "
        return Chart(
            f"{measure.title} at {at}, on {self.setup.subject}",
            width_axis(results.grid.widths) if against == "width" else self._distance_axis(),
            log_axis(measure.axis, layers, least_ratio=100**measure.power),
            layers,
            f"{measure.axis} at {at}. {fit if slopes else ''}{self.method} {theory}",
        )

    def _theory(
        self,
        measure: Measure,
        constant: float,
        x: np.ndarray,
        widths: np.ndarray,
        radii: np.ndarray,
    ) -> list[Series]:
        features = self.results.features
        directions = self.results.grid.directions
        if measure.of_output:
            paper = bounds.proposition_8(radii, widths)
            law = bounds.random_squared_error(radii, widths, features)
            free = bounds.data_free_squared_error(radii, widths, features)
        else:
            paper = bounds.switch_rate(radii, widths)
            law = bounds.random_switched_share(radii, widths)
            free = bounds.data_free_switched_share(radii, widths, features)
        factor = "" if constant == 1 else f"{constant:.3g}·"
        paper = constant * paper
        power = measure.power
        name = measure.bound.format(factor) + self._doubt
        lines = [Series(name, x, paper**power, color=LIMIT, dash="dash")]
        if measure.column == "gradient_error":
            lines.append(Series(f"8.3 as printed: {factor}D/√m", x, paper, "line", TAN, "dashdot"))
        if "random" in directions:
            lines.append(Series(measure.law, x, law**power, dash="dot", **_HALO))
        if "one-sided" in directions and measure.of_output:
            name = "One-sided law D⁴/(8πd·m)" if power == 1 else "Root of the one-sided law"
            one_sided = bounds.one_sided_squared_error(radii, widths, features)
            lines.append(Series(name, x, one_sided**power, dash="dashdot", **_HALO))
        if "worst" in directions:
            name = "Data-free bound" if power == 1 else "Root of the data-free bound"
            lines.append(Series(name, x, free**power, dash="longdash", **_HALO))
        return lines if len(x) > 1 else [_as_point(line) for line in lines]

    def _distance_axis(self) -> Axis:
        ticks = spaced_ticks(self.results.grid.radii)
        return Axis("Distance travelled ‖θ − θ⁰‖ (at most D)", log=True, ticks=ticks)

    def ratio(self, radius: float, constant: float) -> Chart:
        """The squared error over its bound, against the width."""
        results = self.results
        layers = list[Layer]()
        ends = []
        widths = np.array(results.grid.widths, float)
        bound = constant * bounds.proposition_8(radius, widths)
        for direction in results.grid.directions:
            values = results.curve("mean_squared_error", direction, "width", radius)
            layers.append(
                seed_band(KINDS[direction], widths, values / bound[:, None], LOOKS[direction])
            )
            ends.append(f"{KINDS[direction].lower()} {values[-1].mean() / bound[-1]:.2g}")
        name = f"Equal to the bound{self._doubt}"
        equal = Series(name, widths, np.ones(len(widths)), "line", LIMIT, "dash")
        return Chart(
            f"Measured ÷ bound at D = {radius:g}, on {self.setup.subject}",
            width_axis(results.grid.widths),
            Axis("Mean of (y − y⁰)² ÷ bound", log=True),
            [*layers, equal],
            f"The mean squared error divided by {constant:.3g}·D³/√m. The bound is about the "
            "worst single θ, which would give a level line if its rate were tight. At m = "
            f"{widths[-1]:,.0f}: {'; '.join(ends)}. {self.method}",
        )

    def distance(self, width: int) -> Chart:
        """How far training went, against the radius that it was allowed."""
        radii = np.array(self.results.grid.radii)
        values = self.results.curve("distance", "trained", "radius", width)
        reached = self.results.reached("trained", "radius", width)
        edge = Series("Edge of the ball", radii, radii, color=LIMIT, dash="dash")
        trained = seed_band("Trained", radii, values, LOOKS["trained"])
        lines = [trained, edge if len(radii) > 1 else _as_point(edge)]
        return Chart(
            f"How far training went at m = {width:,}, on {self.setup.subject}",
            Axis("Radius D", log=True, ticks=spaced_ticks(self.results.grid.radii)),
            log_axis("Distance travelled ‖θ − θ⁰‖", lines),
            lines,
            f"Training ended on the edge of the ball at {reached.sum()} of {len(radii)} radii. At "
            f"D = {radii[-1]:g} it went {values[-1].mean():.3g}. A radius that is never reached "
            "has no effect.",
        )

    def heat_map(self, direction: Direction) -> Chart:
        """Every kind of θ gets the same colour scale."""
        grid = self.results.grid
        means = {
            kind: self.results.values("mean_squared_error", kind).mean(axis=2).T
            for kind in grid.directions
        }
        logs = {kind: np.log10(np.where(m > 0, m, np.nan)) for kind, m in means.items()}
        shown = [value for z in logs.values() for value in z[np.isfinite(z)].tolist()]
        span = min(shown, default=0), max(shown, default=0)
        x = np.log2(grid.widths)
        y = np.log2(grid.radii)
        mean = means[direction]
        return Chart(
            f"{KINDS[direction]}: every width and radius, on {self.setup.subject}",
            Axis("Width m (log₂)", ticks=list(x), tick_labels=[f"{m:,}" for m in grid.widths]),
            Axis("Radius D (log₂)", ticks=list(y), tick_labels=[f"{r:g}" for r in grid.radii]),
            [Field("log₁₀ of mean (y − y⁰)²", x, y, logs[direction], range=span)],
            f"The mean squared error over {self.setup.sample} runs from {mean.min():.2g} to "
            f"{mean.max():.2g}. {self.setup.kinds[direction]}",
        )


def _as_point(line: Series) -> Series:
    """A line through one point would be invisible."""
    markers: dict[str, Marker] = {"dash": "x", "dashdot": "cross", "dot": "square-open"}
    return replace(line, kind="points", marker=markers.get(line.dash, "diamond-open"))
