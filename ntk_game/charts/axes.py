"""Axes that several features draw, and the ranges that suit them."""

from collections.abc import Iterable, Sequence
from math import ceil, floor, log10

import numpy as np

from ntk_game.charts.chart import Axis, Layer, Series
from ntk_game.problems.rates import Metric
from ntk_game.wording import capitalised


def spaced_ticks(values: Iterable[float], most: int = 8) -> list[float]:
    """Those of a log axis's values that lie far enough apart for their labels."""
    first, *others = sorted(set(values))
    least_ratio = (max(others, default=first) / first) ** (1 / most)
    ticks = [first]
    for value in others:
        if value / ticks[-1] > least_ratio:
            ticks.append(value)
    return ticks


def width_axis(widths: Iterable[float]) -> Axis:
    """The width m, on a log scale."""
    return Axis("Width m", log=True, ticks=spaced_ticks(widths))


def log_axis(title: str, layers: Sequence[Layer], least_ratio: float = 1) -> Axis:
    """With room at the top for a label, and round ticks where powers of ten are too few.

    Its top is at least ``least_ratio`` times its bottom, so that a level line looks level.
    """
    lines = [layer for layer in layers if isinstance(layer, Series)]
    drawn = [part for line in lines for part in (line.y, line.low, line.high) if part is not None]
    values = np.concatenate(drawn)
    if not len(values):
        return Axis(title)  # everything is 0, and an empty log axis cannot be drawn
    room = max(values.max() / values.min(), 10) ** 0.03
    widening = max(least_ratio * values.min() / values.max(), 1) ** 0.5
    low = float(values.min() / room / widening)
    high = float(values.max() * room**3 * widening)

    powers = range(floor(log10(low)), ceil(log10(high)))
    round_numbers = [digit * 10.0**power for power in powers for digit in (1, 2, 5)]
    ticks = [tick for tick in round_numbers if low <= tick <= high]
    return Axis(title, log=True, range=(low, high), ticks=ticks if 1 < len(ticks) <= 12 else ())


def steady_log_axis(title: str, values: np.ndarray, most: int) -> Axis:
    """From two to ``most`` whole powers of ten, so that it seldom moves while a run grows."""
    positive = values[values > 0]
    powers = np.log10(positive) if len(positive) else np.zeros(1)
    top = np.floor(powers.max()) + 1
    bottom = np.clip(np.floor(powers.min()), top - most, top - 2)
    return Axis(title, log=True, range=(10**bottom, 10**top))


def step_axis(steps: int) -> Axis:
    """The whole of a run, however far it has come."""
    return Axis("Step t", range=(0, steps))


def metric_axis(metric: Metric) -> Axis:
    """A constraint's own measure, such as the recall gap."""
    return Axis(capitalised(metric.name), percent=metric.is_share)
