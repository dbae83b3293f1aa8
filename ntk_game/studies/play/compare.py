"""Up to four pinned runs on one table, overlaid and side by side."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
from pydantic import field_validator

from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.charts.style import look
from ntk_game.data.dataset import SPLITS, SplitName
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import Performance
from ntk_game.evaluation.mixtures import uniform
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.problems.levels import LEVELS
from ntk_game.runner.runner import Runner
from ntk_game.settings import CommaList, as_text, setting
from ntk_game.studies.play.timeline import Timeline
from ntk_game.studies.study import Report, Study
from ntk_game.training.run import Run

LETTERS = "ABCD"
MOST_PINS = len(LETTERS)


def pinned_settings(pin: str) -> dict[str, Any]:
    """The settings in a text such as ``kappa=0.1&width=64``."""
    values: dict[str, Any] = dict(parse_qsl(pin, strict_parsing=True))
    if values.keys() & {"data", *TABLE_SETTINGS}:
        raise ValueError("The runs share their data, so a pin cannot choose data or columns")
    Experiment(**values)
    return values


def _pinned(runner: Runner, pin: str) -> Runner:
    """What a pin does not name is the experiment's. A level stays with its own constraint."""
    settings = pinned_settings(pin)
    if "constraint" in settings:
        runner = replace(runner, experiment=runner.experiment.with_defaults(LEVELS))
    return runner.using(**settings)


def recall_gap(performance: Performance) -> np.ndarray:
    """The highest group's recall minus the lowest's, whatever the run's constraint."""
    groups = performance.groups_with_recall
    return np.ptp([performance.shares(g)["tpr"] for g in groups] or [0 * performance.loss], axis=0)


class Quantity(NamedTuple):
    title: str
    read: Callable[[Run, Performance, SplitName], np.ndarray]
    is_share: bool = True


ACCURACY = Quantity("Accuracy", lambda run, figures, split: figures.accuracy)


def _aim(runs: list[Run]) -> Quantity:
    """What the runs are after: the metric or the objective that they share."""
    metrics = [run.task.metrics[0] for run in runs if run.task.metrics]
    objectives = {run.experiment.objective for run in runs}
    if len(metrics) == len(runs) and len({metric.name for metric in metrics}) == 1:

        def metric(run: Run, figures: Performance, split: SplitName) -> np.ndarray:
            return run.task.metrics[0].read(run.task.values(figures.rates, split))

        name = metrics[0].name
        return Quantity(name[0].upper() + name[1:], metric, metrics[0].is_share)
    if len(objectives) == 1 and objectives != {"loss"}:
        title = objectives.pop().capitalize()
        return Quantity(title, lambda run, figures, _: -run.task.cost(figures.loss, figures.rates))
    if runs[0].dataset.groups:
        return Quantity("Recall gap", lambda run, figures, split: recall_gap(figures))
    return Quantity("Recall", lambda run, figures, split: figures.shares()["tpr"])


def _labels(runs: list[Run]) -> list[str]:
    """Name each run by the settings in which the runs differ."""
    names = [
        n for n in Experiment.model_fields if len({getattr(r.experiment, n) for r in runs}) > 1
    ]
    return [
        f"{LETTERS[index]}: "
        + ", ".join(
            f"{n} {as_text(getattr(run.experiment, n)) or 'none'}" for n in names or ["kappa"]
        )
        for index, run in enumerate(runs)
    ]


class Comparison(Study):
    """Up to four runs overlaid, with their exact values."""

    name = "compare"
    chart_names = ("gap", "accuracy")
    table_names = ("values",)
    pins: CommaList[str] = setting(
        (), "Pinned runs", "How each differs from the experiment, such as kappa=0.1&width=64.",
        max_length=MOST_PINS,
    )  # fmt: skip

    @field_validator("pins")
    @classmethod
    def _readable(cls, pins: tuple[str, ...]) -> tuple[str, ...]:
        for pin in pins:
            pinned_settings(pin)
        return pins

    def report(self, runner: Runner) -> Report:
        runs = [_pinned(part, pin).run() for pin, part in runner.each(self.pins or [""], "Run")]
        timelines = dict(zip(_labels(runs), map(Timeline, runs), strict=True))
        quantities = {"gap": _aim(runs), "accuracy": ACCURACY}
        charts = {}
        for key, (title, read, is_share) in quantities.items():
            lines = [
                Series(label, each.steps[1:], read(each.run, each.mixture, "train")[1:], **look(i))
                for i, (label, each) in enumerate(timelines.items())
            ]
            ends = "; ".join(
                f"{line.name[0]} {line.y[-1]:{'.1%' if is_share else '.2g'}}" for line in lines
            )
            summary = f"Each run's mixture so far, on the training rows. At the end: {ends}."
            charts[key] = Chart(
                title, Axis("Step t"), Axis(title, percent=is_share), lines, summary
            )
        rows = []
        for label, run in zip(timelines, runs, strict=True):
            row: dict[str, Any] = {"Run": label}
            for split in SPLITS:
                found = uniform(run).performance(split)
                for title, read, is_share in quantities.values():
                    unit, factor = (" (%)", 100) if is_share else ("", 1)
                    row[f"{title}, {split}{unit}"] = factor * float(read(run, found, split))
            distance, error, _ = drift(run)
            rows.append(row | {"Distance": distance[-1], "Mean |y − y⁰|": error[-1]})
        return Report(charts, {"values": pd.DataFrame(rows)})
