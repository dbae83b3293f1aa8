"""Neurons on two-dimensional data, where each one's gate opens along a straight line: its kink."""

from typing import NamedTuple, Self

import numpy as np
from jax import Array

from ntk_game.charts.grid_2d import encode_points
from ntk_game.data.dataset import Dataset
from ntk_game.models.relu.network import Network


class Neurons(NamedTuple):
    """A trained network on the host, in float64."""

    before: np.ndarray
    after: np.ndarray
    """(d, m) weights."""
    output: np.ndarray

    @classmethod
    def of(cls, network: Network, theta: Array) -> Self:
        """At θ⁰ and at ``theta``."""
        before = np.asarray(network.initial, float)
        return cls(before, before + np.asarray(theta), np.asarray(network.output))

    def switched(self, x: np.ndarray) -> np.ndarray:
        """(rows, m): whether each gate is not as it was at θ⁰."""
        return (x @ self.before > 0) != (x @ self.after > 0)


class Polygon(NamedTuple):
    """A convex polygon, with some neurons' inputs at its corners."""

    corners: np.ndarray
    """(k, 2), in the table's own units."""
    inputs: np.ndarray
    """(k, neurons), up to a positive factor that makes each of them affine in the point."""

    @classmethod
    def box(cls, dataset: Dataset, x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> "Polygon":
        """The rectangle that the grid spans, for the neurons that have these weights."""
        corners = np.array([(x[0], y[0]), (x[-1], y[0]), (x[-1], y[-1]), (x[0], y[-1])])
        rows = encode_points(dataset, *corners.T)
        return cls(corners, rows / rows[:, -1:] @ weights)  # undoes the scaling to length 1

    def kinks(self) -> np.ndarray:
        """(neurons, 2 ends, 2): where each kink enters and leaves, or NaN if it misses."""
        here = self.inputs.T
        there = np.roll(self.inputs.T, -1, axis=1)
        onward = np.roll(self.corners, -1, axis=0) - self.corners
        neurons, sides = np.nonzero((here > 0) != (there > 0))
        along = (here[neurons, sides] / (here - there)[neurons, sides])[:, None]
        ends = np.full((len(here), 2, 2), np.nan)
        ends[neurons[::2]] = (self.corners[sides] + along * onward[sides]).reshape(-1, 2, 2)
        return ends

    def where(self, neuron: int, is_open: bool) -> "Polygon":
        """The part on one side of a neuron's kink."""
        points = np.hstack(self)
        kept = []
        for here, there in zip(points, np.roll(points, -1, axis=0), strict=True):
            now = here[2 + neuron]
            then = there[2 + neuron]
            if (now > 0) == is_open:
                kept.append(here)
            if (now > 0) != (then > 0):
                kept.append(here + (there - here) * now / (now - then))
        return Polygon(*np.hsplit(np.reshape(kept, (-1, points.shape[1])), [2]))

    def swept(self, before: int, after: int) -> list[np.ndarray]:
        """The corners of the wedges in which one of two neurons is open and the other shut."""
        parts = (self.where(before, side).where(after, not side) for side in (True, False))
        return [part.corners for part in parts if len(part.corners)]
