"""A run's results as plain values: the JSON that the command line prints."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from ntk_game.data.split import SPLITS, SplitName
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import Performance, history, multipliers
from ntk_game.evaluation.mixtures import CLASSIFIERS, Mixture, uniform
from ntk_game.problems.rates import rates_of
from ntk_game.problems.task import Task
from ntk_game.progress import Progress
from ntk_game.training.run import Run

MEASURED_AT_ONCE = 20


def _plain(shares: dict[str, np.ndarray]) -> dict[str, float | None]:
    """A group with no negative rows has no false-positive rate."""
    return {name: None if np.isnan(value) else float(value) for name, value in shares.items()}


def split_results(mixture: Mixture, split: SplitName) -> dict[str, Any]:
    """One classifier on one split."""
    performance = mixture.performance(split)
    return {
        "loss": float(performance.loss),
        **_plain(performance.shares()),
        "violation": mixture.violation(split),
        "metrics": {
            metric.name: mixture.value(metric, split) for metric in mixture.run.task.metrics
        },
        "groups": {name: _plain(shares) for name, shares in performance.group_shares.items()},
    }


def headline_figures(mixture: Mixture) -> dict[str, float]:
    """The first constraint's metric and the accuracy, on the training and the test rows."""
    found = {}
    for split in SPLITS:
        found[f"{split}_metric"] = mixture.value(mixture.run.task.metrics[0], split)
        found[f"{split}_accuracy"] = float(mixture.performance(split).accuracy)
    return found


def late_violations(run: Run) -> np.ndarray:
    """The largest gⱼ of each checkpoint in the second half of the run, on the training rows."""
    late = np.flatnonzero(2 * run.checkpoint_steps >= run.step).tolist()
    return run.task.violation(history(run, "train", late).rates)


def results(run: Run) -> dict[str, Any]:
    """The settings, the data, each classifier's figures, and how the late iterates did."""
    classifiers = {}
    for name, choose in CLASSIFIERS.items():
        mixture = choose(run)
        figures: dict[str, Any] = {
            split: split_results(mixture, split) for split in run.dataset.splits
        }
        classifiers[name] = {"members": len(mixture.members), **figures}
        if name == "shrunk":
            classifiers[name]["feasible"] = mixture.feasible
    late = late_violations(run)
    return {
        "experiment": run.experiment.without_folder().model_dump(mode="json"),
        "data": run.dataset.summary,
        "classifiers": classifiers,
        "iterates": {
            "infeasible_fraction": float(np.mean(late > 0)),
            "max_violation": float(late.max()),
        },
    }


def _constrained(task: Task, performance: Performance, split: SplitName) -> dict[str, np.ndarray]:
    """Each constraint's metric, each group's recall, and the rates that the constraints are on."""
    values = task.values(performance.rates, split)
    columns = {metric.name: metric.read(values) for metric in task.metrics}
    columns |= {f"recall, {group}": each for group, each in performance.group_recalls.items()}
    for constraint in task.constraints:
        for rate in constraint.watched or rates_of(constraint.inequalities):
            columns.setdefault(rate.name[:1].lower() + rate.name[1:], values[rate])
    return columns


def classifier_table(run: Run) -> pd.DataFrame:
    """The headline figures of `results`, one row for each classifier and split."""
    rows = []
    for name, choose in CLASSIFIERS.items():
        mixture = choose(run)
        for split in run.dataset.splits:
            performance = mixture.performance(split)
            row = {
                "classifier": name,
                "rows": split,
                "members": len(mixture.members),
                "accuracy": float(performance.accuracy),
                "loss": float(performance.loss),
            }
            rates = _constrained(run.task, performance, split)
            rows.append(row | {key: float(value) for key, value in rates.items()})
    return pd.DataFrame(rows)


def _figures(run: Run, split: SplitName) -> dict[str, np.ndarray]:
    performance = history(run, split)
    return {
        "loss": performance.loss,
        "accuracy": performance.accuracy,
        "violation": run.task.violation(performance.rates),
        **_constrained(run.task, performance, split),
    }


def history_table(run: Run) -> pd.DataFrame:
    """One row a checkpoint. A figure is on the training rows unless its name starts with others."""
    columns = {"step": run.checkpoint_steps, **_figures(run, "train")}
    prices = multipliers(run).inequalities.T
    for inequality, price in zip(run.task.inequalities, prices, strict=True):
        columns[f"λ, {inequality.name}"] = price
    moved = drift(run)
    columns |= {"distance": moved.distance, "mean_abs_error": moved.mean_error}
    for split in run.dataset.splits:
        if split != "train":
            columns |= {f"{split} {name}": each for name, each in _figures(run, split).items()}
    return pd.DataFrame(columns)


def measure_everything(run: Run, progress: Progress) -> None:
    """Do the slow part of `results` now, with a progress bar."""
    members = uniform(run).members
    pieces = np.array_split(members, ceil(len(members) / MEASURED_AT_ONCE))
    for done, piece in enumerate(pieces):
        progress(done / len(pieces), "Measuring")
        for split in run.dataset.splits:
            history(run, split, piece)
