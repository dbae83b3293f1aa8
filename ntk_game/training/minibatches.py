"""Small random batches, as a function of the seed and the step number."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ntk_game.experiment import Experiment
from ntk_game.problems.task import Task
from ntk_game.randomness import stream

MOST_TICKETS = 2**21


class Urn(NamedTuple):
    """One slice's training rows. Each is drawn as often as its weight says."""

    rows: np.ndarray
    ends: np.ndarray | None
    """The running sum of their weights. None if a row is instead listed once for each unit."""

    @classmethod
    def of(cls, weights: np.ndarray) -> Self:
        """From each training row's weight in the slice."""
        rows = np.flatnonzero(weights).astype(np.int32)
        own = weights[rows].astype(float)
        # Looking a ticket up is ten times as quick as searching for it, and finds the same row.
        if own.sum() <= MOST_TICKETS and (own == np.rint(own)).all():
            return cls(np.repeat(rows, own.astype(int)), None)
        return cls(rows, np.cumsum(own))

    def draw(self, fractions: np.ndarray) -> np.ndarray:
        """The rows that lie at these fractions, of 32 bits each, of the total weight."""
        if self.ends is None:
            return self.rows[((fractions * len(self.rows)) >> 32).view(np.int64)]
        return self.rows[np.searchsorted(self.ends, fractions * (self.ends[-1] / 2**32), "right")]


@dataclass(frozen=True, eq=False)
class Minibatches:
    """Each slice has its own stream, so a new constraint leaves the other batches as they were."""

    size: int
    seeds: list[Any]
    urns: list[Urn]
    """For each slice, as the seeds are."""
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
            urns=[Urn.of(part) for part in in_slice],
            flip_offsets=rows * np.arange(1, len(task.flips) + 1, dtype=np.int32)[:, None],
        )

    @property
    def rows_per_step(self) -> int:
        """A batch for each slice and each flip."""
        return self.size * (len(self.urns) + len(self.flip_offsets))

    def draw(self, first: int, count: int) -> np.ndarray:
        """Row numbers of shape (count, S + F, batch): each slice's, then the flips of slice 0's."""
        slices = len(self.urns)
        drawn = np.empty((count, slices + len(self.flip_offsets), self.size), np.int32)
        for index, urn in enumerate(self.urns):
            generator = np.random.PCG64(self.seeds[index]).advance(first * self.size)
            drawn[:, index] = urn.draw(generator.random_raw((count, self.size)) >> 32)
        drawn[:, slices:] = drawn[:, :1] + self.flip_offsets
        return drawn
