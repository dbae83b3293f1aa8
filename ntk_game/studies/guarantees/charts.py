"""Charts that set measurements beside the bounds on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ntk_game.charts import style
from ntk_game.charts.axes import log_axis, spaced_ticks
from ntk_game.charts.chart import Axis, Chart, Layer, Rule, Series
from ntk_game.evaluation.intervals import Interval, interval

FLOOR = 1e-4
"""A logarithmic axis cannot show 0 or less, so smaller values are drawn here."""

BOUND_LOOKS: dict[str, style.Look] = {
    "sharper": {"color": style.GREEN, "dash": "dashdot", "marker": "diamond"},
    "proposition": {"color": style.BLUE, "dash": "dash", "marker": "square"},
    "printed": {"color": style.ORANGE, "dash": "dot", "marker": "triangle-up"},
    "corrected": {"color": style.LIMIT, "dash": "longdash", "marker": "x"},
}


def _number(value: float) -> str:
    sign = "−" if value < 0 else ""
    layout = ",.0f" if abs(value) >= 100 else ".3g"
    return sign + format(abs(value), layout)


@dataclass(frozen=True, eq=False)
class Varied:
    """Runs at several values of one setting, with the same seeds at each."""

    title: str
    values: Sequence[float]
    runs: pd.DataFrame
    """One row a run, value by value."""

    @property
    def axis(self) -> Axis:
        """The setting that varies, on a log scale."""
        return Axis(self.title, log=True, ticks=spaced_ticks(self.values))

    def band(self, column: str) -> Interval:
        """NaN at a value where any seed lacks the figure."""
        cells = self.runs.get(column, np.full(len(self.runs), np.nan))
        return interval(np.reshape(cells, (len(self.values), -1)), axis=1)

    def measured(self, name: str, column: str, **look: Any) -> Series:
        """One column's mean over seeds, in its 95% band."""
        mean, low, high = self.band(column)
        known = np.isfinite(mean)
        x = np.asarray(self.values)[known]
        return Series(name, x, mean[known], "line+points", low=low[known], high=high[known], **look)

    def bound(self, name: str, column: str, kind: str) -> Series:
        """One column's mean, drawn as one of `BOUND_LOOKS`."""
        return replace(self.measured(name, column, **BOUND_LOOKS[kind]), low=None, high=None)

    def ends(self, column: str) -> str:
        """Such as "0.2 at T = 100 and 0.01 at T = 10,000"."""
        line = self.measured("", column)
        picked = sorted({0, len(line.x) - 1})
        symbol = self.title.split()[-1]
        return " and ".join(f"{_number(line.y[i])} at {symbol} = {line.x[i]:,.7g}" for i in picked)


def floored(series: Series) -> Series:
    """For a logarithmic axis. The name says so if a value had to be raised."""
    name = series.name
    if np.min(series.y) < FLOOR:
        name += f", drawn at {FLOOR:g} if lower"
    return replace(series, name=name, y=np.maximum(series.y, FLOOR), low=None, high=None)


def regret_charts(varied: Varied, curved: bool) -> dict[str, Chart]:
    """One for each player. With a ``curved`` g, the bookkeeper's is an upper estimate."""
    players = {
        "theta": ("Network θ (11b)", "Lower estimate"),
        "xi": ("Bookkeeper ξ (11a)", "Certified upper estimate" if curved else "Exact"),
        "lam": ("Referee λ (11c)", "Exact"),
    }
    charts = {}
    for name, (title, status) in players.items():
        layers: list[Layer] = [varied.measured(status, name), Rule("", y=0, color=style.FAINT)]
        summary = f"{status}: {varied.ends(name)}."
        if name == "theta":
            summary += f" Its bound, not drawn, is {varied.ends('theta_bound')}."
        else:
            layers.insert(1, varied.bound("Bound", f"{name}_bound", "corrected"))
            summary += f" Its bound is {varied.ends(f'{name}_bound')}."
        charts[name] = Chart(title, varied.axis, Axis("Average regret"), layers, summary)
    return charts


def violation_chart(varied: Varied, with_bound: bool) -> Chart:
    """The mixture's violation, on a scale that only the sharpest bound fits."""
    layers: list[Layer] = [
        varied.measured("Measured", "violation"),
        Rule("", y=0, color=style.FAINT),
    ]
    summary = f"The mixture of all checkpoints violates by {varied.ends('violation')}."
    if with_bound:
        layers.insert(1, varied.bound("Proposition 4, sharpened", "violation_sharper", "sharper"))
        summary += f" The sharpened bound is {varied.ends('violation_sharper')}."
    return Chart(
        "Feasibility, close up", varied.axis, Axis("Violation: largest g"), layers, summary
    )


def promise_charts(varied: Varied) -> dict[str, Chart]:
    """Optimality and feasibility: close up, then on a scale that holds every bound."""
    excess = varied.measured("Measured", "excess_loss")
    twelve = varied.bound("Proposition 4, (12)", "excess_loss_proposition", "proposition")
    loss_title = "Loss above the benchmark's"

    def theorem(quantity: str, equation: int) -> list[Series]:
        printed = f"Theorem 11, ({equation}), constant set to 1"
        return [
            varied.bound(printed, f"{quantity}_printed", "printed"),
            varied.bound("Theorem 11, corrected", f"{quantity}_corrected", "corrected"),
        ]

    def wide(title: str, y_title: str, lines: list[Series], summary: str) -> Chart:
        lines = [floored(line) for line in lines]
        return Chart(title, varied.axis, log_axis(y_title, lines), lines, summary)

    violation = [
        varied.measured("Measured", "violation"),
        varied.bound("Proposition 4, sharpened", "violation_sharper", "sharper"),
        varied.bound("Proposition 4, (13)", "violation_proposition", "proposition"),
    ]
    return {
        "optimality": Chart(
            "Optimality, close up",
            varied.axis,
            Axis(loss_title),
            [excess, twelve, Rule("", y=0, color=style.FAINT)],
            f"Measured: {varied.ends('excess_loss')}. The sum of the three regrets bounds it: "
            f"{varied.ends('excess_loss_proposition')}.",
        ),
        "feasibility": violation_chart(varied, with_bound=True),
        "optimality-bounds": wide(
            "Optimality, with every bound",
            loss_title,
            [excess, twelve, *theorem("excess_loss", 24)],
            f"(24) gives {varied.ends('excess_loss_printed')}; the benchmark's whole loss is "
            f"{varied.ends('benchmark_loss')}.",
        ),
        "feasibility-bounds": wide(
            "Feasibility, with every bound",
            "Violation: largest g",
            [*violation, *theorem("violation", 25)],
            f"(13) gives {varied.ends('violation_proposition')}, and (25) gives "
            f"{varied.ends('violation_printed')}. No share of people can be off by more than 1.",
        ),
    }


def terms_chart(varied: Varied) -> Chart:
    """Theorem 9's three terms and their sum, against the width."""
    names = {
        "iterates": "(I) bending along the run",
        "convex": "(II) the linearization's regret",
        "comparator": "(III) bending at the comparator",
    }
    layers = [varied.measured("Regret: their sum", "regret", weight=1.3, marker="star")]
    for index, (column, name) in enumerate(names.items()):
        layers.append(varied.measured(name, column, **style.look(index)))
    changes = ", ".join(
        f"{term.name.split()[0]} goes from {_number(term.y[0])} to {_number(term.y[-1])}"
        for term in layers[1:]
    )
    summary = (
        f"From m = {varied.values[0]:,.0f} to {varied.values[-1]:,.0f}, {changes}. The "
        "comparator is the best network found, so the sum is a lower estimate."
    )
    return Chart("Theorem 9's three terms", varied.axis, Axis("Average regret"), layers, summary)
