"""What each referee does to the oscillation."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ntk_game.charts import style
from ntk_game.charts.axes import step_axis
from ntk_game.charts.chart import Axis, Chart, Rule, Series
from ntk_game.evaluation.history import history, measured_run
from ntk_game.experiment import Experiment
from ntk_game.parts import REFEREES
from ntk_game.runner.pool import map_parallel
from ntk_game.runner.runner import Runner
from ntk_game.studies.over_seeds import SEED_TABLES, RepeatableStudy
from ntk_game.studies.play.timeline import two_recalls
from ntk_game.studies.study import Report, refuse_if_unconstrained
from ntk_game.training.run import Run

SETTLED = 0.5
"""The swing is measured from this share of the steps on."""


class Referees(RepeatableStudy):
    """One game under each referee: the orbit of two recalls, and the size of its swing."""

    name = "referees"
    is_long = True
    chart_names = ("gaps", "orbit-N")
    table_names = ("swings", *SEED_TABLES)
    sets_itself = ("referee", "algorithm")
    experiment_defaults: ClassVar[dict[str, Any]] = {
        "step_sizes": "oscillating",
        "eta_lambda": 0.1,
        "gain": 1,
        "smoothing": 0.9,
        "batch_size": 256,
        "steps": 2000,
    }

    def unused(self, experiment: Experiment) -> dict[str, str]:
        """Whatever one referee reads is used."""
        return super().unused(experiment.replace(algorithm="game", referee="pi"))

    def one_seed(self, runner: Runner) -> Report:
        runner = runner.using(algorithm="game")
        refuse_if_unconstrained(runner)
        variations = [{"referee": name} for name in REFEREES]
        runs = map_parallel(runner, measured_run, variations, way_out="Lower steps or width.")
        orbits = [_Orbit(run) for run in runs]
        reach = np.concatenate([orbit.recalls[:, 1:] for orbit in orbits], axis=1)
        shown = max(reach.min() - 0.02, 0), min(reach.max() + 0.02, 1)
        charts = {"gaps": _gaps_chart(orbits)}
        charts |= {f"orbit-{n}": orbit.chart(shown) for n, orbit in enumerate(orbits, 1)}

        table = pd.DataFrame(
            {
                "referee": list(REFEREES),
                "mean_gap": [orbit.late_gaps.mean() for orbit in orbits],
                "swing": [orbit.late_gaps.std() for orbit in orbits],
            }
        )
        calmest = orbits[int(table["swing"].argmin())]
        note = (
            f"The calmest referee here: {calmest.title}. Part of each swing is the batches' own "
            "noise, which no referee removes. Smaller batches add more of it."
        )
        if not runner.experiment.kappa:
            note = "At κ = 0 no referee can charge anything, so the runs are the same."
        numbers = table.set_index("referee").to_dict()
        return Report(charts, {"swings": table}, {"calmest": note}, numbers)


class _Orbit:
    """Two recalls of the current model, through one run."""

    def __init__(self, run: Run) -> None:
        (self.first, x), (self.second, y) = two_recalls(history(run))
        self.title = REFEREES[run.experiment.referee].title
        self.steps = run.checkpoint_steps
        self.recalls = np.array([x, y])
        self.is_late = self.steps >= SETTLED * run.step
        self.late_gaps = (x - y)[self.is_late]

    def chart(self, shown: tuple[float, float]) -> Chart:
        x, y = self.recalls
        late = self.is_late
        until_late = slice(late.argmax() + 1)
        layers = [
            Series("Equal", shown, shown, color=style.LIMIT, dash="dash", weight=0.6),
            Series("First half", x[until_late], y[until_late], color=style.FAINT, weight=0.35),
            Series("Second half", x[late], y[late], weight=0.8),
        ]
        return Chart(
            self.title,
            Axis(f"Recall, {self.first}", range=shown, percent=True),
            Axis(f"Recall, {self.second}", range=shown, percent=True),
            layers,
            f"In the second half the difference swings by {100 * self.late_gaps.std():.1f} points "
            f"(its standard deviation), around {100 * self.late_gaps.mean():z.1f}.".replace(
                "-", "−"
            ),
        )


def _gaps_chart(orbits: list[_Orbit]) -> Chart:
    first = orbits[0]
    lines = [
        Series(
            orbit.title, orbit.steps, np.subtract(*orbit.recalls), weight=0.7, **style.look(index)
        )
        for index, orbit in enumerate(orbits)
    ]
    swings = "; ".join(f"{each.title} {100 * each.late_gaps.std():.1f}" for each in orbits)
    return Chart(
        "The same swings against time",
        step_axis(first.steps[-1]),
        Axis("Difference in recall", percent=True),
        [*lines, Rule("Equal", y=0)],
        f"The current model's training recall for {first.first}, minus that for {first.second}. "
        f"Swings in the second half, in points: {swings}.",
    )
