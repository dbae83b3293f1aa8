"""One rate's step function, and the surrogate that the network descends in its place."""

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.charts.style import FAINT
from ntk_game.compiled import compiled
from ntk_game.errors import InputError
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.problems.problem import Measurement, Problem
from ntk_game.runner.runner import Runner
from ntk_game.studies.study import Report, Study

SCORES = np.linspace(-2.5, 2.5, 501, dtype=np.float32)


@compiled
def _if_everyone_scored(problem: Problem, scores: ArrayLike) -> Measurement:
    one_row_each = jnp.ones((problem.payoffs.shape[2], 1))
    return jax.vmap(lambda y: problem.measure_batch(y * one_row_each, jnp.ones(1)))(scores)


class Surrogate(Study):
    """What one person adds to a rate and to its surrogate, against their score."""

    name = "surrogate"
    reads_only = ("data", *TABLE_SETTINGS, "constraint", "surrogates")
    chart_names = ("bound",)

    def report(self, runner: Runner) -> Report:
        task = runner.begin().task
        if len(task.rates) == len(task.flips):
            raise InputError("This constraint has no surrogate. Choose another, such as recall.")
        measured = jax.device_get(_if_everyone_scored(task.problem, SCORES))
        exact = measured.rates[:, 0]
        smooth = measured.surrogates[:, 0]
        kind = Experiment.choices("surrogates")[runner.experiment.surrogates].lower()
        shortfall = float(np.max(exact - smooth))
        bound = f"lies up to {shortfall:.2g} below" if shortfall > 1e-6 else "never lies below"
        rises = [line[-1] > line[0] for line in (exact, smooth)]
        way = "the same way" if rises[0] == rises[1] else "the opposite way"
        chart = Chart(
            f"The surrogate, {kind}",
            Axis("Score y"),
            Axis("What one person adds"),
            [
                Series(task.rates[0].name, SCORES, exact, color=FAINT, dash="dash"),
                Series("Surrogate", SCORES, smooth, weight=1.3),
            ],
            f"The surrogate {bound} the step that it stands in for, and slopes {way}.",
        )
        return Report({"bound": chart}, numbers={"shortfall": max(shortfall, 0.0)})
