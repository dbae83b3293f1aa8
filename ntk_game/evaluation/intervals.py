"""95% intervals: of a mean over seeds, and of a share of rows."""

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


def share_interval(count: float, total: float) -> Interval:
    """Wilson's interval for a share of rows. The count may be an expectation."""
    z = 1.959964
    centre = (count + z**2 / 2) / (total + z**2)
    half = z * np.sqrt(max(count * (total - count), 0) / total + z**2 / 4) / (total + z**2)
    return Interval(*np.clip([count / total, centre - half, centre + half], 0, 1))
