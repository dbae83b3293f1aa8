"""How a sweep was made, in the words that let its figures stand alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ntk_game.experiment import Experiment
from ntk_game.parts import MODELS
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.premise_checks import share_on_one_plane
from ntk_game.studies.linearization.sweep.cells import Direction
from ntk_game.studies.linearization.sweep.slopes import SweepTable
from ntk_game.wording import counted

CHECKED_ROWS = 5000
_ROWS = {"test": "test rows", "train": "training rows", "sphere": "points uniform on the sphere"}
_OTHER_ROWS = {"test": "training rows", "train": "test rows", "sphere": "other points"}


class Premise(NamedTuple):
    """How Assumption 7 stands on the measured rows."""

    fails: bool
    sentence: str


@dataclass(frozen=True, eq=False)
class Setup:
    """For a sweep that has at least one cell."""

    results: SweepTable
    runner: Runner

    @property
    def data(self) -> str:
        """What the errors are measured on, for a title."""
        if self.results.grid.method.inputs == "sphere":
            return f"a sphere with d = {self.results.features}"
        return self.runner.table.story.title

    @property
    def subject(self) -> str:
        """The data, and the scale if it is not the paper's."""
        scale = self.results.grid.method.scale
        return self.data if scale.is_papers else f"{self.data}, {scale}"

    @property
    def sample(self) -> str:
        """What the means are over."""
        grid = self.results.grid
        method = grid.method
        details = [] if method.model == Experiment().model else [MODELS[method.model].title]
        if not method.dimension:
            details.append(self.runner.table.story.title)
        details.append(f"d = {self.results.features}")
        points = self.results.cells["points"].iloc[0]
        seeds = counted(len(grid.seeds), "seed")
        return f"{points:,} {_ROWS[method.inputs]} ({', '.join(details)}) and {seeds}"

    @property
    def kinds(self) -> dict[Direction, str]:
        """A sentence that defines each kind of θ."""
        experiment = self.runner.experiment
        algorithm = Experiment.choices("algorithm")[experiment.algorithm].lower()
        others = _OTHER_ROWS[self.results.grid.method.inputs]
        return {
            "trained": f"Trained: the last θ after {counted(experiment.steps, 'step')} "
            f"({algorithm}, {experiment.constraint}, κ = {experiment.kappa:g}).",
            "random": "Random: a uniform direction of length D.",
            "one-sided": "One-sided: the same, moving only the neurons with b = +1.",
            "searched": f"Searched: the one θ with the largest squared error that ascent found on "
            f"{others}; a lower estimate of the worst.",
            "worst": "Worst case: the exact maximum over the ball, for each x on its own.",
        }

    @property
    def method(self) -> str:
        """The sample and the kinds of θ, as sentences."""
        grid = self.results.grid
        kinds = " ".join(self.kinds[kind] for kind in grid.directions)
        return f"Means over {self.sample}. {kinds}"

    @cached_property
    def premise(self) -> Premise:
        """Proposition 8 needs Assumption 7: that thin slabs through 0 hold few rows."""
        inputs = self.results.grid.method.inputs
        if inputs == "sphere" and self.results.features == 2:
            return Premise(
                False,
                "The bound's Assumption 7 holds on a circle, but there its proof needs a further "
                "factor of √log m.",
            )
        if inputs == "sphere":
            return Premise(False, "The bound's Assumption 7 holds on the sphere.")

        runner = self.runner
        x = runner.dataset.split(inputs).x[:CHECKED_ROWS]
        share = runner.fetch(("on one plane", inputs), lambda: share_on_one_plane(x))
        if share:
            return Premise(
                True,
                f"The bound assumes that no plane through 0 holds many rows. This Assumption 7 "
                f"fails on {self.data}, where {share:.0%} of the {_ROWS[inputs]} lie on one. So "
                "its line is a reference here, not a guarantee.",
            )
        return Premise(
            False,
            "The bound assumes that no plane through 0 holds many rows. No such plane was found "
            f"in {self.data}, though a finite table cannot confirm this Assumption 7.",
        )
