"""What is in the data, before any training."""

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Axis, Chart, Rule, Series
from ntk_game.charts.style import FAINT, MEASURED
from ntk_game.data.dataset import Dataset
from ntk_game.data.limits import MAX_GROUPS
from ntk_game.data.schema.overview import (
    base_rate,
    column_table,
    division,
    everyone,
    group_table,
    headline,
)
from ntk_game.experiment import TABLE_SETTINGS
from ntk_game.runner.runner import Runner
from ntk_game.studies.study import Report, Study

LONGEST_TICK = 18


class TableOverview(Study):
    """Group sizes, base rates, and how each column was read."""

    name = "table"
    reads_only = ("data", *TABLE_SETTINGS)
    chart_names = ("base_rates",)
    table_names = ("groups", "columns")

    def report(self, runner: Runner) -> Report:
        summary = runner.dataset.summary
        groups = group_table(summary)
        return Report(
            charts={"base_rates": _base_rates(runner.dataset, groups)},
            tables={"groups": groups, "columns": column_table(summary)},
            notes={"size": headline(summary), "split": division(runner.dataset)},
            numbers={name: summary[name] for name in ("rows", "positives", "features")},
        )


def _base_rates(dataset: Dataset, groups: pd.DataFrame) -> Chart:
    shown = groups.sort_values("Compared", ascending=False, kind="stable").head(MAX_GROUPS)
    names = shown["Group"].to_numpy()
    rates = shown["Base rate"].to_numpy()
    places = np.arange(len(shown))
    main = (shown["Compared"] == "yes").to_numpy() | (not dataset.groups)
    title = "Compared groups" if dataset.groups else "All rows"
    bars = [Series(title, places[main], rates[main], "bars", MEASURED, notes=list(names[main]))]
    if not main.all():
        rest = list(names[~main])
        bars.append(
            Series("Others", places[~main], rates[~main], "bars", FAINT, "dash", notes=rest)
        )
    overall = base_rate(everyone(dataset.summary))
    ticks = [_shortened(name) for name in names]
    shares = "; ".join(
        f"{name} {rate:.1%}" for name, rate in zip(names[main], rates[main], strict=True)
    )
    return Chart(
        "Base rates",
        Axis(dataset.summary["group"] or "Group", ticks=places.tolist(), tick_labels=ticks),
        Axis("Share positive", range=(0, 1), percent=True),
        [*bars, Rule(f"Overall {overall:.1%}", y=overall, color=FAINT, dash="dot")],
        f"Share with the positive outcome ({dataset.story.positive}): {shares}.",
    )


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_TICK else f"{name[: LONGEST_TICK - 1]}…"
