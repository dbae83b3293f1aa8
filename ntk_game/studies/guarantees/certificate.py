"""A bound on the violation that needs no feasible point, no convexity in θ and no width.

Each multiplier obeys λ′ ≥ λ + η·v − o, where v is its sampled violation and o is what the cap κ cut
off. Summing over t steps, mean v ≤ (λ − λ¹ + Σ o)/(η·t).
"""

import numpy as np
import pandas as pd

from ntk_game.errors import InputError
from ntk_game.evaluation.history import checkpoint_steps, history, multipliers
from ntk_game.problems.rates import Rate
from ntk_game.runner.runner import Runner
from ntk_game.training.driver import watch
from ntk_game.training.game.game import Game


def certificate(runner: Runner) -> pd.DataFrame:
    """At each checkpoint, for the steps so far: the bound, and the violation that it bounds."""
    run = runner.run()
    game, task = run.algorithm_at(0), run.task
    assert isinstance(game, Game)
    eta, count = np.asarray(game.eta_lambda, float), len(task.inequalities)
    if not eta.all():
        raise InputError(
            "The certificate divides by the referee's step. Raise eta_lambda or κ above 0."
        )

    sums = []
    for index, part in runner.each(range(len(run.checkpoints) - 1)):
        part.progress(0, "Replaying every step")
        seen = watch(run.rewound(index), run.spacing)
        cut = (seen.lam + eta * seen.lam_gradient - run.experiment.kappa).clip(min=0)
        sums.append([each.sum(axis=0, dtype=float) for each in (cut, seen.xi, seen.batch.rates)])
    steps = checkpoint_steps(run)[1:, None]
    cut, xi, sampled = (np.cumsum(each, axis=0) / steps for each in zip(*sums, strict=True))

    # λ starts at 0. The mean rates are at most ξ̄ plus their own bounds, and g increases.
    bounds = (multipliers(run)[1:] / steps + cut) / eta
    tops = [
        max(r.if_positive, r.if_negative) if isinstance(r, Rate) else np.inf for r in task.rates
    ]
    rise = task.outer(np.minimum(xi + bounds[:, count:], tops)) - task.outer(xi)
    checkpoints_so_far = np.arange(1, len(steps) + 1)[:, None]
    all_rows = np.cumsum(history(run).rates[1:], axis=0) / checkpoints_so_far
    return pd.DataFrame(
        {
            "step": steps[:, 0],
            "certificate": (bounds[:, :count] + rise).max(axis=1),
            "sampled": task.violation(sampled),
            "all_rows": task.violation(all_rows),
            "capped": cut.any(axis=1),
        }
    )
