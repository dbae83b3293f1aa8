"""Fill a grid with cells, measuring only those that nobody has measured yet."""

import hashlib
import json
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, suppress
from itertools import islice
from typing import Any

import pandas as pd

from ntk_game.experiment import TABLE_SETTINGS
from ntk_game.runner.runner import SLICE_SECONDS, Runner
from ntk_game.runner.workers import Workers, local_workers
from ntk_game.studies.linearization.sweep.cells import Cell, Direction, Job, Place
from ntk_game.studies.linearization.sweep.grid import Costs, Grid, refuse_past_limits

CELL_BYTES = 500
QUEUED_PER_THREAD = 4


class Cells:
    """A grid's cells so far. They are also cached on the table, for any grid that shares some."""

    def __init__(self, grid: Grid, runner: Runner) -> None:
        self.grid, self.runner = grid, runner
        self._recipes = {direction: self._recipe(direction) for direction in grid.directions}
        self._found: dict[Place, Cell] = {}

    def missing(self) -> list[Place]:
        for place in self.grid.places():
            if cell := self.runner.table.memo.get(self._key(place)):
                self._found[place] = cell
        return [place for place in self.grid.places() if place not in self._found]

    def table(self) -> pd.DataFrame:
        """One row for each cell that is known."""
        rows = [(*p, *self._found[p]) for p in self.grid.places() if p in self._found]
        return pd.DataFrame(rows, columns=[*Place._fields, *Cell._fields])

    def fill(
        self,
        workers: Workers | None = None,
        finished: Callable[[list[Place]], None] = lambda places: None,
    ) -> "Cells":
        """Measure what is missing, narrowest first, and tell ``finished`` of each job's cells."""
        with ExitStack() as stack:
            workers = workers or stack.enter_context(local_workers(self.runner))
            refuse_past_limits(self.grid, self.runner, workers.threads)
            jobs, costs = self.grid.jobs(self.missing()), Costs.of(self.grid, self.runner)
            done, total, waiting = 0.0, sum(map(costs.seconds, jobs)), iter(jobs)
            running: dict[Future[dict[Place, Cell]], Job] = {}
            while True:
                for job in islice(waiting, QUEUED_PER_THREAD * workers.threads - len(running)):
                    running[workers.submit(job)] = job
                if not running:
                    return self
                width = min(job.widths[-1] for job in running.values())
                self.runner.progress(done / total, f"Width {width:,}")
                for future in wait(running, SLICE_SECONDS, FIRST_COMPLETED).done:
                    job = running.pop(future)
                    for place, cell in future.result().items():
                        self._keep(place, cell)
                    done += costs.seconds(job)
                    finished(job.places)

    def dump(self, places: Iterable[Place]) -> str:
        """These cells as lines of JSON, each with the recipe that it was measured under."""
        lines = ([self._recipes[p.direction], p, self._found[p]] for p in places)
        return "".join(f"{json.dumps(line)}\n" for line in lines)

    def load(self, text: str) -> int:
        """Take the cells of a `dump` that were measured under this recipe. Says how many."""
        count = 0
        for line in text.splitlines():
            with suppress(ValueError, TypeError):  # an interruption can tear a line
                recipe, place, cell = json.loads(line)
                if recipe == self._recipes.get(Place(*place).direction):
                    self._keep(place, cell)
                    count += 1
        return count

    def _keep(self, where: Iterable[Any], what: Iterable[Any]) -> None:
        place, cell = Place(*where), Cell(*what)  # Dask and JSON both drop the fields' names
        self._found[place] = cell
        self.runner.table.memo.put(self._key(place), cell, CELL_BYTES)

    def _key(self, place: Place) -> tuple[Any, ...]:
        return "cell", self._recipes[place.direction], self.runner.own_constraints, place

    def _recipe(self, direction: Direction) -> str:
        """A digest of all that decides a cell, apart from its place."""
        settings = self.runner.experiment.model_dump_json(
            include=None if direction == "trained" else set(TABLE_SETTINGS),
            exclude={"data", "width", "radius", "seed", "model"},
        )
        table = self.runner.table
        meaning = sorted(table.defaults.items()), table.origin.categorical, table.test_only
        parts = table.fingerprint, meaning, self.grid.points, self.grid.inputs, settings
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
