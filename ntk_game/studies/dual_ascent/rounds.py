"""What every study of dual ascent on a real network needs. No Γ can be computed for one."""

from typing import Any, ClassVar

import pandas as pd

from ntk_game.errors import InputError
from ntk_game.evaluation.history import history, multipliers, residuals
from ntk_game.evaluation.mixtures import Mixture, last
from ntk_game.runner.runner import Runner
from ntk_game.studies.study import Study
from ntk_game.training.algorithm import algorithm_class
from ntk_game.training.run import Run


def unconstrained(runner: Runner) -> Mixture:
    """The last model at κ = 0, to set beside the last one."""
    free = runner.unconstrained()
    steps = algorithm_class(free.experiment).steps_without_prices(free.experiment)
    return last(free.using(steps=steps).run())


def rounds(run: Run) -> pd.DataFrame:
    """One row for each checkpoint of dual ascent, on the training rows. Step 0 solved nothing."""
    train = history(run)
    prices = multipliers(run).inequalities
    table = {
        "round": run.checkpoint_steps // run.algorithm.period(run.experiment),
        "loss": train.loss,
        "dual_value": run.algorithm.merit(train.loss, run.task.outer(train.rates), prices),
        "violation": run.task.violation(train.rates),
        "residual": residuals(run),
    }
    return pd.DataFrame(table).iloc[1:]


def standing(mixture: Mixture) -> dict[str, float]:
    """Accuracy and the largest g, on each split."""
    return {
        "train_accuracy": float(mixture.performance("train").accuracy),
        "test_accuracy": float(mixture.performance("test").accuracy),
        "train_violation": mixture.violation("train"),
        "test_violation": mixture.violation("test"),
    }


class DualAscentStudy(Study):
    """By default, on the poster's problem."""

    experiment_defaults: ClassVar[dict[str, Any]] = {
        "algorithm": "dual-ascent",
        "constraint": "counterfactual",
        "width": 64,
        "steps": 4000,
        "inner_steps": 50,
    }

    def refuse_other_runs(self, runner: Runner) -> None:
        """Raise unless the run has rounds, and a constraint to price."""
        if not algorithm_class(runner.experiment).has_rounds:
            raise InputError(f"The study {self.name} needs algorithm set to dual-ascent.")
        if not runner.begin().task.inequalities:
            raise InputError("There is no constraint to break. Choose one, such as counterfactual.")
