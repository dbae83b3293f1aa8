"""Up to four pinned runs on one table, overlaid and side by side."""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
from pydantic import field_validator

from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.charts.style import look
from ntk_game.data.split import SPLITS, SplitName
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import Performance, measured_run
from ntk_game.evaluation.mixtures import uniform
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.problems.levels import LEVELS, named_constraints
from ntk_game.runner.runner import Runner
from ntk_game.settings import as_text, setting
from ntk_game.studies.over_seeds import SEED_TABLES, RepeatableStudy
from ntk_game.studies.play.timeline import SYMBOLS, Timeline
from ntk_game.studies.study import Report
from ntk_game.training.run import Run
from ntk_game.typed_lists import CommaList
from ntk_game.wording import capitalised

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


class Quantity(NamedTuple):
    """Something to chart for each run."""

    title: str
    read: Callable[[Run, Performance, SplitName], np.ndarray]
    is_share: bool = True


ACCURACY = Quantity("Accuracy", lambda run, performance, split: performance.accuracy)


def _first_metric(run: Run, performance: Performance, split: SplitName) -> np.ndarray:
    return run.task.metrics[0].read(run.task.values(performance.rates, split))


def _objective(run: Run, performance: Performance, split: SplitName) -> np.ndarray:
    return -run.task.cost(performance.loss, performance.rates)


def _aim(runs: list[Run]) -> Quantity:
    """What the runs are after: the metric or the objective that they share."""
    metrics = [run.task.metrics[0] for run in runs if run.task.metrics]
    objectives = {run.experiment.objective for run in runs}
    if len(metrics) == len(runs) and len({metric.name for metric in metrics}) == 1:
        return Quantity(capitalised(metrics[0].name), _first_metric, metrics[0].is_share)
    if len(objectives) == 1 and objectives != {"loss"}:
        return Quantity(objectives.pop().capitalize(), _objective)
    if runs[0].dataset.groups:
        return Quantity("Recall gap", lambda run, performance, split: performance.recall_gap)
    return Quantity("Recall", lambda run, performance, split: performance.recall)


def _in_words(experiment: Experiment, name: str) -> str:
    """One setting, such as "κ = 0.1" or "Loss h₀ = Hinge"."""
    value = getattr(experiment, name)
    if name == "changes":
        changes = (
            f"{SYMBOLS[change.name]} → {change.value:g} at step {change.step:,}" for change in value
        )
        return " and ".join(changes) or "no change in mid-run"
    if name in SYMBOLS:
        return f"{SYMBOLS[name]} = {'auto' if value is None else as_text(value)}"
    if name == "constraint":
        titles = (
            CATALOGUE[each].title + ("" if level is None else f" at {level:g}")
            for each, level in named_constraints(experiment)
        )
        return " and ".join(titles) or "no constraint"
    shown = Experiment.choices(name).get(value) or as_text(value) or "none"
    return f"{Experiment.title_of(name)} = {shown}"


def _labelled(runs: list[Run]) -> dict[str, Run]:
    """Name each run by the settings in which the runs differ."""
    differing = {name for run in runs for name in run.experiment.differences(runs[0].experiment)}
    names = [name for name in Experiment.model_fields if name in differing] or ["kappa"]
    labelled = {}
    for letter, run in zip(LETTERS, runs, strict=False):
        values = (_in_words(run.experiment, name) for name in names)
        labelled[f"{letter}: {', '.join(values)}"] = run
    return labelled


def _overlay(runs: dict[str, Run], quantity: Quantity) -> Chart:
    lines = []
    for index, (label, run) in enumerate(runs.items()):
        values = quantity.read(run, Timeline(run).mixture, "train")
        lines.append(Series(label, run.checkpoint_steps[1:], values[1:], **look(index)))
    layout = ".1%" if quantity.is_share else ".2g"
    ends = "; ".join(f"{line.name[0]} {line.y[-1]:{layout}}" for line in lines)
    summary = f"Each run's mixture so far, on the training rows. At the end: {ends}."
    y_axis = Axis(quantity.title, percent=quantity.is_share)
    return Chart(quantity.title, Axis("Step t"), y_axis, lines, summary)


def _final_values(label: str, run: Run, quantities: Collection[Quantity]) -> dict[str, Any]:
    row: dict[str, Any] = {"Run": label}
    for split, (title, read, is_share) in product(SPLITS, quantities):
        value = float(read(run, uniform(run).performance(split), split))
        if is_share:
            row[f"{title}, {split} (%)"] = 100 * value
        else:
            row[f"{title}, {split}"] = value
    moved = drift(run)
    return row | {"Distance": moved.distance[-1], "Mean |y − y⁰|": moved.mean_error[-1]}


class Comparison(RepeatableStudy):
    """Up to four runs overlaid, with their exact values."""

    name = "compare"
    chart_names = ("gap", "accuracy")
    table_names = ("values", *SEED_TABLES)
    pins: CommaList[str] = setting(
        (),
        "Pinned runs",
        "How each differs from the experiment, such as kappa=0.1&width=64.",
        max_length=MOST_PINS,
    )

    @field_validator("pins")
    @classmethod
    def _readable(cls, pins: tuple[str, ...]) -> tuple[str, ...]:
        for pin in pins:
            pinned_settings(pin)
        return pins

    def one_seed(self, runner: Runner) -> Report:
        parts = runner.each(self.pins or [""], "Run")
        runs = [measured_run(_pinned(part, pin)) for pin, part in parts]
        labelled = _labelled(runs)
        quantities = {"gap": _aim(runs), "accuracy": ACCURACY}
        charts = {name: _overlay(labelled, quantity) for name, quantity in quantities.items()}
        rows = [_final_values(label, run, quantities.values()) for label, run in labelled.items()]
        numbers = dict(zip(LETTERS, rows, strict=False))
        return Report(charts, {"values": pd.DataFrame(rows)}, numbers=numbers)
