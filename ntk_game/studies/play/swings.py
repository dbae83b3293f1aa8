"""The prices between checkpoints.

They swing faster than checkpoints are taken, so a line through the checkpoints alone shows beats
that are not there. Replaying each interval gives its true highs and lows.
"""

from collections.abc import Iterator
from functools import partial
from operator import attrgetter

import numpy as np

from ntk_game.evaluation.history import multipliers
from ntk_game.problems.problem import Multipliers
from ntk_game.runner.cache import cache
from ntk_game.training.driver import watch
from ntk_game.training.run import Checkpoint, Run

NOTE = "extreme prices"
MOST_STEPS = 5000
MOST_OPERATIONS = 2e9
"""An interval that costs more to replay would hold up Pause, and is left as its checkpoint."""


_PRICES = attrgetter("multipliers")


def _extremes(run: Run, index: int, checkpoint: Checkpoint) -> np.ndarray:
    """(2, J + K): each price's lowest and highest on the way to a checkpoint, in their order."""
    before = run.rewound(index - 1)
    replayed = watch(before, checkpoint.step - before.step, _PRICES)
    prices = np.vstack([np.hstack(replayed), np.hstack(checkpoint.state.multipliers)])[1:]
    moments = np.sort([prices.argmin(axis=0), prices.argmax(axis=0)], axis=0)
    return np.take_along_axis(prices, moments, axis=0)


def replaying(run: Run) -> Iterator[None]:
    """Measure the intervals that have not been, and pause before each."""
    is_affordable = (
        run.spacing * run.step_operations <= MOST_OPERATIONS and run.spacing <= MOST_STEPS
    )
    has_prices = run.experiment != run.experiment.unconstrained()
    if not (run.algorithm.has_moves and has_prices and is_affordable):
        return
    for index, checkpoint in enumerate(run.checkpoints[1:], 1):
        if NOTE not in cache.notes_on(checkpoint):
            yield
            cache.notes([checkpoint], NOTE, partial(_extremes, run, index))


def swings(run: Run) -> tuple[np.ndarray, Multipliers]:
    """Two steps for each checkpoint, and the prices there: its interval's extremes, if known."""
    prices = np.repeat(multipliers(run).joined()[:, None], 2, axis=1)
    steps = np.repeat(run.checkpoint_steps[:, None], 2, axis=1).astype(float)
    for index, checkpoint in enumerate(run.checkpoints):
        if (extremes := cache.notes_on(checkpoint).get(NOTE)) is not None:
            prices[index] = extremes
            steps[index, 0] = (steps[index - 1, 1] + checkpoint.step) / 2
    return steps.ravel(), Multipliers.split(
        prices.reshape(steps.size, -1), len(run.task.inequalities)
    )
