"""The paper's Figure 2, recomputed: how the recalls swing during training."""

from typing import Any, ClassVar

import numpy as np

from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.charts.style import look
from ntk_game.evaluation.history import history, measured_run
from ntk_game.evaluation.mixtures import uniform
from ntk_game.runner.runner import Runner
from ntk_game.studies.over_seeds import SEED_TABLES, RepeatableStudy
from ntk_game.studies.study import Report
from ntk_game.training.run import Run


def _swing(run: Run) -> float:
    """The standard deviation of a group's recall after the burn-in, averaged over groups."""
    recalls = history(run, "train", uniform(run).members).known_recalls
    return float(np.mean([recall.std() for recall in recalls.values()]))


def _recall_chart(run: Run, title: str, span: tuple[float, float]) -> Chart:
    steps = run.checkpoint_steps
    lines = [
        Series(name, steps, line, weight=0.75, **look(index))
        for index, (name, line) in enumerate(history(run).known_recalls.items())
    ]
    summary = f"A group's recall has a standard deviation of {100 * _swing(run):.1f} points."
    y_axis = Axis("Recall on training rows", range=span, percent=True)
    return Chart(title, Axis("Step"), y_axis, lines, summary)


class FigureTwo(RepeatableStudy):
    """Figure 2: the loss and each group's recall during training, with and without ξ."""

    name = "figure-2"
    chart_names = ("recall", "loss", "without-xi")
    table_names = SEED_TABLES
    experiment_defaults: ClassVar[dict[str, Any]] = {"step_sizes": "oscillating"}

    def one_seed(self, runner: Runner) -> Report:
        run = measured_run(runner)
        loss = history(run).loss
        settled = loss[uniform(run).members]
        summary = (
            f"After the first tenth it stays between {settled.min():.3f} and {settled.max():.3f}."
        )
        line = Series("Training loss", run.checkpoint_steps, loss, weight=0.75)
        recalls = np.array(list(history(run, "train", uniform(run).members).known_recalls.values()))
        span = max(recalls.min() - 0.05, 0), min(recalls.max() + 0.05, 1)
        charts = {
            "recall": _recall_chart(run, "Figure 2: recall", span),
            "loss": Chart("Figure 2: loss", Axis("Step"), Axis("Loss"), [line], summary),
        }
        numbers = {"swing": _swing(run)}
        notes = {}
        has_xi = "eliminate_xi" in run.algorithm.own_settings and not run.experiment.eliminate_xi
        if has_xi and run.task.rates and run.task.problem.is_linear:
            direct = measured_run(runner.using(eliminate_xi=True))
            charts["without-xi"] = _recall_chart(direct, "The same run with ξ eliminated", span)
            numbers["swing_without_xi"] = _swing(direct)
            notes["finding"] = (
                "The paper reads oscillation as a sign that no single model can satisfy the game. "
                "But the bookkeeper ξ and the referee λ chase each other in circles even when the "
                "network is frozen. Eliminating ξ, with the same step sizes, takes the swing from "
                f"{100 * _swing(run):.1f} to {100 * _swing(direct):.1f} points."
            )
        return Report(charts, {}, notes, numbers)
