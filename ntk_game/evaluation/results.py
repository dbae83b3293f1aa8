"""A run's results as plain values: the JSON that the command line prints."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ntk_game.data.dataset import Dataset, SplitName
from ntk_game.evaluation.history import checkpoint_steps, history
from ntk_game.evaluation.mixtures import CLASSIFIERS, Mixture, uniform
from ntk_game.training.run import Run


def _plain(shares: dict[str, np.ndarray]) -> dict[str, float | None]:
    """A group with no negative rows has no false-positive rate."""
    return {name: None if np.isnan(value) else float(value) for name, value in shares.items()}


def figures(mixture: Mixture, split: SplitName) -> dict[str, Any]:
    """One classifier on one split."""
    run, task, performance = mixture.run, mixture.run.task, mixture.performance(split)
    values = task.values(performance.rates, split)
    return {
        "loss": float(performance.loss),
        **_plain(performance.shares()),
        "violation": float(task.violation(performance.rates)),
        "metrics": {metric.name: float(metric.read(values)) for metric in task.metrics},
        "groups": {
            name: _plain(performance.shares(index)) for index, name in enumerate(run.dataset.groups)
        },
    }


def remarks(dataset: Dataset) -> list[str]:
    """What was skipped, guessed or found suspect in a user's table. Built-in ones need none."""
    if dataset.table.defaults:
        return []
    summary = dataset.summary
    return [*summary["notes"], *summary["guesses"], *cautions(dataset)]


def cautions(dataset: Dataset) -> list[str]:
    """The remarks that bear on how far a result can be trusted."""
    return [] if dataset.table.defaults else dataset.summary["warnings"]


def late_violations(run: Run) -> np.ndarray:
    """The largest gⱼ of each checkpoint in the second half of the run, on the training rows."""
    late = np.flatnonzero(2 * checkpoint_steps(run) >= run.step).tolist()
    return run.task.violation(history(run, "train", late).rates)


def results(run: Run) -> dict[str, Any]:
    classifiers = {}
    for name, choose in CLASSIFIERS.items():
        mixture = choose(run)
        classifiers[name] = {
            "members": len(mixture.members),
            "train": figures(mixture, "train"),
            "test": figures(mixture, "test"),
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
    rows = [
        {
            "classifier": name,
            "rows": split,
            "members": found["members"],
            **{key: found[split][key] for key in ("accuracy", "loss")},
            **found[split]["metrics"],
            **{
                f"recall, {group}": np.nan if shares["tpr"] is None else shares["tpr"]
                for group, shares in found[split]["groups"].items()
            },
        }
        for name, found in results(run)["classifiers"].items()
        for split in ("train", "test")
    ]
    return pd.DataFrame(rows)


def measure_everything(run: Run, progress: Callable[[float, str], None]) -> None:
    """Do the slow part of `results` now, with a progress bar."""
    members = uniform(run).members.tolist()
    for done, index in enumerate(members):
        progress(done / len(members), "Measuring")
        history(run, "train", [index])
        history(run, "test", [index])
