"""Bound against width, and against radius: the page, ``ntk-game sweep`` and the API."""

from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from ntk_game.errors import InputError
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.models.relu import bounds
from ntk_game.resources import ASSETS
from ntk_game.runner.runner import Runner
from ntk_game.settings import CommaList, NumberList, setting
from ntk_game.studies.linearization.sweep.cells import Direction, Inputs
from ntk_game.studies.linearization.sweep.charts import (
    KINDS,
    MEASURES,
    Measure,
    SweepCharts,
    signed,
    slope_text,
)
from ntk_game.studies.linearization.sweep.grid import Grid
from ntk_game.studies.linearization.sweep.slopes import Against, Results, Slope, asymptotic_width
from ntk_game.studies.linearization.sweep.store import Cells
from ntk_game.studies.study import NOT_TRAINED, OWN_VALUES, Report, Study
from ntk_game.wording import counted

SAVED_CELLS = ASSETS / "lab" / "default-sweep.jsonl"
"""`Lab`'s default cells, so that its page opens at once. Nothing but the page reads them."""

Radii = NumberList[Annotated[float, Field(ge=0.001, le=1000)]]
_ROWS = {"test": "test rows", "train": "training rows", "sphere": "points uniform on the sphere"}


def _radii(default: tuple[float, ...]) -> Any:
    return setting(
        default, "Radii D", "Such as 0.5,1,2. If empty, the radius setting alone.", max_length=32
    )


def _seeds(default: int) -> Any:
    return setting(
        default, "Seeds", "How many, counting up from the seed setting.",
        ge=1, le=1_000_000, stops=(1, 2, 3, 5, 8, 10, 20, 50),
    )  # fmt: skip


class Sweep(Study):
    """The linearization error against width and radius, beside its bounds."""

    name = "sweep"
    chart_names = (
        *MEASURES,
        *(f"{measure}-by-radius" for measure in MEASURES),
        *("ratio", "distance"),
        *(f"map-{kind}" for kind in KINDS),
    )
    table_names = ("cells", "slopes")

    # Loose limits here let a sweep that is too large be refused with its cost.
    widths: NumberList[Annotated[int, Field(ge=1, le=2**50)]] = setting(
        (16, 64, 256, 1024, 4096, 16_384), "Widths m", "Such as 16,256,4096.",
        min_length=1, max_length=32,
    )  # fmt: skip
    radii: Radii = _radii(())
    seeds: int = _seeds(8)
    points: int = setting(
        1000, "Points", "The most x at which the error is measured.",
        ge=1, le=20_000, stops=(100, 300, 1000, 3000, 10_000),
    )  # fmt: skip
    directions: CommaList[Direction] = setting(
        tuple(KINDS), "Kinds of θ",
        "Where training ends; a random direction of length D; the worst θ for each x.",
        names={str(kind): title for kind, title in KINDS.items()}, min_length=1, max_length=10,
    )  # fmt: skip
    inputs: Inputs = setting(
        "test", "Measured on", "On the sphere, Assumption 7 holds with a known constant.",
        names={"test": "Test rows", "train": "Training rows", "sphere": "A sphere"},
    )  # fmt: skip
    constant: float | None = setting(
        None, "Bound's constant", "On auto it is 1, or the proven constant on a sphere.",
        ge=1e-9, le=1e9, stops=(0.001, 0.01, 0.1, 1, 10),
    )  # fmt: skip
    fit_from: int | None = setting(
        None, "Fit from width", "On auto, slopes use widths of at least 10·D²·d, and 100.",
        ge=1, le=2**50, stops=(1, 16, 64, 256, 1024, 4096, 16_384),
    )  # fmt: skip
    shown_radius: float = setting(
        1.0, "Radius D shown", "Charts against width use the sweep's radius nearest to this.",
        ge=0.001, le=1000,
    )  # fmt: skip
    shown_width: int | None = setting(
        None, "Width m shown", "Charts against radius use the nearest width; on auto, the widest.",
        ge=1, le=2**50,
    )  # fmt: skip

    @field_validator("widths", "radii")
    @classmethod
    def _rising(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(values)))

    @field_validator("directions")
    @classmethod
    def _once_each(cls, directions: tuple[Direction, ...]) -> tuple[Direction, ...]:
        return tuple(kind for kind in KINDS if kind in directions)

    def unused(self, experiment: Experiment) -> dict[str, str]:
        reasons = super().unused(experiment)
        if "trained" not in self.directions:
            read = ("data", *TABLE_SETTINGS, "radius", "seed")
            reasons = dict.fromkeys(Experiment.model_fields.keys() - read, NOT_TRAINED)
        own = ("width", "model", "radius") if self.radii else ("width", "model")
        return reasons | dict.fromkeys(own, OWN_VALUES)

    def grid(self, experiment: Experiment) -> Grid:
        seeds = range(experiment.seed, experiment.seed + self.seeds)
        if seeds[-1] >= 2**32:
            raise InputError("seed plus seeds passes the largest seed, 2³² − 1. Lower seed.")
        radii = self.radii or (experiment.radius,)
        return Grid(self.directions, self.widths, radii, seeds, self.points, self.inputs)

    def held(self, grid: Grid) -> dict[Against, Any]:
        """The radius of the charts against width, and the width of those against radius."""
        return {
            "width": _nearest(grid.radii, self.shown_radius),
            "radius": _nearest(grid.widths, self.shown_width or grid.widths[-1]),
        }

    def report(self, runner: Runner) -> Report:
        return self.describe(Cells(self.grid(runner.experiment), runner).fill())

    def charts(self, cells: Cells) -> SweepCharts:
        """Works on a sweep under way too, once it has a cell."""
        results = Results(cells.grid, cells.table(), self.fit_from)
        constant, features = 1.0, results.features
        if self.inputs == "sphere" and features > 2:
            constant = bounds.explicit_constant(bounds.sphere_density(features), features)
        return SweepCharts(results, self.constant or constant, *_method(results, cells.runner))

    def describe(self, cells: Cells) -> Report:
        draw, grid, held = self.charts(cells), cells.grid, self.held(cells.grid)
        results, radius = draw.results, held["width"]
        charts = {name: draw.measure(kind, "width", radius) for name, kind in MEASURES.items()}
        for name, measure in MEASURES.items():
            charts[f"{name}-by-radius"] = draw.measure(measure, "radius", held["radius"])
        charts["ratio"] = draw.ratio(radius)
        if "trained" in grid.directions:
            charts["distance"] = draw.distance(held["radius"])
        if len(grid.widths) > 1 and len(grid.radii) > 1:
            charts |= {f"map-{kind}": draw.heat_map(kind) for kind in grid.directions}

        table, slopes = results.cells, results.slopes()
        bound = draw.constant * bounds.proposition_8(table["radius"], table["width"])
        table = table.assign(bound=bound, ratio=table["mean_squared_error"] / bound)
        columns = ["direction", "measure", "against", "width", "radius", *Slope._fields]
        numbers: dict[str, Any] = {"slopes": slopes, "constant": draw.constant}
        for kind in grid.directions:
            fits = {
                m.column: results.slope(m.column, kind, "width", radius) for m in MEASURES.values()
            }
            at_widest = table.query("direction == @kind and radius == @radius").tail(self.seeds)
            numbers[kind] = {
                "slope": {column: fit and fit.slope for column, fit in fits.items()},
                "ratio": float(at_widest["ratio"].mean()),
                "distance": float(at_widest["distance"].mean()),
            }
        numbers["sentences"] = {
            name: {each: _slope_note(results, measure, each, value) for each, value in held.items()}
            for name, measure in MEASURES.items()
        }
        tables = {"cells": table, "slopes": pd.DataFrame(slopes, columns=columns)}
        return Report(charts, tables, _notes(results, held, numbers), numbers)


class Lab(Sweep):
    """The sweep, with the quicker defaults of the app's page."""

    name = "lab"
    experiment_defaults: ClassVar[dict[str, Any]] = {"steps": 200, "radius": 1}

    radii: Radii = _radii((0.25, 0.5, 1, 2))
    seeds: int = _seeds(5)


def _nearest(values: tuple[Any, ...], wanted: float) -> Any:
    return min(values, key=lambda value: abs(np.log(value / wanted)))


def _method(results: Results, runner: Runner) -> tuple[str, dict[Direction, str]]:
    grid, experiment = results.grid, runner.experiment
    algorithm = Experiment.choices("algorithm")[experiment.algorithm].lower()
    kinds: dict[Direction, str] = {
        "trained": f"Trained: the last θ after {counted(experiment.steps, 'step')} "
        f"({algorithm}, {experiment.constraint}, κ = {experiment.kappa:g}).",
        "random": "Random: a uniform direction of length D.",
        "worst": "Worst case: the exact maximum over the ball, for each x on its own.",
    }
    sample = (
        f"{results.cells['points'].iloc[0]:,} {_ROWS[grid.inputs]} ({runner.table.story.title}, "
        f"d = {results.features}) and {counted(len(grid.seeds), 'seed')}"
    )
    return sample, kinds


def _slope_note(results: Results, measure: Measure, against: Against, held: Any) -> str:
    """One measure's slopes beside that of its bound. Empty if none could be fitted."""
    fits = _fits(results, measure.column, against, held)
    if not fits:
        return ""
    by_width = against == "width"
    symbol, at = ("m", f"D = {held:g}") if by_width else ("D", f"m = {held:,}")
    claimed = measure.power * (-0.5 if by_width else 3 if measure.of_output else 1)
    bound = "The paper's bound" if measure.of_output else "The corrected bound"
    measured = "; ".join(f"{KINDS[kind].lower()} {slope_text(fit)}" for kind, fit in fits.items())
    return (
        f"{bound} on the {measure.title.lower()} has slope {signed(claimed)} in {symbol}. "
        f"Measured at {at}: {measured}."
    )


def _fits(results: Results, column: str, against: Against, held: Any) -> dict[Direction, Slope]:
    fits = {kind: results.slope(column, kind, against, held) for kind in results.grid.directions}
    return {kind: fit for kind, fit in fits.items() if fit}


def _notes(results: Results, held: dict[Against, Any], numbers: dict[str, Any]) -> dict[str, str]:
    grid, notes = results.grid, dict[str, str]()
    symbols: dict[Against, str] = {"width": "m", "radius": "D"}
    for against, symbol in symbols.items():
        fits = _fits(results, "mean_squared_error", against, held[against])
        if not fits:
            continue
        notes[against] = numbers["sentences"]["squared-error"][against]
        if not all(fit.asymptotic for fit in fits.values()):
            radius = held["width"] if against == "width" else max(f.fit_to for f in fits.values())
            notes[f"{against}-too-narrow"] = (
                f"These networks are too narrow for the limiting slopes in {symbol}: at D = "
                f"{radius:g} those need m of {asymptotic_width(radius, results.features):,.0f} "
                "or more throughout the fitting range."
            )
    if results.fit_from and sum(width >= results.fit_from for width in grid.widths) < 2:
        notes["fit-from"] = (
            f"Fewer than two widths reach {results.fit_from:,}, so slopes cannot be fitted from "
            "there. The widest networks are used instead."
        )
    if "worst" in grid.directions and numbers["worst"]["ratio"] > 1:
        notes["above"] = (
            f"At m = {grid.widths[-1]:,} the worst case is {numbers['worst']['ratio']:.2g} times "
            "the bound. That does not refute the proposition: it averages one θ over smoothly "
            "spread x, while this θ is chosen anew for each x."
        )
    if "trained" in grid.directions:
        short = [r for r in grid.radii if not results.reached("trained", "width", r).all()]
        if short:
            distance = results.curve("distance", "trained", "width", short[0]).mean(axis=1).min()
            notes["not-reached"] = (
                f"Training did not always reach the edge of the ball at D = "
                f"{', '.join(f'{r:g}' for r in short)}: at D = {short[0]:g} it went as little as "
                f"{distance:.3g}. There the bound is drawn for a longer move than was made. "
                "Lower D, or take more steps."
            )
    if (results.cells["flipped_share"] == 0).any():
        notes["zeros"] = (
            "In some cells no gate flipped, so the error is exactly 0. Logarithmic axes cannot "
            "show that, and slopes leave those seeds out."
        )
    return notes
