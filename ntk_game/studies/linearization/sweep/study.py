"""Bound against width, and against radius: the page, ``ntk-game sweep`` and the API."""

from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from ntk_game.charts.chart import Chart
from ntk_game.errors import InputError
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.models.model import model_class
from ntk_game.models.relu import bounds
from ntk_game.runner.runner import Runner
from ntk_game.scale import Scale
from ntk_game.settings import setting
from ntk_game.studies.linearization.sweep.cells import Direction, Inputs, Method
from ntk_game.studies.linearization.sweep.charts import SweepCharts
from ntk_game.studies.linearization.sweep.grid import Grid, seed_range
from ntk_game.studies.linearization.sweep.measures import KINDS, MEASURES, Measure
from ntk_game.studies.linearization.sweep.notes import slope_note, sweep_notes
from ntk_game.studies.linearization.sweep.options import (
    NOT_FOR_LINEAR,
    GridStudy,
    Widths,
    bending_model,
    directions_setting,
    points_setting,
    seeds_setting,
    widths_setting,
)
from ntk_game.studies.linearization.sweep.setup import Setup
from ntk_game.studies.linearization.sweep.slopes import Against, Slope, SweepTable
from ntk_game.studies.linearization.sweep.store import Cells
from ntk_game.studies.linearization.sweep.typeset import typeset_slopes
from ntk_game.studies.study import NOT_TRAINED, OWN_VALUES, Report
from ntk_game.typed_lists import CommaList, RisingList

Radii = RisingList[Annotated[float, Field(ge=0.001, le=1000)]]


def _radii(default: tuple[float, ...]) -> Any:
    return setting(
        default, "Radii D", "Such as 0.5,1,2. If empty, the radius setting alone.", max_length=32
    )


class Sweep(GridStudy):
    """The linearization error against width and radius, beside its bounds."""

    name = "sweep"
    chart_names = (
        *MEASURES,
        *(f"{measure}-by-radius" for measure in MEASURES),
        *("ratio", "distance"),
        *(f"map-{kind}" for kind in KINDS),
    )
    table_names = ("cells", "slopes")
    typeset_names = ("slopes",)

    widths: Widths = widths_setting()
    radii: Radii = _radii(())
    seeds: int = seeds_setting(8)
    points: int = points_setting()
    directions: CommaList[Direction] = directions_setting(("trained", "random", "worst"))
    inputs: Inputs = setting(
        "test",
        "Measured on",
        "On the sphere, Assumption 7 holds with a known constant.",
        names={"test": "Test rows", "train": "Training rows", "sphere": "A sphere"},
    )
    dimension: int | None = setting(
        None,
        "Sphere's dimension d",
        "For errors measured on a sphere. On auto it is the data's.",
        ge=2,
        le=1000,
        stops=(2, 3, 5, 10, 19, 50, 100),
    )
    constant: float | None = setting(
        None,
        "Bound's constant",
        "On auto it is 1, or the proven constant on a sphere.",
        ge=1e-9,
        le=1e9,
        stops=(0.001, 0.01, 0.1, 1, 10),
    )
    fit_from: int | None = setting(
        None,
        "Fit from width",
        "On auto, slopes use widths of at least 10·D²·d, and 100.",
        ge=1,
        le=2**50,
        stops=(1, 16, 64, 256, 1024, 4096, 16_384),
    )
    shown_radius: float = setting(
        1.0,
        "Radius D shown",
        "Charts against width use the sweep's radius nearest to this.",
        ge=0.001,
        le=1000,
    )
    shown_width: int | None = setting(
        None,
        "Width m shown",
        "Charts against radius use the nearest width; on auto, the widest.",
        ge=1,
        le=2**50,
    )

    @field_validator("directions")
    @classmethod
    def _once_each(cls, directions: tuple[Direction, ...]) -> tuple[Direction, ...]:
        return tuple(kind for kind in KINDS if kind in directions)

    def unused(self, experiment: Experiment) -> dict[str, str]:
        reasons = super().unused(experiment)
        method = self._method(experiment)
        if "trained" not in self.directions or method.dimension:
            read = ("data", *TABLE_SETTINGS, *Scale._fields, "model", "radius", "seed")
            reasons = dict.fromkeys(Experiment.model_fields.keys() - read, NOT_TRAINED)
        if method.dimension:
            reasons |= dict.fromkeys(("data", *TABLE_SETTINGS), "the sphere has its own dimension")
        reasons["width"] = OWN_VALUES
        if self.radii:
            reasons["radius"] = OWN_VALUES
        if model_class(experiment).is_linear:
            reasons["model"] = NOT_FOR_LINEAR
        return reasons

    def idle_settings(self, experiment: Experiment) -> dict[str, str]:
        idle = super().idle_settings(experiment)
        if self.dimension and self.inputs != "sphere":
            idle["dimension"] = (
                f"The dimension {self.dimension} is not used here: it is that of a sphere. Set "
                "inputs to sphere."
            )
        return idle

    def _method(self, experiment: Experiment) -> Method:
        return Method(
            model=bending_model(experiment),
            points=self.points,
            inputs=self.inputs,
            dimension=self.dimension if self.inputs == "sphere" else None,
            scale=experiment.scale,
        )

    def left_out(self, experiment: Experiment) -> dict[Direction, str]:
        """The kinds of θ that were asked for and cannot be measured, each with why."""
        method = self._method(experiment)
        reasons: dict[Direction, str] = {}
        if method.dimension:
            reasons["trained"] = "A trained network has the data's dimension, not a chosen one."
        if not method.model_class.has_adversaries:
            reasons["one-sided"] = "A one-sided move is not defined for this model."
            reasons["searched"] = "There is no search for this model's worst θ."
        if not method.model_class.has_worst_case:
            reasons["worst"] = "The exact worst case is not known for this model."
        return {kind: why for kind, why in reasons.items() if kind in self.directions}

    def grid(self, experiment: Experiment) -> Grid:
        """The cells to measure."""
        left_out = self.left_out(experiment)
        directions = tuple(kind for kind in self.directions if kind not in left_out)
        if not directions:
            raise InputError(f"{' '.join(left_out.values())} Add random to directions.")
        return Grid(
            method=self._method(experiment),
            directions=directions,
            widths=self.widths,
            radii=self.radii or (experiment.radius,),
            seeds=seed_range(experiment.seed, self.seeds),
        )

    def grids(self, experiment: Experiment) -> list[Grid]:
        return [self.grid(experiment)]

    def held(self, grid: Grid) -> dict[Against, Any]:
        """The radius of the charts against width, and the width of those against radius."""
        return {
            "width": _nearest(grid.radii, self.shown_radius),
            "radius": _nearest(grid.widths, self.shown_width or grid.widths[-1]),
        }

    def report(self, runner: Runner) -> Report:
        return self.describe(*self.filled(runner))

    def charts(self, cells: Cells) -> SweepCharts:
        """Works on a sweep under way too, once it has a cell."""
        results = SweepTable(cells.grid, cells.table(), self.fit_from)
        return SweepCharts(results, self._constant(results), Setup(results, cells.runner))

    def _constant(self, results: SweepTable) -> float | None:
        if not results.grid.method.in_paper:
            return None
        if self.constant:
            return self.constant
        if self.inputs == "sphere" and results.features > 2:
            return bounds.explicit_constant(
                bounds.sphere_density(results.features), results.features
            )
        return 1.0

    def describe(self, cells: Cells) -> Report:
        """The report on a sweep whose cells are all there."""
        draw = self.charts(cells)
        results = draw.results
        held = self.held(cells.grid)
        measures = {name: each for name, each in MEASURES.items() if results.has(each.column)}

        table = results.cells.dropna(axis="columns", how="all")
        if draw.constant:
            bound = draw.constant * bounds.proposition_8(table["radius"], table["width"])
            table = table.assign(bound=bound, ratio=table["mean_squared_error"] / bound)
        slopes = results.slopes()
        columns = ["direction", "measure", "against", "width", "radius", *Slope._fields]

        numbers: dict[str, Any] = {"slopes": slopes, "constant": draw.constant}
        for kind in cells.grid.directions:
            numbers[kind] = _headline(results, table, kind, held["width"])
        numbers["sentences"] = {
            name: {
                against: slope_note(results, measure, against, held[against]) for against in held
            }
            for name, measure in measures.items()
        }
        notes = sweep_notes(draw.setup, held, numbers.get("worst", {}).get("ratio", 0))
        for kind, why in self.left_out(cells.runner.experiment).items():
            notes[f"no-{kind}"] = f"{why} So it is left out."
        return Report(
            charts=_every_chart(draw, measures, held),
            tables={"cells": table, "slopes": pd.DataFrame(slopes, columns=columns)},
            notes=notes,
            numbers=numbers,
            typeset={"slopes": typeset_slopes(draw.setup, measures, held)},
        )


class Lab(Sweep):
    """The sweep, with the quicker defaults of the app's page."""

    name = "lab"
    experiment_defaults: ClassVar[dict[str, Any]] = {"steps": 200, "radius": 1}

    radii: Radii = _radii((0.25, 0.5, 1, 2))
    seeds: int = seeds_setting(5)


def _nearest(values: tuple[Any, ...], wanted: float) -> Any:
    return min(values, key=lambda value: abs(np.log(value / wanted)))


def _every_chart(
    draw: SweepCharts, measures: dict[str, Measure], held: dict[Against, Any]
) -> dict[str, Chart]:
    grid = draw.results.grid
    charts = {name: draw.measure(each, "width", held["width"]) for name, each in measures.items()}
    for name, measure in measures.items():
        charts[f"{name}-by-radius"] = draw.measure(measure, "radius", held["radius"])
    if draw.constant:
        charts["ratio"] = draw.ratio(held["width"], draw.constant)
    if "trained" in grid.directions:
        charts["distance"] = draw.distance(held["radius"])
    if len(grid.widths) > 1 and len(grid.radii) > 1:
        charts |= {f"map-{kind}": draw.heat_map(kind) for kind in grid.directions}
    return charts


def _headline(
    results: SweepTable, table: pd.DataFrame, kind: Direction, radius: float
) -> dict[str, Any]:
    """One kind of θ at one radius: its slopes in m, and its means at the two ends."""
    fits = {
        each.column: results.slope(each.column, kind, "width", radius) for each in MEASURES.values()
    }
    cell = table["direction"].eq(kind) & table["radius"].eq(radius)
    widest = table[cell & table["width"].eq(results.grid.widths[-1])]
    means = {name: float(widest[name].mean()) for name in ("ratio", "distance") if name in table}
    narrowest = table[cell & table["width"].eq(results.grid.widths[0])]
    means["narrowest"] = float(narrowest["mean_squared_error"].mean())
    means["widest"] = float(widest["mean_squared_error"].mean())
    if "flipped_share" in table:
        means["flipped_narrowest"] = float(narrowest["flipped_share"].mean())
        means["flipped_widest"] = float(widest["flipped_share"].mean())
    return {"slope": {column: fit and fit.slope for column, fit in fits.items()}, **means}
