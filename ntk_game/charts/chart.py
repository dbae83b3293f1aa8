"""What a figure shows, defined once. Plotly, Matplotlib and the CSV export all read this.

All text is plain: write symbols in Unicode. The renderers escape it, so it may hold users' words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ntk_game.charts.style import FAINT, LIMIT, MEASURED, Dash, Marker, Scale

Values = Any
"""Anything that `numpy.asarray` makes one-dimensional. NaN breaks a line."""


@dataclass(frozen=True)
class Axis:
    """A titled axis. Without a range or ticks, the renderer chooses them."""

    title: str
    log: bool = False
    range: tuple[float, float] | None = None
    """In data units, also on a log axis."""
    percent: bool = False
    """Label fractions as percentages."""
    ticks: Sequence[float] = ()
    tick_labels: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Series:
    """Points, a line, bars or an area, under one name in the legend."""

    name: str
    x: Values
    y: Values
    kind: Literal["line", "points", "line+points", "steps", "bars", "area"] = "line"
    """``area`` fills the polygon through the points."""
    color: str = MEASURED
    dash: Dash = "solid"
    marker: Marker = "circle"
    weight: float = 1.0
    """Multiplies the line's width and the markers' size."""
    opacity: float = 1.0
    low: Values = None
    high: Values = None
    """A band around a line; error bars on points and bars."""
    notes: Sequence[str] = ()
    """Hover text, one for each point."""
    legend: bool = True
    end_label: str = ""
    """The player writes this where the series ends, in place of a legend entry."""
    rows: Sequence[int] = ()
    """If the points are people: each one's row of the table, so that a click can pick it."""


class Growing(Series):
    """A series with equally many points for each checkpoint, which the player reveals in turn."""


@dataclass(frozen=True)
class Rule:
    """A labelled line across the chart, at one ``x`` or one ``y``."""

    name: str
    x: float | None = None
    y: float | None = None
    color: str = LIMIT
    dash: Dash = "dash"


@dataclass(frozen=True)
class Span:
    """A labelled, shaded range of x."""

    name: str
    start: float
    stop: float
    color: str = FAINT


@dataclass(frozen=True, eq=False)
class Field:
    """A heat map, with ``z[i, j]`` at ``(x[j], y[i])``. The name titles its colour bar."""

    name: str
    x: Values
    y: Values
    z: np.ndarray
    scale: Scale = "sequential"
    range: tuple[float, float] | None = None
    smooth: bool = False
    colorbar: bool = True


Layer = Series | Rule | Span | Field


@dataclass(frozen=True, eq=False)
class Chart:
    """Layers on two axes, drawn in order."""

    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    summary: str = ""
    """What the chart shows, in words and with this chart's numbers. It is the caption."""

    def table(self) -> pd.DataFrame:
        """Every plotted number, one row a point."""
        rows = pd.concat([_rows(layer).assign(series=layer.name) for layer in self.layers])
        columns = [name for name in ("series", "x", "y", "value", "low", "high") if name in rows]
        titles = {"x": f"x: {self.x.title}", "y": f"y: {self.y.title}"}
        return rows[columns].rename(columns=titles).reset_index(drop=True)


def _rows(layer: Layer) -> pd.DataFrame:
    match layer:
        case Series():
            band = {} if layer.low is None else {"low": layer.low, "high": layer.high}
            columns = {"x": layer.x, "y": layer.y, **band}
            return pd.DataFrame({name: np.asarray(values) for name, values in columns.items()})
        case Field():
            x, y = np.meshgrid(layer.x, layer.y)
            return pd.DataFrame({"x": x.ravel(), "y": y.ravel(), "value": layer.z.ravel()})
        case Rule():
            return pd.DataFrame({"x": [layer.x], "y": [layer.y]}, dtype=float)
        case Span():
            return pd.DataFrame({"x": [layer.start, layer.stop]})
