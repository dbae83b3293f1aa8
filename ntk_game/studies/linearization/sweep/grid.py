"""Which cells a sweep has, how they are grouped into jobs, and what they will cost."""

from dataclasses import dataclass, replace
from itertools import product

from ntk_game.errors import InputError
from ntk_game.models.model import Model
from ntk_game.models.relu import bounds
from ntk_game.parts import MODELS
from ntk_game.runner.cost import duration, estimate
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.sweep.cells import (
    CellGroup,
    Direction,
    Inputs,
    Place,
    measured_rows,
    start_training,
)

MAX_WEIGHTS = 2**25
"""Width × features. Two jobs of this size fit in 2 GB."""
MAX_CELLS = 100_000
BYTES_PER_WEIGHT = 40


@dataclass(frozen=True)
class Grid:
    """Every combination of these is a cell."""

    model: str
    directions: tuple[Direction, ...]
    widths: tuple[int, ...]
    """In rising order, as are the radii."""
    radii: tuple[float, ...]
    seeds: range
    points: int
    inputs: Inputs

    @property
    def size(self) -> int:
        """The number of cells."""
        return len(self.directions) * len(self.widths) * len(self.radii) * len(self.seeds)

    def places(self) -> list[Place]:
        """Every cell's, with the seed changing fastest."""
        return [Place(*p) for p in product(self.directions, self.widths, self.radii, self.seeds)]

    def groups(self, missing: list[Place]) -> list[CellGroup]:
        """Groups that cover ``missing``, narrowest first."""
        shared: dict[tuple[Direction, int, int, float], list[Place]] = {}
        for place in missing:
            # A random direction's widths share one pass. So do radii, unless each is trained.
            width = 0 if place.direction == "random" else place.width
            radius = place.radius if place.direction == "trained" else 0
            shared.setdefault((place.direction, place.seed, width, radius), []).append(place)
        groups = [
            CellGroup(
                model=self.model,
                direction=direction,
                seed=seed,
                widths=tuple(sorted({place.width for place in places})),
                radii=tuple(sorted({place.radius for place in places})),
                points=self.points,
                inputs=self.inputs,
            )
            for (direction, seed, *_), places in shared.items()
        ]
        return sorted(groups, key=lambda group: group.widths[0])

    @property
    def model_class(self) -> type[Model]:
        """The kind of model whose errors are measured."""
        return MODELS[self.model].load()


@dataclass(frozen=True)
class Costs:
    """The sizes that decide how much work a group of cells is."""

    features: int
    points: int
    steps: int
    operations_per_neuron: float
    """In one training step."""

    @classmethod
    def of(cls, grid: Grid, runner: Runner) -> "Costs":
        """Refuses an experiment that cannot be trained, if the grid trains it."""
        points, features = measured_rows(runner, grid.inputs, grid.points).shape
        trained = "trained" in grid.directions
        operations = (
            start_training(runner, grid.model, 1, grid.radii[0]).step_operations if trained else 0
        )
        return cls(features, points, runner.experiment.steps, operations)

    def seconds(self, group: CellGroup) -> float:
        """As estimated."""
        width = max(group.widths)
        gates = width * self.points
        switched = gates * float(bounds.random_switched_share(max(group.radii), float(width)))
        is_worst = group.direction == "worst"
        steps = self.steps if group.direction == "trained" else 0
        return estimate(
            operations=4 * gates * self.features + steps * width * self.operations_per_neuron,
            steps=steps,
            sorted_numbers=gates if is_worst else 0,
            gathered_numbers=0 if is_worst else switched * len(group.radii),
            results=len(group.places),
        )


def refuse_past_limits(grid: Grid, runner: Runner, threads: int) -> None:
    """Raise, with the estimated cost, if a sweep is too wide, large or long."""
    costs = Costs.of(grid, runner)
    widest = grid.widths[-1]
    one_seed = replace(grid, seeds=grid.seeds[:1])
    seconds = len(grid.seeds) * sum(map(costs.seconds, grid.groups(one_seed.places()))) / threads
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
            start_training(runner, grid.model, widest, grid.radii[0])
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
