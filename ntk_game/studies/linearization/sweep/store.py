"""Fill a grid with cells, measuring only those that nobody has measured yet."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, Self

import pandas as pd

from ntk_game.experiment import TABLE_SETTINGS
from ntk_game.runner.cache import Key, cache
from ntk_game.runner.pool import Job, Workers, local_workers, run_jobs
from ntk_game.runner.runner import Runner
from ntk_game.scale import Scale
from ntk_game.studies.linearization.sweep.cells import (
    VERDICT,
    Cell,
    CellGroup,
    Direction,
    Place,
    measure,
)
from ntk_game.studies.linearization.sweep.grid import Costs, Grid, refuse_past_limits
from ntk_game.training.idle_settings import idle_for_algorithm

LOCAL_THREADS = 2
"""More would multiply the memory."""

LONG_SECONDS = 2
"""A shorter sweep, as estimated, would be over before a worker process had started."""

NOT_IN_A_RECIPE = {"data", "model", "width", "radius", "seed", *Scale._fields}
"""The table, the grid or a cell's place stands for these."""


class Cells:
    """A grid's cells so far. They are also in the cache, for any grid that shares some."""

    def __init__(self, grid: Grid, runner: Runner) -> None:
        self.grid = grid
        self.runner = runner
        self._recipes = {direction: self._recipe(direction) for direction in grid.directions}
        self._found: dict[Place, Cell] = {}

    def missing(self) -> list[Place]:
        """The places that nobody has measured. It first takes all that the cache has."""
        for place in self.grid.places():
            if cell := cache.get(self._key(place)):
                self._found[place] = cell
        return [place for place in self.grid.places() if place not in self._found]

    def table(self) -> pd.DataFrame:
        """One row for each cell that is known."""
        rows = [
            (*place, *self._found[place]) for place in self.grid.places() if place in self._found
        ]
        table = pd.DataFrame(rows, columns=[*Place._fields, *Cell._fields])
        return table if self.grid.method.judges else table.drop(columns=list(VERDICT))

    def fill(
        self,
        workers: Workers | None = None,
        finished: Callable[[list[Place]], None] = lambda places: None,
    ) -> Self:
        """`fill_together`, for this grid alone."""
        fill_together([self], workers, finished)
        return self

    def dump(self, places: Iterable[Place]) -> str:
        """These cells as lines of JSON, each with the recipe that it was measured under."""
        lines = ([self._recipes[place.direction], place, self._found[place]] for place in places)
        return "".join(f"{json.dumps(line)}\n" for line in lines)

    def load(self, text: str) -> int:
        """Take the cells of a `dump` that were measured under this recipe. Says how many."""
        count = 0
        for line in text.splitlines():
            with suppress(ValueError, TypeError):  # an interruption can tear a line
                recipe, place, cell = json.loads(line)
                if recipe == self._recipes.get(Place(*place).direction):
                    self.keep(place, cell)
                    count += 1
        return count

    def keep(self, where: Iterable[Any], what: Iterable[Any]) -> None:
        """Take one measured cell."""
        place, cell = Place(*where), Cell(*what)  # Dask and JSON both drop the fields' names
        self._found[place] = cell
        cache.put(self._key(place), cell)

    def _key(self, place: Place) -> Key:
        recipe = self._recipes[place.direction]
        return self.runner.table, "cell", recipe, self.runner.own_constraints, place

    def _recipe(self, direction: Direction) -> str:
        """A digest of all that decides a cell, apart from its place.

        A setting at its default is not in it, so that a new setting leaves saved cells valid.
        """
        method = self.grid.method
        experiment = self.runner.experiment
        given = experiment.differences().keys() - NOT_IN_A_RECIPE
        if not method.judges:
            given.discard("checkpoints")
        if direction == "trained":
            read = given - idle_for_algorithm(experiment).keys()
        else:
            read = given & set(TABLE_SETTINGS)
        settings = experiment.model_dump_json(include=read)

        table = self.runner.table
        meaning = sorted(table.defaults.items()), table.origin.categorical, table.test_only
        data = () if method.dimension else (table.fingerprint, meaning, settings)
        return hashlib.sha256(repr((method, data)).encode()).hexdigest()[:12]


def fill_together(
    parts: Sequence[Cells],
    workers: Workers | None = None,
    finished: Callable[[list[Place]], None] = lambda places: None,
) -> None:
    """Measure what is missing, narrowest first, and tell ``finished`` of each job's cells.

    The parts share one runner.
    """
    runner = parts[0].runner
    threads = (workers or local_workers(LOCAL_THREADS)).threads
    refuse_past_limits([cells.grid for cells in parts], runner, threads)
    costs = {cells: Costs.of(cells.grid, runner) for cells in parts}
    work = [(cells, group) for cells in parts for group in cells.grid.groups(cells.missing())]
    work.sort(key=lambda each: each[1].widths[0])
    jobs = [
        Job(partial(_measure, group), costs[cells].seconds(group), f"Width {group.widths[-1]:,}")
        for cells, group in work
    ]

    def keep(index: int, found: dict[Place, Cell]) -> None:
        cells, group = work[index]
        for place, cell in found.items():
            cells.keep(place, cell)
        finished(group.places)

    with ExitStack() as stack:
        if runner.asker and sum(job.seconds for job in jobs) > LONG_SECONDS:
            from ntk_game.runner.apart import workers_apart  # only the app pays for importing it

            workers = stack.enter_context(workers_apart(runner, threads))
        run_jobs(runner, jobs, workers or local_workers(threads), keep)


def _measure(group: CellGroup, runner: Runner) -> dict[Place, Cell]:
    """Visitors who ask for the same sweep at once share each group."""
    return runner.fetch(group, partial(measure, group, runner))
