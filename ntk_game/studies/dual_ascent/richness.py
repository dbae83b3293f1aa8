"""Does a wider network break its constraint less in dual ascent's late rounds?"""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from ntk_game.charts.axes import width_axis
from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.charts.style import look
from ntk_game.errors import InputError
from ntk_game.evaluation.history import measured_run
from ntk_game.evaluation.intervals import interval
from ntk_game.evaluation.mixtures import last, uniform
from ntk_game.evaluation.results import late_violations
from ntk_game.experiment import Experiment
from ntk_game.runner.pool import map_parallel
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.dual_ascent.rounds import DualAscentStudy, rounds
from ntk_game.studies.dual_ascent.wording import decimal
from ntk_game.studies.study import Report
from ntk_game.typed_lists import RisingList


def richness_finding(runs: pd.DataFrame, start: str) -> str:
    """Whether the violation falls from the narrowest width to the widest."""
    own = runs[runs["inner_start"] == start]
    by_seed = own.pivot(index="seed", columns="width", values="max_violation")
    narrow = by_seed.iloc[:, 0]
    wide = by_seed.iloc[:, -1]
    fell = int((wide < narrow).sum())
    if not (narrow.any() or wide.any()):
        verdict = "Neither breaks a constraint, so there is nothing for width to mend."
    elif wide.mean() >= narrow.mean():
        verdict = "It does not fall with width here, although the poster reports that it does."
    else:
        factor = f"by a factor of {narrow.mean() / wide.mean():.1f}" if wide.any() else "to 0"
        verdict = (
            f"It falls {factor}, and in {fell} of {len(by_seed)} seeds. The poster reports up to "
            "an order of magnitude."
        )
        if interval(narrow - wide).low <= 0:
            verdict += " The seeds differ so much that the 95% interval of the fall includes 0."
    shares = own.groupby("width")["infeasible_fraction"].mean()
    return (
        f"With {start} starts, the largest late violation averages {decimal(narrow.mean())} at "
        f"width {narrow.name} and {decimal(wide.mean())} at width {wide.name}. {verdict} The share "
        f"of late rounds that break a constraint at all is {shares.iloc[0]:.0%} at the first "
        f"width and {shares.iloc[-1]:.0%} at the second."
    )


def _late_iterates(runner: Runner) -> dict[str, float]:
    run = measured_run(runner)
    late = late_violations(run)
    return {
        "max_violation": max(float(late.max()), 0.0),
        "infeasible_fraction": float(np.mean(late > 0)),
        "residual": float(rounds(run)["residual"].median()),
        "mixture_violation": uniform(run).violation(),
        "last_test_accuracy": float(last(run).performance("test").accuracy),
    }


def richness(
    runner: Runner, widths: Sequence[int], seeds: int, starts: Sequence[str]
) -> pd.DataFrame:
    """One run for each inner start, width and seed, with how its late iterates did."""
    cells: list[dict[str, Any]] = [
        {"inner_start": start, "width": width, "seed": seed}
        for start in starts
        for width in widths
        for seed in runner.seeds(seeds)
    ]
    found = map_parallel(runner, _late_iterates, cells, way_out="Lower steps, widths or seeds.")
    return pd.DataFrame([cell | row for cell, row in zip(cells, found, strict=True)])


def by_width_chart(runs: pd.DataFrame, column: str, title: str, y: Axis, summary: str) -> Chart:
    """The mean over seeds with its 95% band, and each seed, for each inner start."""
    layers = []
    for index, (start, name) in enumerate(Experiment.choices("inner_start").items()):
        own = runs[runs["inner_start"] == start]
        if len(own):
            by_seed = own.pivot(index="seed", columns="width", values=column)
            mean, low, high = interval(by_seed)
            layers += [
                Series(
                    f"{name} starts: mean and 95% band",
                    by_seed.columns,
                    mean,
                    "line+points",
                    low=low.clip(min=0),
                    high=high,
                    **look(index),
                ),
                Series(
                    f"{name} starts: each seed",
                    own["width"],
                    own[column],
                    "points",
                    weight=0.7,
                    opacity=0.55,
                    notes=[f"Seed {seed}" for seed in own["seed"]],
                    **look(index),
                ),
            ]
    return Chart(title, width_axis(runs["width"]), y, layers, summary)


class Richness(DualAscentStudy):
    """The largest violation among dual ascent's late rounds, against the network's width."""

    name = "richness"
    is_long = True
    sets_itself = ("width",)
    chart_names = ("violation", "accuracy")
    table_names = ("runs",)

    widths: RisingList[Annotated[int, Field(ge=1, le=4096)]] = setting(
        (2, 4, 16, 64), "Widths m", "Two or more, with commas between.", max_length=12
    )
    seeds: int = setting(
        4,
        "Seeds",
        "Runs at each width. Each has its own split and first weights.",
        ge=2,
        le=50,
        stops=(2, 3, 4, 5, 8, 10, 20),
    )
    both_starts: bool = setting(
        False, "Compare fresh and warm starts", "Runs everything twice, once with each inner start."
    )

    def report(self, runner: Runner) -> Report:
        widths = self.widths
        if len(widths) < 2:
            raise InputError("widths needs two or more different widths, such as 2,16,64.")
        self.refuse_other_runs(runner.using(width=widths[-1]))
        every_start = list(Experiment.choices("inner_start"))
        starts = every_start if self.both_starts else [runner.experiment.inner_start]
        runs = richness(runner, widths, self.seeds, starts)
        means = runs.drop(columns="seed").groupby(["inner_start", "width"]).mean()
        notes = {start: richness_finding(runs, start) for start in starts}
        accuracy = means["last_test_accuracy"]
        worst = runs["max_violation"]
        charts = {
            "violation": by_width_chart(
                runs,
                "max_violation",
                "Largest violation against width",
                Axis("Largest late violation"),
                "The worst round of each run's second half, on the training rows: "
                f"{decimal(worst.min())} to {decimal(worst.max())} over "
                f"{len(runs)} runs. A run that broke nothing counts as 0.",
            ),
            "accuracy": by_width_chart(
                runs,
                "last_test_accuracy",
                "Accuracy of the last model",
                Axis("Test accuracy", percent=True),
                f"The means run from {accuracy.min():.1%} to {accuracy.max():.1%}. A network too "
                "poor to learn can meet a constraint by saying the same of everyone.",
            ),
        }
        numbers = {start: means.loc[start, "max_violation"].to_dict() for start in starts}
        return Report(charts, {"runs": runs}, notes, {"max_violation": numbers})
