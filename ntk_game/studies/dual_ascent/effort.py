"""The game beside dual ascent, by the gradients that each has used."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ntk_game.charts.chart import Axis, Chart, Layer, Series
from ntk_game.charts.style import look
from ntk_game.evaluation.history import history, measured_run
from ntk_game.evaluation.mixtures import running_probabilities
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.dual_ascent.rounds import DualAscentStudy
from ntk_game.studies.dual_ascent.wording import LIMIT_RULE, VIOLATION, decimal, percent
from ntk_game.studies.over_seeds import SEED_TABLES, RepeatableStudy
from ntk_game.studies.study import Report
from ntk_game.training.run import Run


class Effort(NamedTuple):
    """The uniform mixture so far, at each checkpoint after step 0."""

    evaluations: np.ndarray
    """Gradients of single rows, with flipped rows counted and equal rows counted once."""
    violation: np.ndarray
    """On the training rows."""
    accuracy: np.ndarray
    """On the test rows."""


def effort(run: Run) -> Effort:
    """What a run had spent and reached at each checkpoint."""
    so_far = running_probabilities(run)[1:]
    return Effort(
        run.checkpoint_steps[1:] * run.batches.rows_per_step,
        run.task.violation(history(run).mixed(so_far).rates),
        history(run, "test").mixed(so_far).accuracy,
    )


def effort_charts(efforts: Mapping[str, Effort]) -> dict[str, Chart]:
    """``efforts`` are by algorithm."""
    named = {Experiment.choices("algorithm")[key]: effort for key, effort in efforts.items()}
    x = Axis("Gradient evaluations (one for each row in each step)", log=True)

    def lines(field: str, show: Callable[[float], str]) -> tuple[list[Layer], str]:
        layers: list[Layer] = [
            Series(name, e.evaluations, getattr(e, field), "line+points", weight=0.7, **look(index))
            for index, (name, e) in enumerate(named.items())
        ]
        ends = (
            f"{name} ends at {show(getattr(e, field)[-1])} after {e.evaluations[-1]:,} evaluations."
            for name, e in named.items()
        )
        return layers, " ".join(ends)

    violations, violation_summary = lines("violation", decimal)
    accuracies, accuracy_summary = lines("accuracy", percent)
    return {
        "violation": Chart(
            "Violation of the uniform mixture so far, on the training rows",
            x,
            Axis(VIOLATION),
            [*violations, LIMIT_RULE],
            violation_summary,
        ),
        "accuracy": Chart(
            "Test accuracy of the uniform mixture so far",
            x,
            Axis("Accuracy", percent=True),
            accuracies,
            accuracy_summary,
        ),
    }


class GameOrDual(DualAscentStudy, RepeatableStudy):
    """The game and dual ascent on one problem, by gradient evaluations."""

    name = "game-or-dual"
    is_long = True
    chart_names = ("violation", "accuracy")
    table_names = SEED_TABLES

    game_steps: int = setting(
        10_000,
        "Steps of the game",
        "The game takes many small steps, each on a few rows.",
        ge=100,
        le=1_000_000,
        stops=(1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000),
    )

    def unused(self, experiment: Experiment) -> dict[str, str]:
        return {}  # both algorithms run

    def one_seed(self, runner: Runner) -> Report:
        self.refuse_other_runs(runner)
        # A step size means something else in each algorithm, so the game keeps its preset's.
        game = {"steps": self.game_steps, "eta_theta": None, "eta_lambda": None, "changes": ()}
        settings: dict[str, Any] = {"game": game, "dual-ascent": {}}
        runs = {
            name: measured_run(part.using(algorithm=name, **settings[name]))
            for name, part in runner.each(list(settings), "Algorithm")
        }
        efforts = {name: effort(run) for name, run in runs.items()}
        numbers = {
            name: {field: values[-1].item() for field, values in spent._asdict().items()}
            for name, spent in efforts.items()
        }
        rows = {name: run.batches.rows_per_step for name, run in runs.items()}
        ratio = numbers["dual-ascent"]["evaluations"] / numbers["game"]["evaluations"]
        finding = (
            f"A step of the game looks at {rows['game']:,} sampled rows, and then moves the prices "
            f"at once. A step of dual ascent looks at all {rows['dual-ascent']:,} distinct rows, "
            f"and the prices wait for a whole inner solve. In all, dual ascent used "
            f"{decimal(ratio)} times as many gradient evaluations."
        )
        return Report(effort_charts(efforts), notes={"finding": finding}, numbers=numbers)
