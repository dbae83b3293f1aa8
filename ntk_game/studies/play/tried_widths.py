"""The bound against width, from the widths that a visitor has tried."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import nan
from typing import Any

import numpy as np

from ntk_game.charts import style
from ntk_game.charts.axes import width_axis
from ntk_game.charts.chart import Chart, Layer, Series
from ntk_game.errors import InputError
from ntk_game.evaluation.drift import PROBE_ROWS, drift
from ntk_game.models.model import model_class
from ntk_game.runner.runner import Runner
from ntk_game.studies.play.timeline import BOUND, error_axis, error_bound

MOST_TRIED = 8
ERROR = "final error"
TICKS = (8, 64, 512, 4096)


def with_width(tried: Sequence[int], width: int) -> tuple[int, ...]:
    """The latest few widths, once this one has been tried too."""
    return (*(each for each in tried if each != width), width)[-MOST_TRIED:]


@dataclass(frozen=True)
class TriedWidths:
    """Each is trained under the runner's other settings, so that only the width differs."""

    runner: Runner
    tried: Sequence[int]

    @cached_property
    def widths(self) -> list[int]:
        """With the runner's own, in rising order."""
        return sorted({*self.tried, self.runner.experiment.width})

    @property
    def radius(self) -> float:
        """The run's last. It holds throughout here, as the bound and the lab assume."""
        experiment = self.runner.experiment
        return experiment.at(experiment.steps).radius

    @cached_property
    def _steady(self) -> Runner:
        changes = [change for change in self.runner.experiment.changes if change.name != "radius"]
        return self.runner.using(radius=self.radius, changes=changes)

    @cached_property
    def _runners(self) -> dict[int, Runner]:
        return {width: self._steady.using(width=width) for width in self.widths}

    def training(self) -> Iterator[None]:
        """Measure the widths that have not been, and pause before each slice of the work."""
        for runner in self.unmeasured():
            error = yield from _final_error(runner)
            runner.fetch(ERROR, partial(float, error))

    def unmeasured(self) -> list[Runner]:
        """The runner's own width comes first, since that run is at hand."""
        own = self.runner.experiment.width
        runners = (self._runners[width] for width in dict.fromkeys([own, *self.widths]))
        return [runner for runner in runners if runner.peek(ERROR) is None]

    def errors(self) -> dict[int, float]:
        """The mean |y − y⁰| after training, at each width for which it is known and above 0."""
        found = {width: runner.peek(ERROR) or nan for width, runner in self._runners.items()}
        return {width: error for width, error in found.items() if error > 0}

    def chart(self) -> Chart:
        """A dot for each width, with a ring around the runner's own."""
        errors = self.errors()
        experiment = self._steady.experiment
        ends = np.array([min(4, self.widths[0] / 1.5), max(8192, 1.5 * self.widths[-1])])
        dots = Series("Measured", list(errors), list(errors.values()), "line+points", weight=1.2)
        layers: list[Layer] = [replace(dots, end_label="Measured")]
        if own := errors.get(experiment.width):
            ring = Series(
                "Present width", [experiment.width], [own], "points", marker="circle-open"
            )
            layers.append(replace(ring, weight=2.4, legend=False))
        if model_class(experiment).in_paper and experiment.scale.is_papers:
            bound = error_bound(self.radius, ends)
            layers.append(
                Series(BOUND, ends, bound, color=style.LIMIT, dash="dash", end_label="Bound")
            )
        measured = "; ".join(f"{error:.2g} at m = {width:,}" for width, error in errors.items())
        return Chart(
            "Error against width",
            replace(width_axis(TICKS), range=tuple(ends)),
            error_axis(self.radius, np.array(dots.y)),
            layers,
            f"The mean |y − y⁰| after training with D = {self.radius:g} and one seed: "
            f"{measured or 'not measured yet'}. The ring marks the present width.",
        )

    def lab_settings(self) -> dict[str, Any]:
        """With which the lab's sweep measures these same dots."""
        changed = self._steady.experiment.differences()
        shared = {name: changed[name] for name in changed.keys() - {"width", "radius"}}
        return shared | {
            "steps": self._steady.experiment.steps,
            "widths": self.widths,
            "radii": [self.radius],
            "seeds": 1,
            "directions": ["trained"],
            "points": PROBE_ROWS,
        }


def _final_error(runner: Runner) -> Generator[None, None, float]:
    """NaN for a width that is too large to train here."""
    yield
    try:
        run = runner.begin()
    except InputError:
        return nan
    while not run.finished:
        run = runner.advance(run)
        yield
    return drift(run, [-1]).mean_error[0]
