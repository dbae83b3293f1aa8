"""One run repeated over several splits, to tell bad luck from bad fit."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from ntk_game.charts.axes import metric_axis
from ntk_game.charts.chart import Axis, Chart, Rule, Series
from ntk_game.charts.style import SPLIT_LOOKS, SPLIT_NAMES
from ntk_game.evaluation.mixtures import uniform
from ntk_game.evaluation.verdict.evidence import evidence_on
from ntk_game.problems.rates import Metric
from ntk_game.runner.pool import map_parallel
from ntk_game.runner.runner import Runner
from ntk_game.studies.study import (
    Report,
    Study,
    refuse_if_split_is_given,
    refuse_if_unconstrained,
    splits_setting,
)

BEYOND_CHANCE = 2
"""Test figures that stray this many times as far as chance would take them show a bad fit."""


def _measure(runner: Runner) -> list[dict[str, Any]]:
    rows = []
    for case in evidence_on(uniform(runner.run())):
        low, high = case.test_interval or (np.nan, np.nan)
        rows.append(
            {
                "metric": case.metric.name,
                "seed": runner.experiment.seed,
                "train": case.value("train"),
                "test": case.value("test"),
                "test_low": low,
                "test_high": high,
                "chance_shift": case.chance_shifts.mean() if case.test_interval else np.nan,
                "met_on_train": case.met,
                "met_on_test": case.met_on_test,
            }
        )
    return rows


def _shifts(table: pd.DataFrame) -> tuple[float, float]:
    """The mean distance from training figure to test figure: as measured, and by chance alone."""
    return (table["test"] - table["train"]).abs().mean(), table["chance_shift"].mean()


def _figures(metric: Metric, table: pd.DataFrame) -> str:
    test = table["test"]
    shift, chance = _shifts(table)
    text = (
        f"Over {len(table)} splits the {metric.name} on test rows runs from "
        f"{metric.show(test.min())} to {metric.show(test.max())}. On average it lies "
        f"{metric.show_difference(shift)} from the training figure"
    )
    if np.isnan(chance):
        return f"{text}."
    return f"{text}, where chance alone would give {metric.show_difference(chance)}."


def _conclusion(table: pd.DataFrame) -> str:
    count = len(table)
    missed = int((~table["met_on_train"]).sum())
    if 2 * missed >= count:
        return f"It is missed even on the training rows in {missed} of {count}, so it is not luck."
    held = int(table["met_on_test"].sum())
    if held == count:
        return "It holds on the test rows of every split."
    shift, chance = _shifts(table)
    if np.isnan(chance):
        return f"It holds on the test rows in {held} of {count}."
    if shift > BEYOND_CHANCE * chance:
        return (
            "That is over twice as far, which points to bad fit: the model has learnt quirks of "
            "its training rows. Try a smaller radius D, or more rows."
        )
    return (
        "That is less than twice as far, which points to luck more than to bad fit. Only more "
        "rows would narrow it."
    )


def _chart(metric: Metric, table: pd.DataFrame) -> Chart:
    places = np.arange(len(table))
    has_intervals = table["test_low"].notna().all()
    intervals = {"low": table["test_low"], "high": table["test_high"]} if has_intervals else {}
    train = Series(SPLIT_NAMES["train"], places, table["train"], "points", **SPLIT_LOOKS["train"])
    test = Series(
        SPLIT_NAMES["test"], places, table["test"], "points", **SPLIT_LOOKS["test"], **intervals
    )
    stride = ceil(len(table) / 10)
    seeds = [str(seed) for seed in table["seed"][::stride]]
    limit = Rule("Target" if metric.is_floor else "Limit", y=metric.limit)
    return Chart(
        f"The {metric.name} on each split",
        Axis("Seed", ticks=places[::stride].tolist(), tick_labels=seeds),
        metric_axis(metric),
        [limit, train, test],
        "The uniform mixture." + (" Bars are 95% intervals." if has_intervals else ""),
    )


class Splits(Study):
    """Each constraint on the training and the test rows, over several splits."""

    name = "splits"
    is_long = True
    chart_names = ("constraint-N",)
    table_names = ("splits",)
    splits: int = splits_setting()

    def report(self, runner: Runner) -> Report:
        refuse_if_split_is_given(runner)
        refuse_if_unconstrained(runner)
        cells = [{"seed": seed} for seed in runner.seeds(self.splits)]
        measured = map_parallel(runner, _measure, cells, way_out="Lower steps or width.")
        charts = {}
        notes = {}
        tables = []
        for number, metric in enumerate(runner.begin().task.metrics):
            table = pd.DataFrame([split[number] for split in measured])
            name = f"constraint-{number + 1}"
            notes[name] = f"{_figures(metric, table)} {_conclusion(table)}"
            charts[name] = _chart(metric, table)
            tables.append(table)
        return Report(charts, {"splits": pd.concat(tables, ignore_index=True)}, notes)
