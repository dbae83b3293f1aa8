"""How a run went, in a sentence."""

import numpy as np

from ntk_game.evaluation.mixtures import Mixture, uniform
from ntk_game.problems.task import Task
from ntk_game.training.run import Run


def readings(task: Task, rates: np.ndarray) -> list[list[str]]:
    """For each row of training rates, each constraint's metric, such as "recall gap 0.4 points"."""
    values = task.values(rates)
    found: list[list[str]] = [[] for _ in rates]
    for metric in task.metrics:
        for own, value in zip(found, metric.read(values).tolist(), strict=True):
            own.append(f"{metric.name} {metric.show(value)}")
    return found


def _in_words(mixture: Mixture) -> str:
    (found,) = readings(mixture.run.task, mixture.performance().rates[None])
    return " and ".join(found)


def summary_sentence(run: Run, unconstrained: Run) -> str:
    """The uniform mixture of a finished run, against that of the same run at κ = 0."""
    mixture = uniform(run)
    baseline = uniform(unconstrained)
    accuracy = float(mixture.performance("test").accuracy)
    found = _in_words(mixture)
    if not found:
        return f"With no constraint, the mixture's test accuracy is {accuracy:.1%}."
    sentence = f"The mixture ends with training {found} and test accuracy {accuracy:.1%}"
    if run.experiment == unconstrained.experiment:
        return f"{sentence}; at κ = 0 nothing enforces the constraint."
    # The difference of the two figures as they are printed, so that a reader's sum agrees.
    cost = round(100 * float(baseline.performance("test").accuracy), 1) - round(100 * accuracy, 1)
    before = _in_words(baseline)
    side = "below" if cost > 0 else "above"
    comparison = f"{abs(cost):.1f} points {side}" if cost else "that of"
    return f"{sentence}, which is {comparison} the unconstrained mixture ({before})."
