"""The constraints that measure a rate in each group."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np

from ntk_game.data.dataset import Dataset
from ntk_game.data.split import Split
from ntk_game.errors import InputError
from ntk_game.problems.rates import (
    EVERYONE,
    NEGATIVES,
    POSITIVES,
    Constraint,
    Linear,
    Metric,
    Rate,
    RateValues,
    Slice,
)

RATE_NAMES = {POSITIVES: "Recall", NEGATIVES: "False alarms", EVERYONE: "Predicted positive"}
"""What the share of positive decisions is called, among these rows."""


def _in_group(index: int, split: Split) -> np.ndarray:
    return split.group == index


def _in_each_group(dataset: Dataset, rows: Slice, constraint: str) -> list[Rate]:
    """The share of positive decisions among each group's part of ``rows``."""
    if len(dataset.groups) < 2:
        raise InputError(
            f"{constraint} compares groups, and there are fewer than two. Set group to a column "
            "that has two or more, or choose a constraint that needs none, such as recall or "
            "g-mean."
        )
    rates = []
    for index, group in enumerate(dataset.groups):
        own = Slice(f"group {group}", partial(_in_group, index))
        rates.append(Rate(f"{RATE_NAMES[rows]}, {group}", own & rows, 1, 0))
    return rates


def _group_of(rate: Rate) -> str:
    return rate.name.split(", ", 1)[1]


def _over_groups(
    reduce: Callable[..., np.ndarray], rates: list[Rate], values: RateValues
) -> np.ndarray:
    return reduce([values[rate] for rate in rates], axis=0)


def _widest_gap(families: list[list[Rate]], values: RateValues) -> np.ndarray:
    return np.max([_over_groups(np.ptp, family, values) for family in families], axis=0)


def _parity(dataset: Dataset, slack: float, name: str, gap: str, *compared: Slice) -> Constraint:
    """Within each compared slice, no group is predicted positive more than another plus slack."""
    families = [_in_each_group(dataset, rows, name) for rows in compared]
    inequalities = [
        Linear(f"{high.name} above {_group_of(low)}", {high: 1, -low: 1}, slack)
        for family in families
        for high, low in permutations(family, 2)
    ]

    watched = [rate for family in families for rate in family]
    metric = Metric(gap, partial(_widest_gap, families), slack, "gap")
    return Constraint(name, inequalities, metric, watched=watched)


def equal_opportunity(dataset: Dataset, slack: float) -> Constraint:
    """The groups' recalls differ by at most ``slack``."""
    return replace(
        _parity(dataset, slack, "Equal opportunity", "recall gap", POSITIVES),
        formula=r"|\mathrm{TPR}_A-\mathrm{TPR}_B|\le\gamma",
        sentence="People with a positive outcome are found equally often in every group.",
    )


def equalized_odds(dataset: Dataset, slack: float) -> Constraint:
    """The groups' recalls, and their rates of false alarms, differ by at most ``slack``."""
    compared = POSITIVES, NEGATIVES
    return replace(
        _parity(dataset, slack, "Equalized odds", "recall or false-alarm gap", *compared),
        formula=r"|\mathrm{TPR}_A-\mathrm{TPR}_B|\le\gamma,\quad"
        r"|\mathrm{FPR}_A-\mathrm{FPR}_B|\le\gamma",
        sentence="Every group has the same recall and the same rate of false alarms.",
    )


def demographic_parity(dataset: Dataset, slack: float) -> Constraint:
    """The groups' shares of positive predictions differ by at most ``slack``."""
    return replace(
        _parity(dataset, slack, "Demographic parity", "selection gap", EVERYONE),
        formula=r"|P_A(y>0)-P_B(y>0)|\le\gamma",
        sentence="Every group is predicted positive equally often, whatever its outcomes.",
    )


def predictive_equality(dataset: Dataset, slack: float) -> Constraint:
    """The groups' rates of false alarms differ by at most ``slack``."""
    return replace(
        _parity(dataset, slack, "Equal false alarms", "false-alarm gap", NEGATIVES),
        formula=r"|\mathrm{FPR}_A-\mathrm{FPR}_B|\le\gamma",
        sentence="People with a negative outcome are wrongly flagged equally often in every group.",
    )


def _lowest_over_highest(rates: list[Rate], values: RateValues) -> np.ndarray:
    """If nobody is selected, the groups are treated alike."""
    lowest = _over_groups(np.min, rates, values)
    highest = _over_groups(np.max, rates, values)
    return np.where(highest > 0, lowest / np.maximum(highest, 1e-12), 1)


def impact_ratio(dataset: Dataset, target: float) -> Constraint:
    """A floor under the lowest selection rate over the highest. At 0.8, the four-fifths rule."""
    rates = _in_each_group(dataset, EVERYONE, "Impact ratio")
    inequalities = [
        Linear(f"{low.name} too far below {_group_of(high)}", {high: target, -low: 1}, 0)
        for high, low in permutations(rates, 2)
    ]
    return Constraint(
        "Impact ratio",
        inequalities,
        Metric("selection ratio", partial(_lowest_over_highest, rates), target, "ratio"),
        r"P_A(y>0)\ge\tau\,P_B(y>0)",
        "Each group is predicted positive at least the target share as often as any other.",
        watched=rates,
    )


def group_recall(dataset: Dataset, target: float) -> Constraint:
    """A floor under each group's recall."""
    rates = _in_each_group(dataset, POSITIVES, "A recall floor for each group")
    return Constraint(
        "Recall floor for each group",
        [Linear(f"{rate.name} too low", {-rate: 1}, -target) for rate in rates],
        Metric("lowest recall", partial(_over_groups, np.min, rates), target, "floor"),
        r"\mathrm{TPR}_A\ge\tau",
        "In every group, at least the target share of those with a positive outcome is found.",
        watched=rates,
    )


def group_false_alarms(dataset: Dataset, ceiling: float) -> Constraint:
    """A ceiling on each group's rate of false alarms."""
    rates = _in_each_group(dataset, NEGATIVES, "A false-alarm ceiling for each group")
    highest = partial(_over_groups, np.max, rates)
    return Constraint(
        "False-alarm ceiling for each group",
        [Linear(f"{rate.name} too high", {rate: 1}, ceiling) for rate in rates],
        Metric("highest false-alarm rate", highest, ceiling, "ceiling"),
        r"\mathrm{FPR}_A\le\tau",
        "In every group, at most the target share of those with a negative outcome is flagged.",
        watched=rates,
    )
