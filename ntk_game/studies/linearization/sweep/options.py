"""The options that the studies over a grid share, and their base."""

from typing import Annotated, Any

from pydantic import Field

from ntk_game.experiment import Experiment
from ntk_game.models.model import model_class
from ntk_game.resources import ASSETS
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.linearization.sweep.cells import Direction
from ntk_game.studies.linearization.sweep.grid import Grid
from ntk_game.studies.linearization.sweep.measures import KINDS
from ntk_game.studies.linearization.sweep.store import Cells, fill_together
from ntk_game.studies.study import Study
from ntk_game.typed_lists import RisingList

SAVED_CELLS = ASSETS / "lab" / "default-sweep.jsonl"
"""The lab's default cells, so that its sections open at once. Nothing but the page reads them."""

NOT_FOR_LINEAR = "a linear model has no linearization error"
USUAL_WIDTHS = (16, 64, 256, 1024, 4096, 16_384)
USUAL_POINTS = 1000

# Loose limits here let a sweep that is too large be refused with its cost.
Widths = RisingList[Annotated[int, Field(ge=1, le=2**50)]]


def widths_setting(default: tuple[int, ...] = USUAL_WIDTHS) -> Any:
    """The option ``widths``."""
    return setting(default, "Widths m", "Such as 16,256,4096.", min_length=1, max_length=32)


def seeds_setting(default: int) -> Any:
    """The option ``seeds``."""
    return setting(
        default,
        "Seeds",
        "How many, counting up from the seed setting.",
        ge=1,
        le=1_000_000,
        stops=(1, 2, 3, 5, 8, 10, 20, 50),
    )


def points_setting() -> Any:
    """The option ``points``."""
    return setting(
        USUAL_POINTS,
        "Points",
        "The most x at which the error is measured.",
        ge=1,
        le=20_000,
        stops=(100, 300, 1000, 3000, 10_000),
    )


def directions_setting(default: tuple[Direction, ...]) -> Any:
    """The option ``directions``."""
    return setting(
        default,
        "Kinds of move θ",
        "Where training ends; a random direction of length D; one that moves the neurons of one "
        "sign; the worst single θ that a search finds; the worst θ for each x.",
        names={str(kind): title for kind, title in KINDS.items()},
        min_length=1,
        max_length=10,
    )


def bending_model(experiment: Experiment) -> str:
    """The experiment's model. One that is linear gives way to the default."""
    return Experiment().model if model_class(experiment).is_linear else experiment.model


class GridStudy(Study):
    """A study whose work is to fill some grids with cells."""

    def grids(self, experiment: Experiment) -> list[Grid]:
        """All that it measures."""
        raise NotImplementedError

    def cells(self, runner: Runner) -> list[Cells]:
        """One for each grid, not yet filled."""
        return [Cells(grid, runner) for grid in self.grids(runner.experiment)]

    def filled(self, runner: Runner) -> list[Cells]:
        """The same, with every cell measured."""
        parts = self.cells(runner)
        fill_together(parts)
        return parts
