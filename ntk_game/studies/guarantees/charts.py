"""Charts that set measurements beside the bounds on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ntk_game.charts import style
from ntk_game.charts.chart import Axis, Chart, Layer, Rule, Series, spaced_ticks
from ntk_game.evaluation.intervals import Interval, interval

FLOOR = 1e-4
"""A logarithmic axis cannot show 0 or less, so smaller values are drawn here."""

BOUND_LOOKS: dict[str, style.Look] = {
    "sharper": {"color": style.GREEN, "dash": "dashdot", "marker": "diamond"},
    "proposition": {"color": style.BLUE, "dash": "dash", "marker": "square"},
    "printed": {"color": style.ORANGE, "dash": "dot", "marker": "triangle-up"},
    "corrected": {"color": style.LIMIT, "dash": "longdash", "marker": "x"},
}


def _figure(value: float) -> str:
    return ("−" if value < 0 else "") + format(abs(value), ",.0f" if abs(value) >= 100 else ".3g")


def decades_axis(title: str, lines: Sequence[Series]) -> Axis:
    """A logarithmic axis with round ticks that span these lines."""
    powers = np.log10(np.concatenate([line.y for line in lines]))
    low, high = int(np.floor(powers.min())), int(np.ceil(powers.max()))
    ticks = 10.0 ** np.arange(low, high + 1, 1 + (high - low) // 6)
    return Axis(title, log=True, ticks=ticks.tolist())


@dataclass(frozen=True, eq=False)
class Sweep:
    """Runs at several values of one setting, with the same seeds at each."""

    title: str
    values: Sequence[float]
    runs: pd.DataFrame
    """One row a run, value by value."""

    @property
    def axis(self) -> Axis:
        return Axis(self.title, log=True, ticks=spaced_ticks(self.values))

    def band(self, column: str) -> Interval:
        """NaN at a value where any seed lacks the figure."""
        cells = self.runs.get(column, np.full(len(self.runs), np.nan))
        return interval(np.reshape(cells, (len(self.values), -1)), axis=1)

    def measured(self, name: str, column: str, **look: Any) -> Series:
        mean, low, high = self.band(column)
        known = np.isfinite(mean)
        x = np.asarray(self.values)[known]
        return Series(name, x, mean[known], "line+points", low=low[known], high=high[known], **look)

    def bound(self, name: str, column: str, kind: str) -> Series:
        return replace(self.measured(name, column, **BOUND_LOOKS[kind]), low=None, high=None)

    def ends(self, column: str) -> str:
        """Such as "0.2 at T = 100 and 0.01 at T = 10,000"."""
        line = self.measured("", column)
        picked, symbol = sorted({0, len(line.x) - 1}), self.title.split()[-1]
        return " and ".join(f"{_figure(line.y[i])} at {symbol} = {line.x[i]:,.7g}" for i in picked)


def floored(series: Series) -> Series:
    """For a logarithmic axis. The name says so if a value had to be raised."""
    name = series.name + f", drawn at {FLOOR:g} if lower" * bool(np.min(series.y) < FLOOR)
    return replace(series, name=name, y=np.maximum(series.y, FLOOR), low=None, high=None)


def regret_charts(sweep: Sweep, curved: bool) -> dict[str, Chart]:
    players = {
        "theta": ("Network θ (11b)", "Lower estimate"),
        "xi": ("Bookkeeper ξ (11a)", "Certified upper estimate" if curved else "Exact"),
        "lam": ("Referee λ (11c)", "Exact"),
    }
    charts = {}
    for name, (title, status) in players.items():
        layers: list[Layer] = [sweep.measured(status, name), Rule("", y=0, color=style.FAINT)]
        summary = f"{status}: {sweep.ends(name)}."
        if name == "theta":
            summary += f" Its bound, not drawn, is {sweep.ends('theta_bound')}."
        else:
            layers.insert(1, sweep.bound("Bound", f"{name}_bound", "corrected"))
            summary += f" Its bound is {sweep.ends(f'{name}_bound')}."
        charts[name] = Chart(title, sweep.axis, Axis("Average regret"), layers, summary)
    return charts


def violation_chart(sweep: Sweep, with_bound: bool) -> Chart:
    layers: list[Layer] = [
        sweep.measured("Measured", "violation"),
        Rule("", y=0, color=style.FAINT),
    ]
    summary = f"The mixture of all checkpoints violates by {sweep.ends('violation')}."
    if with_bound:
        layers.insert(1, sweep.bound("Proposition 4, sharpened", "violation_sharper", "sharper"))
        summary += f" The sharpened bound is {sweep.ends('violation_sharper')}."
    return Chart("Feasibility, close up", sweep.axis, Axis("Violation: largest g"), layers, summary)


def promise_charts(sweep: Sweep) -> dict[str, Chart]:
    """Optimality and feasibility: close up, then on a scale that holds every bound."""
    excess = sweep.measured("Measured", "excess_loss")
    twelve = sweep.bound("Proposition 4, (12)", "excess_loss_proposition", "proposition")
    loss_title = "Loss above the benchmark's"

    def theorem(quantity: str, equation: int) -> list[Series]:
        names = {"printed": f"({equation}), constant set to 1", "corrected": "corrected"}
        return [sweep.bound(f"Theorem 11, {n}", f"{quantity}_{k}", k) for k, n in names.items()]

    def wide(title: str, y_title: str, lines: list[Series], summary: str) -> Chart:
        lines = [floored(line) for line in lines]
        return Chart(title, sweep.axis, decades_axis(y_title, lines), lines, summary)

    violation = [
        sweep.measured("Measured", "violation"),
        sweep.bound("Proposition 4, sharpened", "violation_sharper", "sharper"),
        sweep.bound("Proposition 4, (13)", "violation_proposition", "proposition"),
    ]
    return {
        "optimality": Chart(
            "Optimality, close up", sweep.axis, Axis(loss_title),
            [excess, twelve, Rule("", y=0, color=style.FAINT)],
            f"Measured: {sweep.ends('excess_loss')}. The sum of the three regrets bounds it: "
            f"{sweep.ends('excess_loss_proposition')}.",
        ),
        "feasibility": violation_chart(sweep, with_bound=True),
        "optimality-bounds": wide(
            "Optimality, with every bound", loss_title,
            [excess, twelve, *theorem("excess_loss", 24)],
            f"(24) gives {sweep.ends('excess_loss_printed')}; the benchmark's whole loss is "
            f"{sweep.ends('benchmark_loss')}.",
        ),
        "feasibility-bounds": wide(
            "Feasibility, with every bound", "Violation: largest g",
            [*violation, *theorem("violation", 25)],
            f"(13) gives {sweep.ends('violation_proposition')}, and (25) gives "
            f"{sweep.ends('violation_printed')}. No share of people can be off by more than 1.",
        ),
    }  # fmt: skip


def terms_chart(sweep: Sweep) -> Chart:
    names = {
        "iterates": "(I) bending along the run",
        "convex": "(II) the linearization's regret",
        "comparator": "(III) bending at the comparator",
    }
    layers = [
        sweep.measured("Regret: their sum", "regret", weight=1.3, marker="star"),
        *(
            sweep.measured(name, key, **style.look(i))
            for i, (key, name) in enumerate(names.items())
        ),
    ]
    changes = ", ".join(
        f"{term.name.split()[0]} goes from {_figure(term.y[0])} to {_figure(term.y[-1])}"
        for term in layers[1:]
    )
    summary = (
        f"From m = {sweep.values[0]:,.0f} to {sweep.values[-1]:,.0f}, {changes}. The comparator is "
        "the best network found, so the sum is a lower estimate."
    )
    return Chart("Theorem 9's three terms", sweep.axis, Axis("Average regret"), layers, summary)


def empty_set_chart(exact: np.ndarray, surrogate: np.ndarray, floor: float) -> Chart:
    """``exact`` and ``surrogate`` are (T, 2): two opposed inequalities at each checkpoint."""
    low, high = min(exact.min(), 0) - 0.4, max(surrogate.max(), floor) + 0.2
    line = np.array([low, high])
    corner = [low, 0, 0, low, low], [low, low, 0, 0, low]
    layers = [
        Series("Both sides met", *corner, "area", style.GREEN, weight=0.5),
        Series("Exact rates", exact[:, 0], exact[:, 1], "points", opacity=0.7),
        Series("Surrogates", surrogate[:, 0], surrogate[:, 1], "points", **style.look(1)),
        Series(f"Least sum, {floor:.3g}", line, floor - line, color=style.LIMIT, dash="dash"),
    ]
    summary = (
        "Each mark is a checkpoint. The two surrogates add up to "
        f"{surrogate.sum(axis=1).min():.3f} or more "
        f"here, and to at least {floor:.3g} for every network there is. Meeting both "
        "sides takes a sum of at most 0."
    )
    x, y = (Axis(name, range=(low, high)) for name in ("One side of the gap, g₁", "The other, g₂"))
    return Chart("Can the surrogates meet the constraint?", x, y, layers, summary)


def certificate_chart(table: pd.DataFrame) -> Chart:
    lines = [
        Series("Certificate", table["step"], table["certificate"], **BOUND_LOOKS["corrected"]),
        Series("On the sampled rows", table["step"], table["sampled"]),
        Series("On all training rows", table["step"], table["all_rows"], **style.look(2)),
    ]
    end = table.iloc[-1]
    summary = (
        f"After {end['step']:,} steps the certificate is {end['certificate']:.3g} and the sampled "
        f"violation is {end['sampled']:.3g}. The checkpoints' violation on all rows, "
        f"{end['all_rows']:.3g}, differs from that by chance, which is not certified."
    )
    y_axis = Axis("Violation of the mixture so far")
    return Chart("A certificate that does hold", Axis("Step"), y_axis, lines, summary)
