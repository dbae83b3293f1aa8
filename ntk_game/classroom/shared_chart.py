"""A chart of the bound against width, to which each student adds one measurement."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ntk_game.charts.axes import log_axis, width_axis
from ntk_game.charts.chart import Chart, Series
from ntk_game.charts.style import FAINT, LIMIT
from ntk_game.data.builtin import built_in_table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.relu import bounds
from ntk_game.progress import Progress
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.sweep.measures import MEASURES, signed
from ntk_game.studies.linearization.sweep.store import Cells
from ntk_game.studies.linearization.sweep.study import Lab
from ntk_game.wording import counted

WIDTHS = Lab().widths
EXPERIMENT = Experiment(**Lab.experiment_defaults)
MEASURE = MEASURES["squared-error"]
TASK = (
    "How far does a network stray from its own linear approximation? Each of you trains one, and "
    "its error becomes a dot."
)


class Dot(NamedTuple):
    """One trained network."""

    width: int
    seed: int
    mean_squared_error: float

    @classmethod
    def measure(cls, width: int, seed: int, progress: Progress) -> "Dot":
        """It is the lab's cell for this width and seed."""
        if width not in WIDTHS:
            raise InputError(f"The chart has no width {width}.")
        runner = Runner.of(EXPERIMENT.replace(seed=seed), progress=progress)
        lab = Lab(widths=(width,), radii=(), seeds=1, directions=("trained",))
        cells = Cells(lab.grid(runner.experiment), runner).fill()
        return cls(width, seed, cells.table()[MEASURE.column].item())

    @property
    def bound(self) -> float:
        """Proposition 8's, with the constant 1."""
        return float(bounds.proposition_8(EXPERIMENT.radius, float(self.width)))


def suggested_width(seat: int) -> int:
    """Seats take the widths in turn, so that the chart fills evenly."""
    return WIDTHS[(seat - 1) % len(WIDTHS)]


@dataclass(eq=False)
class SharedChart:
    """A dot for each seat."""

    subject = "widths"
    _dots: dict[int, Dot] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """How many have contributed."""
        return len(self._dots)

    def keep(self, seat: int, dot: Dot) -> None:
        """In place of the seat's earlier one. The same network twice would count twice."""
        if any(dot == other for owner, other in self._dots.items() if owner != seat):
            raise InputError("Someone has added this very network. Choose another seed or width.")
        self._dots[seat] = dot

    def dot_of(self, seat: int) -> Dot | None:
        """None until the seat has contributed."""
        return self._dots.get(seat)

    def rows(self) -> list[dict[str, Any]]:
        """One for each dot."""
        return [
            {"activity": "shared chart", **dot._asdict(), "bound": dot.bound}
            for dot in sorted(self._dots.copy().values())
        ]

    def chart(self) -> Chart:
        """The bound alone, until there are dots."""
        dots = pd.DataFrame(self.rows(), columns=Dot._fields)
        dots = dots[dots["mean_squared_error"] > 0]  # 0 has no place on a log axis
        means = dots.groupby("width")["mean_squared_error"].mean()
        bound = bounds.proposition_8(EXPERIMENT.radius, np.array(WIDTHS, float))
        layers = [Series(MEASURE.bound.format(""), WIDTHS, bound, color=LIMIT, dash="dash")]
        if len(means) > 1:
            layers.append(Series("Mean at each width", means.index, means, color=FAINT))
        if len(dots):
            seeds = [f"Seed {seed}" for seed in dots["seed"]]
            errors = dots["mean_squared_error"]
            layers.append(
                Series("One network", dots["width"], errors, "points", weight=1.4, notes=seeds)
            )
        data = built_in_table(EXPERIMENT.data).story.title
        return Chart(
            "The room's bound against width",
            replace(width_axis(WIDTHS), range=(WIDTHS[0] / 1.3, WIDTHS[-1] * 1.3)),
            log_axis(MEASURE.axis, layers),
            layers,
            f"{counted(len(dots), 'network')}, trained on {data} for {EXPERIMENT.steps} steps at "
            f"D = {EXPERIMENT.radius:g}, and measured on test rows. {_slopes(means)}The bound is "
            "drawn with constant 1, which is not fitted, and its Assumption 7 fails on this data.",
        )


def _slopes(means: pd.Series) -> str:
    if len(means) < 2:
        return ""
    slope, _ = np.polyfit(np.log(means.index), np.log(means), 1)
    return f"A line through all the means has slope {signed(slope)}, and the bound has −0.50. "
