"""Which cells a sweep has, how they are shared out as jobs, and what they will cost."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ntk_game.errors import InputError
from ntk_game.models.relu import bounds
from ntk_game.runner.runner import OPERATIONS_PER_SECOND, SECONDS_PER_STEP, Runner
from ntk_game.studies.linearization.sweep.cells import (
    Direction,
    Inputs,
    Job,
    Place,
    measured_rows,
    start_training,
)

MAX_WEIGHTS = 2**25
"""Width × features. Two jobs of this size fit in 2 GB."""
MAX_CELLS = 100_000
BYTES_PER_WEIGHT = 40
SECONDS_PER_CELL = 0.004
SECONDS_PER_SORTED = 3e-9
SECONDS_PER_FLIP = 6e-8
"""A rough model of one laptop core, for the time left and for what to refuse."""


@dataclass(frozen=True)
class Grid:
    directions: tuple[Direction, ...]
    widths: tuple[int, ...]
    """In rising order, as are the radii."""
    radii: tuple[float, ...]
    seeds: range
    points: int
    inputs: Inputs

    @property
    def size(self) -> int:
        return len(self.directions) * len(self.widths) * len(self.radii) * len(self.seeds)

    def places(self) -> list[Place]:
        return [Place(*p) for p in product(self.directions, self.widths, self.radii, self.seeds)]

    def jobs(self, missing: list[Place]) -> list[Job]:
        """Jobs that cover ``missing``, narrowest first."""
        shared: dict[tuple[Direction, int, int, float], list[Place]] = {}
        for place in missing:
            width = 0 if place.direction == "random" else place.width
            radius = place.radius if place.direction == "trained" else 0
            shared.setdefault((place.direction, place.seed, width, radius), []).append(place)
        jobs = [
            Job(
                direction,
                seed,
                tuple(sorted({place.width for place in places})),
                tuple(sorted({place.radius for place in places})),
                self.points,
                self.inputs,
            )
            for (direction, seed, *_), places in shared.items()
        ]
        return sorted(jobs, key=lambda job: job.widths[0])


@dataclass(frozen=True)
class Costs:
    features: int
    points: int
    steps: int
    operations_per_neuron: float
    """In one training step."""

    @classmethod
    def of(cls, grid: Grid, runner: Runner) -> "Costs":
        points, features = measured_rows(runner, grid.inputs, grid.points).shape
        trained = "trained" in grid.directions
        operations = start_training(runner, 1, grid.radii[0]).step_operations if trained else 0
        return cls(features, points, runner.experiment.steps, operations)

    def seconds(self, job: Job) -> float:
        width, cells = max(job.widths), len(job.widths) * len(job.radii)
        seconds = width * self.points * 4 * self.features / OPERATIONS_PER_SECOND
        if job.direction == "worst":
            seconds += width * self.points * SECONDS_PER_SORTED
        else:
            flips = width * self.points * bounds.random_flip_share(max(job.radii), float(width))
            seconds += flips * len(job.radii) * SECONDS_PER_FLIP
        if job.direction == "trained":
            step = width * self.operations_per_neuron / OPERATIONS_PER_SECOND + SECONDS_PER_STEP
            seconds += self.steps * step
        return float(seconds + cells * SECONDS_PER_CELL)


def duration(seconds: float) -> str:
    units = {"days": 86_400, "hours": 3600, "minutes": 60}
    name, size = next(((n, s) for n, s in units.items() if seconds >= 2 * s), ("seconds", 1))
    return f"{max(2, np.ceil(seconds / size)):,.0f} {name}"


def refuse_past_limits(grid: Grid, runner: Runner, threads: int) -> None:
    costs, widest = Costs.of(grid, runner), grid.widths[-1]
    one_seed = replace(grid, seeds=grid.seeds[:1])
    seconds = len(grid.seeds) * sum(map(costs.seconds, grid.jobs(one_seed.places()))) / threads
    gigabytes = 0.5 + widest * costs.features * BYTES_PER_WEIGHT / 1e9
    cost = f"This sweep would take about {duration(seconds)} and {gigabytes:,.1f} GB of memory"
    if widest * costs.features > MAX_WEIGHTS:
        raise InputError(
            f"{cost}. With {costs.features:,} features, widths can go up to "
            f"{MAX_WEIGHTS // costs.features:,}: lower widths."
        )
    if grid.size > MAX_CELLS:
        raise InputError(
            f"{cost}. It has {grid.size:,} cells, and the limit is {MAX_CELLS:,}: ask for fewer "
            "seeds, widths or radii."
        )
    if "trained" in grid.directions:
        try:
            start_training(runner, widest, grid.radii[0])
        except InputError as error:
            raise InputError(
                f"{cost}, but its widest network cannot be trained: {error} Lower widths, or "
                "leave trained out of directions."
            ) from None
    if seconds > runner.limit_seconds:
        raise InputError(
            f"{cost}, and the limit here is {duration(runner.limit_seconds)}. Lower widths, seeds, "
            "points or steps, or spread it over machines with ntk-game sweep --scheduler."
        )
