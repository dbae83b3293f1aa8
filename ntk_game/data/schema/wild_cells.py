"""Notice the few cells, such as a 999999999 for "unknown", that would flatten their column."""

import numpy as np

FARTHER = 10
"""A wild cell is so many times farther from the median than any other."""
STRETCH = 3
"""Together, the wild cells multiply the standard deviation by this or more."""
MOST_VALUES = 5
MOST_SHARE = 0.05
"""More different values, or more of the cells that are off the median, make a long tail."""
FEWEST_OTHERS = 10


def wild_cells(numbers: np.ndarray) -> np.ndarray:
    """The positions of a column's wild cells. NaN is a gap."""
    filled = numbers[~np.isnan(numbers)]
    nothing = np.array([], int)
    if len(filled) <= FEWEST_OTHERS:
        return nothing
    middle = np.median(filled[:: max(1, len(filled) // 10_000)] / 2)
    distances = np.abs(numbers / 2 - middle)  # halved, so that no difference overflows
    off_median = distances[distances > 0]
    most_cells = min(max(1, int(MOST_SHARE * len(off_median))), len(off_median) - FEWEST_OTHERS)
    if most_cells < 1:
        return nothing
    farthest = np.partition(off_median, -most_cells - 1)[-most_cells - 1 :]
    levels = np.unique(farthest)[-MOST_VALUES - 1 :]
    gaps = np.flatnonzero(levels[1:] / FARTHER > levels[:-1])
    if not len(gaps):
        return nothing
    is_wild = distances > levels[gaps[0]]
    scaled = numbers / 2 / levels[-1]
    flattens = np.nanstd(scaled) >= STRETCH * np.nanstd(scaled[~is_wild])
    return np.flatnonzero(is_wild) if flattens else nothing
