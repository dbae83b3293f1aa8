"""Log-log slopes of a sweep, with intervals over seeds."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ntk_game.evaluation.intervals import interval
from ntk_game.studies.linearization.sweep.cells import Direction, Place
from ntk_game.studies.linearization.sweep.grid import Grid

Against = Literal["width", "radius"]

COLUMNS = ("mean_squared_error", "mean_abs_error", "gradient_error", "flipped_share")
REACHED = 0.95
"""A θ this share of the radius from θ⁰ counts as being on the ball's edge."""
FALLBACK_POINTS = 3
FEWEST_NEURONS = 100
"""Limiting slopes need enough neurons to average over."""


class Slope(NamedTuple):
    """The mean of the seeds' slopes, and the range that was fitted."""

    slope: float
    low: float | None
    """The 95% interval, which takes two seeds."""
    high: float | None
    seeds: int
    fit_from: float
    fit_to: float
    asymptotic: bool


@dataclass(frozen=True, eq=False)
class SweepTable:
    """A sweep's table as arrays. Cells that are still missing are NaN."""

    grid: Grid
    cells: pd.DataFrame
    fit_from: int | None = None
    """The narrowest width in a fit, if not `asymptotic_width`."""

    @cached_property
    def features(self) -> int:
        """d"""
        return int(self.cells["features"].iloc[0])

    @cached_property
    def _arrays(self) -> dict[str, np.ndarray]:
        grid = self.grid
        full = self.cells.set_index(list(Place._fields)).reindex(grid.places())
        shape = len(grid.directions), len(grid.widths), len(grid.radii), len(grid.seeds)
        return {name: full[name].to_numpy(float).reshape(shape) for name in full.columns}

    def asymptotic_width(self, radius: float | np.ndarray) -> np.ndarray:
        """The limiting slopes need mα² ≫ D²d. Under mean-field scaling, width does not help."""
        scale = self.grid.method.scale
        needed = 0 if scale.is_mean_field else 10 * self.features / scale.alpha**2
        return np.maximum(needed * radius**2, FEWEST_NEURONS)

    def values(self, measure: str, direction: Direction) -> np.ndarray:
        """(widths, radii, seeds)"""
        return self._arrays[measure][self.grid.directions.index(direction)]

    def axes(self, against: Against, held: float) -> tuple[np.ndarray, np.ndarray]:
        """The width and the radius at each point of a curve."""
        if against == "width":
            return np.array(self.grid.widths, float), np.full(len(self.grid.widths), held)
        return np.full(len(self.grid.radii), float(held)), np.array(self.grid.radii)

    def curve(
        self, measure: str, direction: Direction, against: Against, held: float
    ) -> np.ndarray:
        """(points, seeds), along ``against``, with the other at ``held``."""
        values = self.values(measure, direction)
        if against == "width":
            return values[:, self.grid.radii.index(held)]
        return values[self.grid.widths.index(int(held))]

    def reached(self, direction: Direction, against: Against, held: float) -> np.ndarray:
        """At which points of a curve θ is on the edge of the ball, on average."""
        distance = self.curve("distance", direction, against, held).mean(axis=1)
        return distance >= REACHED * self.axes(against, held)[1]

    def fitting_range(self, against: Against, held: float) -> np.ndarray:
        """Which points are fitted: the asymptotic ones, or failing that those nearest to it."""
        widths, radii = self.axes(against, held)
        least = self.asymptotic_width(radii)
        chosen = widths >= (self.fit_from if self.fit_from and against == "width" else least)
        if chosen.sum() < 2:
            chosen[np.argsort(radii / widths)[:FALLBACK_POINTS]] = True
        return chosen

    def slope(
        self, measure: str, direction: Direction, against: Against, held: float
    ) -> Slope | None:
        """Widths under one seed share neurons, so each seed gets its own line, and one vote."""
        widths, radii = self.axes(against, held)
        chosen = self.fitting_range(against, held)
        if against == "radius":
            chosen &= self.reached(direction, against, held)
        x = (widths if against == "width" else radii)[chosen]
        y = self.curve(measure, direction, against, held)[chosen]
        y = y[:, (y > 0).all(axis=0)]  # a seed that switches no gate somewhere has no logarithm
        if len(x) < 2 or not y.size:
            return None
        centred = np.log(x) - np.log(x).mean()
        mean, low, high = map(float, interval(centred @ np.log(y) / (centred @ centred)))
        seeds = y.shape[1]
        asymptotic = bool((widths >= self.asymptotic_width(radii))[chosen].all())
        slope = Slope(mean, low, high, seeds, float(x[0]), float(x[-1]), asymptotic)
        return slope if seeds > 1 else slope._replace(low=None, high=None)

    def slopes(self) -> list[dict[str, object]]:
        """Every slope that can be fitted, against width at each radius and the other way round."""
        lines: list[tuple[Against, float]] = [("width", radius) for radius in self.grid.radii]
        lines += [("radius", width) for width in self.grid.widths]
        rows = []
        for (against, held), measure, direction in product(lines, COLUMNS, self.grid.directions):
            if slope := self.slope(measure, direction, against, held):
                row: dict[str, object] = {
                    "direction": direction,
                    "measure": measure,
                    "against": against,
                    "width": held if against == "radius" else None,
                    "radius": held if against == "width" else None,
                }
                rows.append(row | slope._asdict())
        return rows

    def has(self, measure: str) -> bool:
        """Whether the model has this measure. One without gates has no share of them."""
        return bool(self.cells[measure].notna().any())
