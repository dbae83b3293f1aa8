"""Where classifiers stand in the plane of violation and accuracy, and what mixing can reach."""

import numpy as np

from ntk_game.evaluation.history import Performance, history
from ntk_game.evaluation.mixtures import Mixture, cheapest_mixture, shrunk, uniform
from ntk_game.problems.task import Task
from ntk_game.training.run import Run

PROBES = 8


def is_signed(task: Task) -> bool:
    """Whether the constraint is one gap between two groups, which can be drawn with its sign."""
    return len(task.inequalities) == 2 and [metric.kind for metric in task.metrics] == ["gap"]


def place(task: Task, performance: Performance) -> np.ndarray:
    """(..., 2): the signed gap or else the largest gⱼ, then the accuracy."""
    if is_signed(task):
        across = task.outer(performance.rates)[..., 0] + task.inequalities[0].bound
    else:
        across = task.violation(performance.rates)
    return np.stack([across, performance.accuracy], axis=-1)


def place_of(mixture: Mixture) -> np.ndarray:
    """Its `place` on the rows on which classifiers are picked."""
    return place(mixture.run.task, mixture.performance(mixture.run.dataset.picked_on))


def mixture_hull(run: Run) -> np.ndarray:
    """The corners of a region in which every point is matched or beaten by some mixture.

    With one linear quantity across, that is the checkpoints' convex hull. Otherwise mixing also
    cancels violations, so the least violating and the most accurate mixtures are added first.
    """
    from scipy.spatial import ConvexHull, QhullError  # slow to import

    task = run.task
    everything = uniform(run)
    performance = history(run, run.dataset.picked_on, everything.members)
    points = place(task, performance)
    if not is_signed(task):
        outer = task.outer(performance.rates)
        levels = points[:, 0]
        lowest = min(levels.min(), 0)
        probes = [
            cheapest_mixture(sign * performance.accuracy, outer - level)[0]
            for level in lowest + (levels.max() - lowest) * np.linspace(0, 1, PROBES) ** 2
            for sign in (-1, 1)
        ]
        named = [place_of(mixture) for mixture in (everything, shrunk(run))]
        points = np.vstack([points, place(task, performance.mixed(np.array(probes))), *named])
    try:
        return points[ConvexHull(points).vertices]
    except QhullError:  # all on one line
        return np.unique(points, axis=0)[[0, -1]]
