"""What the rounds of dual ascent show, alone, across widths and beside the game."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ntk_game.evaluation.history import checkpoint_steps, history, multipliers
from ntk_game.evaluation.mixtures import Mixture, last, running_probabilities, uniform
from ntk_game.evaluation.results import late_violations
from ntk_game.runner.pool import map_parallel, seeds_from
from ntk_game.runner.runner import Runner
from ntk_game.training.dual_ascent.dual_ascent import DualAscent
from ntk_game.training.run import Run


def unconstrained(runner: Runner) -> Mixture:
    """The last model at κ = 0, to set beside the last one.

    Fresh rounds with no prices are all alike, so one will do.
    """
    free = runner.unconstrained()
    settings = free.experiment
    if (settings.algorithm, settings.inner_start, settings.changes) == ("dual-ascent", "fresh", ()):
        free = free.using(steps=DualAscent.period(settings))
    return last(free.run(measured=False))


def rounds(run: Run) -> pd.DataFrame:
    """One row for each checkpoint of dual ascent, on the training rows. Step 0 solved nothing."""
    task, train = run.task, history(run)
    table = {
        "round": checkpoint_steps(run) // run.method.period(run.experiment),
        "loss": train.loss,
        "dual_value": run.method.merit(train.loss, task.outer(train.rates), multipliers(run)),
        "violation": task.violation(train.rates),
        "residual": [float(checkpoint.state.residual) for checkpoint in run.checkpoints],
    }
    return pd.DataFrame(table).iloc[1:]


def standing(mixture: Mixture) -> dict[str, float]:
    """Accuracy and the largest g, on each split."""
    train, test = mixture.performance("train"), mixture.performance("test")
    return {
        "train_accuracy": float(train.accuracy),
        "test_accuracy": float(test.accuracy),
        "train_violation": float(mixture.run.task.violation(train.rates)),
        "test_violation": float(mixture.run.task.violation(test.rates)),
    }


def _late_iterates(runner: Runner) -> dict[str, float]:
    run = runner.run()
    late = late_violations(run)
    return {
        "max_violation": max(float(late.max()), 0.0),
        "infeasible_fraction": float(np.mean(late > 0)),
        "residual": float(rounds(run)["residual"].median()),
        "mixture_violation": float(run.task.violation(uniform(run).performance().rates)),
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
        for seed in seeds_from(runner, seeds)
    ]
    found = map_parallel(runner, _late_iterates, cells, way_out="Lower steps, widths or seeds.")
    return pd.DataFrame([cell | row for cell, row in zip(cells, found, strict=True)])


class Effort(NamedTuple):
    """The uniform mixture so far, at each checkpoint after step 0."""

    evaluations: np.ndarray
    """Gradients of single rows, with flipped rows counted and equal rows counted once."""
    violation: np.ndarray
    """On the training rows."""
    accuracy: np.ndarray
    """On the test rows."""


def effort(run: Run) -> Effort:
    so_far = running_probabilities(run)[1:]
    return Effort(
        checkpoint_steps(run)[1:] * run.method.rows_per_step(run.experiment, run.task),
        run.task.violation(history(run).mixed(so_far).rates),
        history(run, "test").mixed(so_far).accuracy,
    )
