"""Neurons on two-dimensional data, where each one's gate opens along a straight line: its kink."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ntk_game.data.dataset import Dataset
from ntk_game.models.network import Network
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
    first, second = dataset.plane or ()
    return dataset.encoder.encode(pd.DataFrame({first: across, second: up}))


def kink_ends(dataset: Dataset, weights: np.ndarray, box: np.ndarray) -> np.ndarray:
    """(m, 2 ends, 2): where each kink enters and leaves the box, or NaN if it misses the box.

    ``box`` holds the lower left and the upper right corner, in the table's own units.
    """
    (left, bottom), (right, top) = box
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    x = encode_points(dataset, *corners.T)
    # Without its scaling to length 1, a row is affine in the point, and so is a neuron's input.
    here = (x / x[:, -1:] @ weights).T
    there, onward = np.roll(here, -1, axis=1), np.roll(corners, -1, axis=0) - corners
    neurons, sides = np.nonzero((here > 0) != (there > 0))
    along = here[neurons, sides] / (here - there)[neurons, sides]
    ends = np.full((weights.shape[1], 2, 2), np.nan)
    ends[neurons[::2]] = (corners[sides] + along[:, None] * onward[sides]).reshape(-1, 2, 2)
    return ends
