"""Batches as a function of the seed and the step number."""

import numpy as np

from ntk_game.experiment import Experiment
from ntk_game.problems.task import Task
from ntk_game.randomness import stream
from ntk_game.training.algorithm import Draws


def batches(experiment: Experiment, task: Task) -> Draws:
    """Row numbers of shape (count, S + F, batch): each slice's, then flipped twins of slice 0's.

    Each slice has its own stream, so adding a constraint leaves the other batches as they were.
    """
    batch, rows = experiment.batch_size, len(task.dataset.train.z)
    seeds = [
        stream(experiment.seed, "batches", index).bit_generator.seed_seq
        for index in range(len(task.slices))
    ]
    twins = rows * np.arange(1, len(task.flips) + 1, dtype=np.int32)[:, None]

    def draw(first: int, count: int) -> np.ndarray:
        drawn = np.empty((count, len(seeds) + len(twins), batch), np.int32)
        for index, (seed, members) in enumerate(zip(seeds, task.slice_rows, strict=True)):
            words = np.random.PCG64(seed).advance(first * batch).random_raw((count, batch))  # type: ignore[arg-type]
            drawn[:, index] = members[((words >> 32) * len(members) >> 32).view(np.int64)]
        drawn[:, len(seeds) :] = drawn[:, :1] + twins
        return drawn

    return draw
