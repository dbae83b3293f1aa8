"""A run's results as plain values: the JSON that the command line prints."""

from typing import Any

import numpy as np
import pandas as pd

from ntk_game.data.dataset import SPLITS, SplitName
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import history, multipliers
from ntk_game.evaluation.mixtures import CLASSIFIERS, Mixture, measuring, uniform
from ntk_game.progress import Progress
from ntk_game.training.run import Run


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


def late_violations(run: Run) -> np.ndarray:
    """The largest gⱼ of each checkpoint in the second half of the run, on the training rows."""
    late = np.flatnonzero(2 * run.checkpoint_steps >= run.step).tolist()
    return run.task.violation(history(run, "train", late).rates)


def results(run: Run) -> dict[str, Any]:
    """The settings, the data, each classifier's figures, and how the late iterates did."""
    classifiers = {}
    for name, choose in CLASSIFIERS.items():
        mixture = choose(run)
        classifiers[name] = {
            "members": len(mixture.members),
            "train": split_results(mixture, "train"),
            "test": split_results(mixture, "test"),
        }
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


def classifier_table(run: Run) -> pd.DataFrame:
    """The headline figures of `results`, one row for each classifier and split."""
    rows = []
    for name, choose in CLASSIFIERS.items():
        mixture = choose(run)
        for split in SPLITS:
            performance = mixture.performance(split)
            row = {
                "classifier": name,
                "rows": split,
                "members": len(mixture.members),
                "accuracy": float(performance.accuracy),
                "loss": float(performance.loss),
            }
            for metric in run.task.metrics:
                row[metric.name] = mixture.value(metric, split)
            for group, recall in performance.group_recalls.items():
                row[f"recall, {group}"] = float(recall)
            rows.append(row)
    return pd.DataFrame(rows)


def history_table(run: Run) -> pd.DataFrame:
    """One row a checkpoint, measured on the training rows."""
    task = run.task
    train = history(run)
    columns = {
        "step": run.checkpoint_steps,
        "loss": train.loss,
        "accuracy": train.accuracy,
        "violation": task.violation(train.rates),
    }
    for metric in task.metrics:
        columns[metric.name] = metric.read(task.values(train.rates))
    for group, recall in train.group_recalls.items():
        columns[f"recall, {group}"] = recall
    for inequality, price in zip(task.inequalities, multipliers(run).inequalities.T, strict=True):
        columns[f"λ, {inequality.name}"] = price
    moved = drift(run)
    return pd.DataFrame(columns | {"distance": moved.distance, "mean_abs_error": moved.mean_error})


def measure_everything(run: Run, progress: Progress) -> None:
    """Do the slow part of `results` now, with a progress bar."""
    for share in measuring(uniform(run)):
        progress(share, "Measuring")
