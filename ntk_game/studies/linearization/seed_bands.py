"""A measurement over several seeds, on a logarithmic axis."""

import numpy as np

from ntk_game.charts.chart import Series
from ntk_game.charts.style import Look


def seed_band(name: str, x: np.ndarray, values: np.ndarray, look: Look) -> Series:
    """For a log axis: the mean of (points, seeds), in a band that spans the seeds."""
    mean = values.mean(axis=1)
    shown = mean > 0  # neither a missing cell nor a zero has a place on the axis
    values = values[shown]
    low = np.where(values > 0, values, mean[shown, None]).min(axis=1)
    high = values.max(axis=1)
    return Series(name, x[shown], mean[shown], "line+points", low=low, high=high, **look)
