"""Small random batches, as a function of the seed and the step number."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ntk_game.experiment import Experiment
from ntk_game.problems.task import Task
from ntk_game.randomness import stream


@dataclass(frozen=True, eq=False)
class Minibatches:
    """Each slice has its own stream, so a new constraint leaves the other batches as they were."""

    size: int
    seeds: list[Any]
    """For each slice."""
    members: list[np.ndarray]
    """The numbers of each slice's training rows."""
    flip_offsets: np.ndarray
    """(F, 1): how far after a row each of its flipped copies is."""

    @classmethod
    def of(cls, experiment: Experiment, task: Task) -> Self:
        """The batches of one run."""
        in_slice = np.asarray(task.rows["train"].members)
        slices, rows = in_slice.shape
        streams = [stream(experiment.seed, "batches", index) for index in range(slices)]
        return cls(
            size=experiment.batch_size,
            seeds=[each.bit_generator.seed_seq for each in streams],
            members=[np.flatnonzero(part).astype(np.int32) for part in in_slice],
            flip_offsets=rows * np.arange(1, len(task.flips) + 1, dtype=np.int32)[:, None],
        )

    @property
    def rows_per_step(self) -> int:
        """A batch for each slice and each flip."""
        return self.size * (len(self.members) + len(self.flip_offsets))

    def draw(self, first: int, count: int) -> np.ndarray:
        """Row numbers of shape (count, S + F, batch): each slice's, then the flips of slice 0's."""
        slices = len(self.members)
        drawn = np.empty((count, slices + len(self.flip_offsets), self.size), np.int32)
        for index, members in enumerate(self.members):
            generator = np.random.PCG64(self.seeds[index]).advance(first * self.size)
            # A fraction of 32 bits times the number of rows, rounded down.
            fractions = generator.random_raw((count, self.size)) >> 32
            positions = (fractions * len(members)) >> 32
            drawn[:, index] = members[positions.view(np.int64)]
        drawn[:, slices:] = drawn[:, :1] + self.flip_offsets
        return drawn
