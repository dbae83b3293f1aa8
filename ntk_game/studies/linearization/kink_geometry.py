"""Neurons on two-dimensional data, where each one's gate opens along a straight line: its kink."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ntk_game.data.dataset import Dataset
from ntk_game.models.relu.network import Network
from ntk_game.training.run import Run


class Neurons(NamedTuple):
    """A trained network on the host, in float64."""

    before: np.ndarray
    after: np.ndarray
    """(d, m) weights."""
    output: np.ndarray

    @classmethod
    def of(cls, run: Run) -> "Neurons":
        assert isinstance(run.model, Network)
        before = np.asarray(run.model.initial, float)
        return cls(before, before + np.asarray(run.state.theta), np.asarray(run.model.output))

    def flipped(self, x: np.ndarray) -> np.ndarray:
        """(rows, m)"""
        return (x @ self.before > 0) != (x @ self.after > 0)


def encode_points(dataset: Dataset, across: np.ndarray, up: np.ndarray) -> np.ndarray:
    first, second = dataset.axes_2d or ()
    return dataset.encoder.encode(pd.DataFrame({first: across, second: up}))


class Frame(NamedTuple):
    """A convex polygon, with some neurons' inputs at its corners."""

    corners: np.ndarray
    """(k, 2), in the table's own units."""
    inputs: np.ndarray
    """(k, neurons), up to a positive factor that makes each of them affine in the point."""

    @classmethod
    def box(cls, dataset: Dataset, x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> "Frame":
        corners = np.array([(x[0], y[0]), (x[-1], y[0]), (x[-1], y[-1]), (x[0], y[-1])])
        rows = encode_points(dataset, *corners.T)
        return cls(corners, rows / rows[:, -1:] @ weights)  # undoes the scaling to length 1

    def kinks(self) -> np.ndarray:
        """(neurons, 2 ends, 2): where each kink enters and leaves, or NaN if it misses."""
        here, there = self.inputs.T, np.roll(self.inputs.T, -1, axis=1)
        onward = np.roll(self.corners, -1, axis=0) - self.corners
        neurons, sides = np.nonzero((here > 0) != (there > 0))
        along = (here[neurons, sides] / (here - there)[neurons, sides])[:, None]
        ends = np.full((len(here), 2, 2), np.nan)
        ends[neurons[::2]] = (self.corners[sides] + along * onward[sides]).reshape(-1, 2, 2)
        return ends

    def where(self, neuron: int, is_open: bool) -> "Frame":
        """The part on one side of a neuron's kink."""
        points, kept = np.hstack(self), []
        for here, there in zip(points, np.roll(points, -1, axis=0), strict=True):
            now, then = here[2 + neuron], there[2 + neuron]
            if (now > 0) == is_open:
                kept.append(here)
            if (now > 0) != (then > 0):
                kept.append(here + (there - here) * now / (now - then))
        return Frame(*np.hsplit(np.reshape(kept, (-1, points.shape[1])), [2]))

    def swept(self, before: int, after: int) -> list[np.ndarray]:
        """The corners of the wedges in which one of two neurons is open and the other shut."""
        parts = (self.where(before, side).where(after, not side) for side in (True, False))
        return [part.corners for part in parts if len(part.corners)]
