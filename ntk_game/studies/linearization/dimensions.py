"""Can any single θ reach Proposition 8's slope? That depends on the dimension."""

from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from ntk_game.charts.axes import log_axis, spaced_ticks, width_axis
from ntk_game.charts.chart import Axis, Chart, Layer, Series
from ntk_game.charts.style import FAINT, LIMIT, look
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.relu import bounds
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.linearization.seed_bands import seed_band
from ntk_game.studies.linearization.sweep.cells import Method
from ntk_game.studies.linearization.sweep.charts import LOOKS
from ntk_game.studies.linearization.sweep.grid import Grid, seed_range
from ntk_game.studies.linearization.sweep.measures import KINDS, MEASURES, signed, slope_text
from ntk_game.studies.linearization.sweep.options import (
    GridStudy,
    Widths,
    points_setting,
    seeds_setting,
    widths_setting,
)
from ntk_game.studies.linearization.sweep.slopes import Slope, SweepTable
from ntk_game.studies.study import Report, Typeset
from ntk_game.typed_lists import RisingList
from ntk_game.wording import counted

ERROR = MEASURES["squared-error"]
PAPERS_SLOPE = ERROR.bounds_slope("width")


class Dimensions(GridStudy):
    """The slope in m of the worst θ that a search finds, on spheres of several dimensions."""

    name = "dimensions"
    chart_names = ("slope", "errors")
    table_names = ("slopes", "cells")
    typeset_names = ("slopes",)
    reads_only = ("radius", "seed")
    experiment_defaults: ClassVar[dict[str, Any]] = {"radius": 1}

    dimensions: RisingList[Annotated[int, Field(ge=2, le=1000)]] = setting(
        (2, 3, 5, 10, 19), "Dimensions d", "Such as 2,5,19.", min_length=1, max_length=7
    )
    widths: Widths = widths_setting()
    seeds: int = seeds_setting(8)
    points: int = points_setting()

    def grids(self, experiment: Experiment) -> list[Grid]:
        if len(self.widths) < 2:
            raise InputError("A slope needs two widths or more. Add one to widths.")
        return [
            Grid(
                method=Method("network", self.points, "sphere", dimension),
                directions=("searched",),
                widths=self.widths,
                radii=(experiment.radius,),
                seeds=seed_range(experiment.seed, self.seeds),
            )
            for dimension in self.dimensions
        ]

    def report(self, runner: Runner) -> Report:
        radius = runner.experiment.radius
        sweeps = [SweepTable(cells.grid, cells.table()) for cells in self.filled(runner)]
        slopes = {
            sweep.features: slope
            for sweep in sweeps
            if (slope := sweep.slope(ERROR.column, "searched", "width", radius))
        }
        if not slopes:
            raise InputError("No gate flipped, so there is no slope. Raise radius or widths.")
        method = (
            f"At D = {radius:g}, over {counted(self.seeds, 'seed')}. Each θ is searched for on "
            f"some points of the sphere and measured on {self.points:,} others, so it gives a "
            "lower estimate of the worst case."
        )
        table = pd.DataFrame(slopes.values()).assign(dimension=list(slopes))
        table["construction"] = bounds.turning_slope(table["dimension"])
        return Report(
            charts={
                "slope": _slope_chart(slopes, radius, method),
                "errors": _error_chart(sweeps, radius, method),
            },
            tables={
                "slopes": table[["dimension", *Slope._fields, "construction"]],
                "cells": pd.concat([sweep.cells for sweep in sweeps], ignore_index=True),
            },
            notes=_findings(slopes),
            numbers={"slope": {f"d{d}": slope.slope for d, slope in slopes.items()}},
            typeset={"slopes": _typeset(slopes, method)},
        )


def _slope_chart(slopes: dict[int, Slope], radius: float, method: str) -> Chart:
    dimensions = list(slopes)
    smooth = np.geomspace(min(dimensions) / 1.1, max(dimensions) * 1.1, 40)
    fits = pd.DataFrame(slopes.values())
    has_intervals = fits["low"].notna().all()
    layers = [
        Series(
            "The paper's bound: −1/2", smooth[[0, -1]], [PAPERS_SLOPE] * 2, "line", LIMIT, "dash"
        ),
        Series(
            "Turning short neurons round: −d/(d + 2)",
            smooth,
            bounds.turning_slope(smooth),
            color=FAINT,
            dash="dot",
        ),
        Series(
            KINDS["searched"],
            dimensions,
            fits["slope"],
            "points",
            weight=1.6,
            low=fits["low"] if has_intervals else None,
            high=fits["high"] if has_intervals else None,
            **LOOKS["searched"],
        ),
    ]
    found = "; ".join(f"{slope_text(slope)} at d = {d}" for d, slope in slopes.items())
    bars = " Bars are 95% intervals." if has_intervals else ""
    return Chart(
        f"Slope against dimension at D = {radius:g}, on spheres",
        Axis("Dimension d of the inputs", log=True, ticks=spaced_ticks(dimensions)),
        Axis("Slope of the squared error in m"),
        layers,
        f"The searched θ has slope {found}.{bars} {method}",
    )


def _error_chart(sweeps: list[SweepTable], radius: float, method: str) -> Chart:
    widths = np.array(sweeps[0].grid.widths, float)
    layers: list[Layer] = []
    for index, sweep in enumerate(sweeps):
        errors = sweep.curve(ERROR.column, "searched", "width", radius)
        layers.append(seed_band(f"d = {sweep.features}", widths, errors, look(index)))
    bound = bounds.proposition_8(radius, widths)
    layers.append(Series(ERROR.bound.format(""), widths, bound, color=LIMIT, dash="dash"))
    return Chart(
        f"The searched θ (lower estimate) at D = {radius:g}, on spheres",
        width_axis(sweeps[0].grid.widths),
        log_axis(ERROR.axis, layers),
        layers,
        f"{method} Bands span the seeds. The bound is drawn with constant 1, which is not fitted.",
    )


def _findings(slopes: dict[int, Slope]) -> dict[str, str]:
    notes = {}
    if any(slope.low is None for slope in slopes.values()):
        notes["one-seed"] = "One seed gives no interval, so the slopes are not judged."
    else:
        paper = dict.fromkeys(slopes, PAPERS_SLOPE)
        notes["paper"] = _compared(slopes, paper, "the paper's −1/2")
        turning = {dimension: bounds.turning_slope(dimension) for dimension in slopes}
        notes["construction"] = (
            f"{_compared(slopes, turning, '−d/(d + 2)')} That is the slope from turning short "
            "neurons round, in very wide networks. Nobody has proved that no θ does better."
        )
    if narrow := [str(d) for d, slope in slopes.items() if not slope.asymptotic]:
        notes["too-narrow"] = (
            f"At d = {', '.join(narrow)} these networks are too narrow for the limiting slope, "
            "which needs m of at least 10·D²·d, and 100."
        )
    return notes


def _compared(slopes: dict[int, Slope], expected: dict[int, float], name: str) -> str:
    """Where each expected slope lies against the measured 95% interval."""
    sides: dict[str, list[str]] = {}
    for dimension, slope in slopes.items():
        assert slope.low is not None and slope.high is not None
        side = "agrees with"
        if slope.high < expected[dimension]:
            side = "is steeper than"
        elif slope.low > expected[dimension]:
            side = "is shallower than"
        sides.setdefault(side, []).append(str(dimension))
    clauses = (f"{side} {name} at d = {', '.join(found)}" for side, found in sides.items())
    return f"By its 95% interval, the searched slope {'; it '.join(clauses)}."


def _typeset(slopes: dict[int, Slope], method: str) -> Typeset:
    rows = [
        (
            str(dimension),
            slope_text(slope),
            signed(bounds.turning_slope(dimension)),
            signed(PAPERS_SLOPE),
            f"{slope.fit_from:,.0f} to {slope.fit_to:,.0f}",
        )
        for dimension, slope in slopes.items()
    ]
    columns = ["d", "Searched", "−d/(d + 2)", "Proposition 8", "Widths fitted"]
    caption = f"Log-log slopes of the squared error in the width m, on spheres. {method}"
    return Typeset(pd.DataFrame(rows, columns=columns), caption)
