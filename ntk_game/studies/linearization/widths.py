"""What the studies of the paper's network at a few widths share."""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.study import Study
from ntk_game.training.run import Run
from ntk_game.typed_lists import RisingList


class WidthComparison(Study):
    """Compares a few widths."""

    sets_itself = ("width", "model")
    experiment_defaults: ClassVar[dict[str, Any]] = {"data": "orchards", "radius": 5, "steps": 1000}

    widths: RisingList[Annotated[int, Field(ge=1, le=8192)]] = setting(
        (8, 64, 512), "Widths m", "Up to four, such as 8,64,512.", min_length=1, max_length=4
    )


class SeededWidthComparison(WidthComparison):
    """Compares a few widths, over several random starts."""

    seeds: int = setting(
        5,
        "Seeds",
        "Random starts behind the charts against width.",
        ge=1,
        le=100,
        stops=(1, 3, 5, 10, 30),
    )


def trained_network(runner: Runner, width: int) -> Run:
    """The experiment's run for the ReLU network, whose gates these studies are about."""
    return runner.using(model="network", width=width).run()
