"""The two figures of where laziness ends."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from contourpy import LineType, contour_generator

from ntk_game.charts.axes import log_axis, width_axis
from ntk_game.charts.chart import Axis, Chart, Field, Layer, Series
from ntk_game.charts.style import FAINT, GREEN, LIMIT, MEASURED, ORANGE, Look
from ntk_game.experiment import Experiment
from ntk_game.scale import Scale
from ntk_game.studies.linearization.seed_bands import seed_band
from ntk_game.studies.linearization.sweep.measures import MEASURES, signed, slope_text
from ntk_game.studies.linearization.sweep.setup import Setup
from ntk_game.studies.linearization.sweep.slopes import Slope, SweepTable

LAZY_SHARE = 0.1
"""A network counts as lazy here if training flips less than this share of its gates."""
ERROR = MEASURES["squared-error"]
NAMES = {"ntk": "The paper's scaling", "mean-field": "Mean-field"}
LOOKS: dict[str, Look] = {
    "ntk": {"color": MEASURED, "dash": "solid", "marker": "circle"},
    "mean-field": {"color": ORANGE, "dash": "dashdot", "marker": "square"},
}


def slope_of(sweep: SweepTable) -> Slope | None:
    """Of the trained squared error in m."""
    return sweep.slope(ERROR.column, "trained", "width", sweep.grid.radii[0])


def _by_width(sweep: SweepTable, column: str) -> np.ndarray:
    """(widths, seeds)"""
    return sweep.curve(column, "trained", "width", sweep.grid.radii[0])


def _name(scale: Scale) -> str:
    return f"{NAMES[scale.scaling]}, {scale}"


def scalings_chart(sweeps: Sequence[SweepTable], setup: Setup) -> Chart:
    """The trained squared error against the width, under each sweep's scale."""
    grid = sweeps[0].grid
    widths = np.array(grid.widths, float)
    layers: list[Layer] = []
    sentences = []
    for sweep in sweeps:
        scale = sweep.grid.method.scale
        errors = _by_width(sweep, ERROR.column)
        name = _name(scale)
        found = f"{NAMES[scale.scaling]}: from {errors[0].mean():.2g} to {errors[-1].mean():.2g}"
        if slope := slope_of(sweep):
            name += f", slope {signed(slope.slope)}"
            found += f", with slope {slope_text(slope)}"
        layers.append(seed_band(name, widths, errors, LOOKS[scale.scaling]))
        sentences.append(f"{found}.")
    return Chart(
        f"Error under two scalings at D = {grid.radii[0]:g}, on {setup.data}",
        width_axis(grid.widths),
        log_axis(ERROR.axis, layers),
        layers,
        f"{' '.join(sentences)} {setup.method} Bands span the seeds.",
    )


@dataclass(frozen=True, eq=False)
class LazyMap:
    """The share of flipped gates over widths and scales. Both axes are powers of 2."""

    rows: Sequence[SweepTable]
    """One for each α, in rising order."""
    mean_field: Scale
    setup: Setup

    @property
    def _widths(self) -> np.ndarray:
        return np.array(self.rows[0].grid.widths)

    @property
    def _alphas(self) -> np.ndarray:
        return np.array([row.grid.method.scale.alpha for row in self.rows])

    def _means(self, column: str) -> np.ndarray:
        """(scales, widths)"""
        return np.array([_by_width(row, column).mean(axis=1) for row in self.rows])

    @property
    def _has_constraint(self) -> bool:
        runner = self.setup.runner
        return runner.experiment.constraint != "none" or bool(runner.own_constraints)

    @property
    def _star_name(self) -> str:
        runner = self.setup.runner
        changed = runner.experiment.differences().keys() - {"seed", "width", *Scale._fields}
        return (
            "The paper's m and α" if changed or runner.own_constraints else "The paper's experiment"
        )

    def chart(self) -> Chart:
        """With the edge of the lazy region, the mean-field path and each cell's verdict."""
        x = np.log2(self._widths)
        y = np.log2(self._alphas)
        flipped = self._means("flipped_share")
        layers: list[Layer] = [Field("Gates flipped (%)", x, y, 100 * flipped, "tint", (0, 50))]
        layers += self._edge(x, y, flipped)
        path = np.log2(self.mean_field.at(self._widths))
        inside = path >= y[0]
        layers.append(
            Series(_name(self.mean_field), x[inside], path[inside], **LOOKS["mean-field"])
        )
        layers += self._verdicts(x, y) if self._has_constraint else []
        star = np.log2([Experiment().width])
        layers.append(
            Series(self._star_name, star, [0], "points", LIMIT, marker="star", weight=2.6)
        )
        return Chart(
            f"Where is it lazy? D = {self.rows[0].grid.radii[0]:g}, on {self.setup.data}",
            Axis("Width m", ticks=list(x), tick_labels=[f"{m:,}" for m in self._widths]),
            Axis("Starting scale α", ticks=list(y), tick_labels=[f"{a:g}" for a in self._alphas]),
            layers,
            f"The share of gates that training flipped runs from {flipped.min():.1%} to "
            f"{flipped.max():.1%}. Calling less than {LAZY_SHARE:.0%} lazy is our convention. Both "
            f"axes are logarithmic. {self.setup.method}",
        )

    @staticmethod
    def _edge(x: np.ndarray, y: np.ndarray, flipped: np.ndarray) -> list[Series]:
        logs = np.log(np.maximum(flipped, 1e-9))
        contours = contour_generator(x, y, logs, line_type=LineType.ChunkCombinedNan)
        points = contours.lines(np.log(LAZY_SHARE))[0][0]
        if points is None:
            return []
        across, up = np.transpose(points)
        return [Series(f"Lazy above: under {LAZY_SHARE:.0%} flipped", across, up, color=GREEN)]

    def _verdicts(self, x: np.ndarray, y: np.ndarray) -> list[Series]:
        across, up = np.meshgrid(x, y)
        met = self._means("constraint_met") == 1
        marks = [
            Series("Constraint met", across[met], up[met], "points", FAINT, marker="circle-open"),
            Series("Constraint missed", across[~met], up[~met], "points", LIMIT, marker="x"),
        ]
        return [each for each in marks if len(each.x)]

    def notes(self) -> dict[str, str]:
        """What the map shows, with its numbers."""
        flipped = self._means("flipped_share")
        accuracy = self._means("test_accuracy")
        notes = {
            "lazy": f"The network is lazy in {(flipped < LAZY_SHARE).sum()} of the map's "
            f"{flipped.size} cells. Across them all, the last model's test accuracy runs from "
            f"{accuracy.min():.1%} to {accuracy.max():.1%}."
        }
        width = Experiment().width
        if width in self._widths:
            share = flipped[self._alphas == 1, self._widths == width].item()
            verdict = "is lazy" if share < LAZY_SHARE else "is not lazy"
            notes["paper"] = (
                f"At the star, m = {width} and α = 1, training flips {share:.1%} of the gates: by "
                f"this measure the network {verdict}."
            )
        if self._has_constraint:
            met = self._means("constraint_met") == 1
            notes["constraint"] = (
                f"In {met.sum()} of the {met.size} cells, the mixture meets the constraint on the "
                f"training rows{' for every seed' if len(self.rows[0].grid.seeds) > 1 else ''}."
            )
        return notes
