"""The numbers that a lesson may name. Each is measured only when it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ntk_game.errors import InputError
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import Performance, history, multipliers
from ntk_game.evaluation.mixtures import CLASSIFIERS, Mixture, uniform
from ntk_game.evaluation.results import late_violations
from ntk_game.runner.runner import Runner
from ntk_game.studies.reports import report_of
from ntk_game.studies.study import Report, Study
from ntk_game.training.run import Run
from ntk_game.wording import typed


def _recalls(mixture: Mixture) -> list[np.ndarray]:
    return list(mixture.performance().group_recalls.values())


def _left_to_chance(mixture: Mixture) -> float:
    """The share of test rows on which the members disagree."""
    test = mixture.run.dataset.test
    chance = mixture.chance_of_positive(test.x)
    return test.mean((chance > 0) & (chance < 1))


def _base_rate(group: int, run: Run) -> float:
    negatives, positives = run.task.sizes["train"].cells[group]
    return float(positives / (negatives + positives))


def _highest_mean_price(run: Run) -> float:
    return multipliers(run).joined()[uniform(run).members].mean(axis=0).max(initial=0)


def _members(run: Run) -> Performance:
    return history(run, "train", uniform(run).members)


OF_A_CLASSIFIER: dict[str, Callable[[Mixture], Any]] = {
    "accuracy": lambda mixture: mixture.performance().accuracy,
    "test_accuracy": lambda mixture: mixture.performance("test").accuracy,
    "gap": lambda mixture: mixture.performance().recall_gap,
    "test_gap": lambda mixture: mixture.performance("test").recall_gap,
    "recall": lambda mixture: mixture.performance().recall,
    "false_alarms": lambda mixture: mixture.performance().shares()["fpr"],
    "first_recall": lambda mixture: _recalls(mixture)[0],
    "second_recall": lambda mixture: _recalls(mixture)[1],
    "precision": lambda mixture: mixture.performance().precision(),
    "first_precision": lambda mixture: mixture.performance().precision(0),
    "second_precision": lambda mixture: mixture.performance().precision(1),
    "first_false_alarms": lambda mixture: mixture.performance().shares(0)["fpr"],
    "second_false_alarms": lambda mixture: mixture.performance().shares(1)["fpr"],
    "coin": _left_to_chance,
    "metric": lambda mixture: mixture.value(mixture.run.task.metrics[0]),
    "violation": lambda mixture: mixture.violation(),
    "members": lambda mixture: len(mixture.members),
}
OF_A_RUN: dict[str, Callable[[Run], Any]] = {
    "positives": lambda run: run.dataset.prevalence,
    "first_positives": partial(_base_rate, 0),
    "second_positives": partial(_base_rate, 1),
    "typical_gap": lambda run: _members(run).recall_gap.mean(),
    "widest_gap": lambda run: _members(run).recall_gap.max(),
    "price": _highest_mean_price,
    "top_price": lambda run: multipliers(run).joined().max(initial=0),
    "worst_violation": lambda run: max(late_violations(run).max(), 0),
    "infeasible": lambda run: np.mean(late_violations(run) > 0),
    "distance": lambda run: drift(run).distance[-1],
    "error": lambda run: drift(run).mean_error[-1],
    "width": lambda run: run.experiment.width,
    "radius": lambda run: run.experiment.radius,
    "kappa": lambda run: run.experiment.kappa,
}


def check_name(name: str) -> None:
    """Refuse a name that no run has. A study's names are known only once it has run."""
    first, _, rest = name.partition(".")
    of_a_classifier = (rest if first in CLASSIFIERS else name) in OF_A_CLASSIFIER
    if not (of_a_classifier or name in OF_A_RUN or (first == "study" and rest)):
        raise InputError(
            f"There is no reading {typed(name)}. Choose from {', '.join(OF_A_CLASSIFIER)} (alone, "
            f"or after {'., '.join(CLASSIFIERS)}.), {', '.join(OF_A_RUN)}, or study.NAME."
        )


@dataclass(frozen=True, eq=False)
class Readings:
    """One position of a lesson's control, on one seed."""

    study: Study
    runner: Runner

    @cached_property
    def report(self) -> Report:
        """The study's, computed when a formula first names it."""
        return report_of(self.study, self.runner)

    def __call__(self, name: str) -> float:
        check_name(name)
        first, _, rest = name.partition(".")
        if first == "study":
            numbers = self.report.flat_numbers()
            if rest not in numbers:
                raise InputError(
                    f"The study {self.study.name} has no number {typed(rest)}. "
                    f"It has: {', '.join(f'study.{each}' for each in numbers) or 'none'}."
                )
            return numbers[rest]
        run = self.runner.run()
        if "second_" in name and len(run.dataset.groups) < 2:
            raise InputError(f"The reading {name} needs two groups.")
        if name in OF_A_RUN:
            return float(OF_A_RUN[name](run))
        if name.endswith("metric") and not run.task.metrics:
            raise InputError("The reading metric needs a constraint.")
        mixture = CLASSIFIERS[first if rest else "uniform"](run)
        return float(OF_A_CLASSIFIER[rest or name](mixture))
