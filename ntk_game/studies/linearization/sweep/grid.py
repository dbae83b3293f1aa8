"""Which cells a sweep has, how they are grouped into jobs, and what they will cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from ntk_game.errors import InputError
from ntk_game.models.relu import bounds
from ntk_game.models.relu.search import search_operations
from ntk_game.runner.cost import duration, estimate
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.sweep.cells import (
    FITTING_ROWS,
    CellGroup,
    Direction,
    Method,
    Place,
)

MAX_WEIGHTS = 2**25
"""Width × features. Two jobs of this size fit in 2 GB."""
MAX_CELLS = 100_000
BYTES_PER_WEIGHT = 40


@dataclass(frozen=True)
class Grid:
    """Every combination of these is a cell."""

    method: Method
    directions: tuple[Direction, ...]
    widths: tuple[int, ...]
    """In rising order, as are the radii."""
    radii: tuple[float, ...]
    seeds: range

    @property
    def size(self) -> int:
        """The number of cells."""
        return len(self.directions) * len(self.widths) * len(self.radii) * len(self.seeds)

    def places(self) -> list[Place]:
        """Every cell's, with the seed changing fastest."""
        return [Place(*p) for p in product(self.directions, self.widths, self.radii, self.seeds)]

    def groups(self, missing: list[Place]) -> list[CellGroup]:
        """Groups that cover ``missing``."""
        shared: dict[tuple[Direction, int, int, float], list[Place]] = {}
        for place in missing:
            # A random direction's widths share one pass. So do radii, unless each has its own θ.
            width = 0 if place.direction == "random" else place.width
            radius = place.radius if place.direction in ("trained", "searched") else 0
            shared.setdefault((place.direction, place.seed, width, radius), []).append(place)
        return [
            CellGroup(
                method=self.method,
                direction=direction,
                seed=seed,
                widths=tuple(sorted({place.width for place in places})),
                radii=tuple(sorted({place.radius for place in places})),
            )
            for (direction, seed, *_), places in shared.items()
        ]


def seed_range(first: int, count: int) -> range:
    """A grid's seeds."""
    if first + count > 2**32:
        raise InputError("seed plus seeds passes the largest seed, 2³² − 1. Lower seed.")
    return range(first, first + count)


@dataclass(frozen=True)
class Costs:
    """The sizes that decide how much work a group of cells is."""

    features: int
    points: int
    steps: int
    operations_per_neuron: float
    """In training one network, and in judging it if that is asked for."""

    @classmethod
    def of(cls, grid: Grid, runner: Runner) -> "Costs":
        """Refuses an experiment that cannot be trained, if the grid trains it."""
        method = grid.method
        points, features = method.measured_rows(runner).shape
        steps = runner.experiment.steps
        operations = 0.0
        if "trained" in grid.directions:
            run = method.start_training(runner, 1, grid.radii[0])
            operations = steps * run.step_operations
            if method.judges:
                rows = run.planned_checkpoints * len(run.dataset.train.x)
                operations += rows * run.model.row_operations
        return cls(features, points, steps, operations)

    def seconds(self, group: CellGroup) -> float:
        """As estimated."""
        width = max(group.widths)
        radius = max(group.radii) / group.method.scale.at(width)
        gates = width * self.points
        switched = gates * float(bounds.random_switched_share(radius, float(width)))
        operations = 4.0 * gates * self.features
        if group.direction == "trained":
            operations += width * self.operations_per_neuron
        elif group.direction == "searched":
            operations += search_operations(width, self.features, radius, FITTING_ROWS)
        is_worst = group.direction == "worst"
        return estimate(
            operations=operations,
            steps=self.steps if group.direction == "trained" else 0,
            sorted_numbers=gates if is_worst else 0,
            gathered_numbers=0 if is_worst else switched * len(group.radii),
            results=len(group.places),
        )

    def of_grid(self, grid: Grid) -> float:
        """The estimated seconds of all its cells, one after another."""
        one_seed = replace(grid, seeds=grid.seeds[:1])
        return len(grid.seeds) * sum(map(self.seconds, grid.groups(one_seed.places())))


def refuse_past_limits(grids: Sequence[Grid], runner: Runner, threads: int) -> None:
    """Raise, with the estimated cost, if a sweep over these grids is too wide, large or long."""
    costs = {grid: Costs.of(grid, runner) for grid in grids}
    seconds = sum(own.of_grid(grid) for grid, own in costs.items()) / threads
    size = sum(grid.size for grid in grids)
    widest = max(grid.widths[-1] for grid in grids)
    features = max(own.features for own in costs.values())
    gigabytes = 0.5 + widest * features * BYTES_PER_WEIGHT / 1e9
    cost = f"This sweep would take about {duration(seconds)} and {gigabytes:,.1f} GB of memory"
    if widest * features > MAX_WEIGHTS:
        raise InputError(
            f"{cost}. With {features:,} features, widths can go up to "
            f"{MAX_WEIGHTS // features:,}: lower widths."
        )
    if size > MAX_CELLS:
        raise InputError(
            f"{cost}. It has {size:,} cells, and the limit is {MAX_CELLS:,}: ask for fewer "
            "seeds, widths or radii."
        )
    if trained := next((grid for grid in grids if "trained" in grid.directions), None):
        try:
            trained.method.start_training(runner, widest, trained.radii[0])
        except InputError as error:
            way_out = ", or leave trained out of directions" if len(grids) == 1 else ""
            raise InputError(
                f"{cost}, but its widest network cannot be trained: {error} Lower widths{way_out}."
            ) from None
    if seconds > runner.limit_seconds:
        raise InputError(
            f"{cost}, and the limit here is {duration(runner.limit_seconds)}. Lower widths, seeds, "
            "points or steps, or spread it over machines with ntk-game sweep --scheduler."
        )
