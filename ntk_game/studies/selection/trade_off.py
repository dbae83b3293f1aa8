"""What one constraint costs in accuracy, as it is tightened or as its price cap rises."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd

from ntk_game.charts.axes import metric_axis
from ntk_game.charts.chart import Axis, Chart, Series, Values
from ntk_game.charts.style import SPLIT_LOOKS, SPLIT_NAMES
from ntk_game.data.split import SPLITS
from ntk_game.errors import InputError
from ntk_game.evaluation.intervals import Interval, interval
from ntk_game.evaluation.mixtures import last, uniform
from ntk_game.evaluation.results import headline_figures
from ntk_game.experiment import Experiment
from ntk_game.parts import ALGORITHMS
from ntk_game.problems.levels import chosen_levels
from ntk_game.problems.rates import Metric
from ntk_game.runner.pool import map_parallel
from ntk_game.runner.runner import Runner
from ntk_game.settings import as_text, setting
from ntk_game.studies.study import OWN_VALUES, Report, Study, refuse_if_unconstrained
from ntk_game.training.algorithm import algorithm_class

CAPS = (0, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
LEVELS_TRIED = 6
LEAST_STRETCH = 0.1
"""A floor that the unconstrained model nearly meets is raised at least this far."""


def uniform_standing(runner: Runner) -> dict[str, float]:
    """The `headline_figures` of the uniform mixture."""
    return headline_figures(uniform(runner.run()))


def cap_settings(runner: Runner) -> dict[float, dict[str, Any]]:
    """The settings for each κ, up to the experiment's own if that is higher."""
    if not algorithm_class(runner.experiment).has_cap:
        title = ALGORITHMS[runner.experiment.algorithm].title
        raise InputError(f"{title} has no cap κ to vary. Vary the slack, or choose the game.")
    changes = runner.experiment.unconstrained().changes
    caps = sorted({*CAPS, max(runner.experiment.kappa, 1)})
    return {cap: {"kappa": cap, "changes": changes} for cap in caps}


def level_settings(runner: Runner) -> dict[float, dict[str, Any]]:
    """The settings for each level of the first constraint, from no demand to a strict one."""
    levels = chosen_levels(runner.experiment)
    if not levels:
        raise InputError("A constraint written in Python has no slack to vary. Set vary to kappa.")
    baseline = last(runner.unconstrained().run())
    metric = baseline.run.task.metrics[0]
    free = baseline.value(metric)
    is_floor = metric.is_floor
    strict = max(metric.limit, free + LEAST_STRETCH) if is_floor else 0
    digits = 3 if is_floor else 2

    settings = {}
    for value in np.linspace(free, strict, LEVELS_TRIED).clip(0, 1):
        level = float(f"{value:.{digits}g}")
        chosen = levels | {next(iter(levels)): level}
        named = (f"{name}:{own_level}" for name, own_level in chosen.items())
        settings[level] = {"constraint": ",".join(named)}
    return settings


@dataclass(frozen=True)
class _Curves:
    """The charts and words for the runs at each value of one control."""

    control: str
    labels: list[str]
    metric: Metric
    bands: dict[str, Interval]
    seeds: int

    @property
    def effect(self) -> str:
        reached = self.bands["train_metric"].mean
        return (
            f"From {self.control.lower().removeprefix('cap ')} {self.labels[0]} to "
            f"{self.labels[-1]}, the training {self.metric.name} goes from "
            f"{self.metric.show(reached[0])} to {self.metric.show(reached[-1])}"
        )

    @property
    def price(self) -> str:
        accuracy = self.bands["test_accuracy"].mean
        return f"test accuracy goes from {accuracy[0]:.1%} to {accuracy[-1]:.1%}"

    def charts(self) -> dict[str, Chart]:
        seeds = f"mean of {self.seeds} seeds with 95% intervals" if self.seeds > 1 else "one seed"
        method = f"Uniform mixture; {seeds}."
        places = list(range(len(self.labels)))
        curve = Chart(
            "The trade-off curve",
            metric_axis(self.metric),
            Axis("Accuracy", percent=True),
            [self._line(split, self.bands[f"{split}_metric"].mean, "accuracy") for split in SPLITS],
            f"Along the curve, {self.price}. {method}",
        )
        effect = Chart(
            "What the control buys",
            Axis(self.control, ticks=places, tick_labels=self.labels),
            metric_axis(self.metric),
            [self._line(split, places, "metric") for split in SPLITS],
            f"{self.effect}. {method}",
        )
        return {"curve": curve, "effect": effect}

    def _line(self, split: str, x: Values, quantity: str) -> Series:
        mean, low, high = self.bands[f"{split}_{quantity}"]
        notes = [f"{self.control} {label}" for label in self.labels]
        line = Series(SPLIT_NAMES[split], x, mean, "line+points", **SPLIT_LOOKS[split])
        return replace(line, low=low.clip(min=0), high=high, notes=notes)


class TradeOff(Study):
    """Accuracy against the constraint's metric, as the slack or the cap κ varies."""

    name = "trade-off"
    is_long = True
    chart_names = ("curve", "effect")
    table_names = ("runs",)
    vary: Literal["slack", "kappa"] = setting(
        "slack",
        "Vary",
        "Tighten the constraint itself, or raise the most that it may cost.",
        names={"slack": "Slack or target", "kappa": "Multiplier cap κ"},
    )
    repeats: int = setting(
        5,
        "Seeds for each point",
        "More seeds narrow the intervals.",
        ge=1,
        le=30,
        stops=(1, 2, 3, 5, 10, 20),
    )

    def unused(self, experiment: Experiment) -> dict[str, str]:
        is_varied = self.vary == "slack" or experiment.kappa <= max(CAPS)
        return super().unused(experiment) | ({self.vary: OWN_VALUES} if is_varied else {})

    def report(self, runner: Runner) -> Report:
        refuse_if_unconstrained(runner)
        metric = runner.begin().task.metrics[0]
        if self.vary == "kappa":
            control = "Cap κ"
            settings = cap_settings(runner)
        else:
            control = "Target" if metric.is_floor else "Slack"
            settings = level_settings(runner)

        pairs = list(product(settings, runner.seeds(self.repeats)))
        variations = [settings[value] | {"seed": seed} for value, seed in pairs]
        runs = pd.DataFrame(map_parallel(runner, uniform_standing, variations))
        bands = {key: interval(np.reshape(runs[key], (len(settings), -1)), axis=1) for key in runs}
        runs[[self.vary, "seed"]] = pairs

        labels = [as_text(float(value)) for value in settings]
        curves = _Curves(control, labels, metric, bands, self.repeats)
        means = {key: band.mean.tolist() for key, band in bands.items()}
        return Report(
            charts=curves.charts(),
            tables={"runs": runs},
            notes={"finding": f"{curves.effect}, and {curves.price}."},
            numbers={"values": list(settings), **means},
        )
