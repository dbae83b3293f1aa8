"""The Play page's charts, as they stand at one step."""

import numpy as np
import pandas as pd

from ntk_game.charts.boundary import boundary_chart
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import checkpoint_steps, multipliers
from ntk_game.evaluation.mixtures import uniform
from ntk_game.evaluation.results import classifier_table
from ntk_game.evaluation.verdict.verdict import judge
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.play.summary import summary_sentence
from ntk_game.studies.play.timeline import Timeline
from ntk_game.studies.study import Report, Study
from ntk_game.training.run import Run


def history_table(run: Run) -> pd.DataFrame:
    """One row a checkpoint, measured on the training rows."""
    timeline, task = Timeline(run), run.task
    now, moved = timeline.current, drift(run)
    columns = {
        "step": timeline.steps,
        "loss": now.loss,
        "accuracy": now.accuracy,
        "violation": task.violation(now.rates),
        **{metric.name: metric.read(task.values(now.rates)) for metric in task.metrics},
        **{f"recall, {name}": now.shares(i)["tpr"] for i, name in enumerate(run.dataset.groups)},
        **{
            f"λ, {g.name}": lam
            for g, lam in zip(task.inequalities, multipliers(run).T, strict=False)
        },
        "distance": moved.distance,
        "mean_abs_error": moved.mean_error,
    }
    return pd.DataFrame(columns)


def checkpoint_at(run: Run, step: int) -> int:
    """The number of the last checkpoint at or before ``step``."""
    return int(np.searchsorted(checkpoint_steps(run), step, side="right")) - 1


class OneRun(Study):
    """One run: its rates, loss, multipliers, distance and linearization error against time."""

    name = "run"
    chart_names = (
        *("rates", "rates-N", "multipliers", "loss", "distance", "error"),
        *("orbit", "boundary", "infeasible", "residual", "surrogates"),
    )
    table_names = ("classifiers", "history")
    at: int | None = setting(None, "Step shown", "By default, the last.", ge=0, le=10_000_000)
    show_surrogates: bool = setting(
        False,
        "Chart the surrogates",
        "Draw each exact rate beside the bound that the network sees.",
    )
    show_orbit: bool = setting(
        False, "Chart the orbit", "Draw one group's recall against the other's on 2-D data too."
    )

    def idle_settings(self, experiment: Experiment) -> dict[str, str]:
        idle = super().idle_settings(experiment)
        if self.show_orbit:
            idle["show_orbit"] = "show_orbit is for the Play page. Here the orbit is always drawn."
        return idle

    def report(self, runner: Runner) -> Report:
        run, notes = runner.run(), {}
        if self.at is not None:
            run = run.rewound(checkpoint_at(run, self.at))
        if run.finished:
            baseline = runner.unconstrained().run(measured=False)
            verdict = judge(uniform(run), explained=False)
            notes = {"outcome": summary_sentence(run, baseline), "verdict": verdict.headline}
        charts = Timeline(run).charts(self.show_surrogates)
        if run.dataset.axes_2d:
            charts["boundary"] = boundary_chart(run)
        tables = {"classifiers": classifier_table(run), "history": history_table(run)}
        return Report(charts, tables, notes)
