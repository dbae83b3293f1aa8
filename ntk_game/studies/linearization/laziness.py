"""Where a network is lazy: its width counts only together with the scale α of its first weights."""

from typing import Annotated

import pandas as pd
from pydantic import Field

from ntk_game.experiment import Experiment
from ntk_game.models.model import model_class
from ntk_game.runner.runner import Runner
from ntk_game.scale import PAPERS_SCALE, Scale
from ntk_game.settings import setting
from ntk_game.studies.linearization.laziness_charts import (
    LazyMap,
    scalings_chart,
    slope_of,
)
from ntk_game.studies.linearization.sweep.cells import Method
from ntk_game.studies.linearization.sweep.grid import Grid, seed_range
from ntk_game.studies.linearization.sweep.options import (
    NOT_FOR_LINEAR,
    GridStudy,
    Widths,
    bending_model,
    points_setting,
    seeds_setting,
    widths_setting,
)
from ntk_game.studies.linearization.sweep.setup import Setup
from ntk_game.studies.linearization.sweep.slopes import SweepTable
from ntk_game.studies.study import Report
from ntk_game.typed_lists import RisingList


class Laziness(GridStudy):
    """The trained error against width under both scalings, and a map of where a network is lazy."""

    name = "laziness"
    chart_names = ("scalings", "map")
    table_names = ("cells", "map-cells")
    sets_itself = ("width", *Scale._fields)

    widths: Widths = widths_setting((16, 64, Experiment().width, 1024, 4096))
    alphas: RisingList[Annotated[float, Field(ge=0.001, le=1000)]] = setting(
        (0.0625, 0.25, 1, 4, 16),
        "Scales α",
        "The rows of the map. The paper's α = 1 is always one of them.",
        max_length=12,
    )
    seeds: int = seeds_setting(5)
    map_seeds: int = setting(
        1,
        "Seeds of the map",
        "It has a run for each, in every cell.",
        ge=1,
        le=100,
        stops=(1, 2, 3, 5, 10),
    )
    points: int = points_setting()

    def unused(self, experiment: Experiment) -> dict[str, str]:
        reasons = super().unused(experiment)
        if model_class(experiment).is_linear:
            reasons["model"] = NOT_FOR_LINEAR
        return reasons

    @property
    def mean_field(self) -> Scale:
        """The one with α = 1 at the narrowest width, so that both lines start alike."""
        return Scale(min(self.widths[0] ** 0.5, 1000.0), "mean-field")

    def grids(self, experiment: Experiment) -> list[Grid]:
        """One for each of the two scalings, and then one for each row of the map."""

        def grid(scale: Scale, seeds: int, judges: bool) -> Grid:
            return Grid(
                method=Method(bending_model(experiment), self.points, "test", None, scale, judges),
                directions=("trained",),
                widths=self.widths,
                radii=(experiment.radius,),
                seeds=seed_range(experiment.seed, seeds),
            )

        lines = [grid(scale, self.seeds, judges=False) for scale in (PAPERS_SCALE, self.mean_field)]
        alphas = sorted({*self.alphas, PAPERS_SCALE.alpha})
        return lines + [grid(Scale(alpha), self.map_seeds, judges=True) for alpha in alphas]

    def report(self, runner: Runner) -> Report:
        sweeps = [
            SweepTable(cells.grid, cells.table(), fit_from=1) for cells in self.filled(runner)
        ]
        lines = sweeps[:2]
        rows = sweeps[2:]
        charts = {"scalings": scalings_chart(lines, Setup(lines[0], runner))}
        notes = {"no-map": "A map needs two widths, two scales α and a model with gates."}
        if len(rows) > 1 and len(self.widths) > 1 and rows[0].has("flipped_share"):
            lazy_map = LazyMap(rows, self.mean_field, Setup(rows[0], runner))
            charts["map"] = lazy_map.chart()
            notes = lazy_map.notes()
        slopes = {sweep.grid.method.scale.scaling: slope_of(sweep) for sweep in lines}
        return Report(
            charts=charts,
            tables={"cells": _table(lines), "map-cells": _table(rows)},
            notes=notes,
            numbers={"slope": {name: fit and fit.slope for name, fit in slopes.items()}},
        )


def _table(sweeps: list[SweepTable]) -> pd.DataFrame:
    tables = [sweep.cells.assign(**sweep.grid.method.scale._asdict()) for sweep in sweeps]
    return pd.concat(tables, ignore_index=True).drop(columns="direction")
