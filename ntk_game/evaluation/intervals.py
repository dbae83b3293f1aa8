"""The mean over seeds, with its 95% interval."""

from typing import Any, NamedTuple

import numpy as np


class Interval(NamedTuple):
    """A mean, and the two ends of its interval."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


def interval(values: Any, axis: int = 0) -> Interval:
    """Student's t interval for the mean along ``axis``. One value gives a band of no width."""
    from scipy.special import stdtrit  # slow to import, and the first page needs no interval

    values = np.asarray(values, float)
    count = values.shape[axis]
    mean = values.mean(axis=axis)
    if count == 1:
        return Interval(mean, mean, mean)
    half = stdtrit(count - 1, 0.975) * values.std(axis=axis, ddof=1) / np.sqrt(count)
    return Interval(mean, mean - half, mean + half)
