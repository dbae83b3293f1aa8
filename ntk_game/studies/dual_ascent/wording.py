"""How the studies of dual ascent name and print what they share."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Rule
from ntk_game.evaluation.mixtures import CLASSIFIER_NAMES

VIOLATION = "Largest violation"
LIMIT_RULE = Rule("Broken above", y=0)


def decimal(value: float) -> str:
    """Two significant digits, without an exponent."""
    return np.format_float_positional(value, 2, fractional=False, trim="-").replace("-", "−")


def percent(value: float) -> str:
    """With one decimal."""
    return f"{value:.1%}"


def by_classifier(values: pd.Series, show: Callable[[float], str]) -> str:
    """Such as "last model 0.01, uniform mixture 0.002"."""
    return ", ".join(
        f"{CLASSIFIER_NAMES[str(name)].lower()} {show(value)}" for name, value in values.items()
    )
