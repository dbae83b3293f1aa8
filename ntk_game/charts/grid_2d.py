"""Maps of two-dimensional data: the people, a grid to score, and level lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from ntk_game.charts.chart import Axis, Series
from ntk_game.charts.style import Marker, look
from ntk_game.data.dataset import Dataset
from ntk_game.runner.cache import cache

GRID = 40
SHOWN_ROWS = 260
_SHAPES: tuple[tuple[Marker, Marker], ...] = (
    ("circle", "circle-open"),
    ("triangle-up", "triangle-up-open"),
    ("square", "square-open"),
    ("diamond", "diamond-open"),
)


@dataclass(frozen=True, eq=False)
class Grid2D:
    """A square grid over the data, in the table's own units."""

    x_axis: Axis
    y_axis: Axis
    x: np.ndarray
    y: np.ndarray
    inputs: np.ndarray
    """(GRID², d) encoded grid points. Reshape their scores to (GRID, GRID) for a `Field`."""
    places: np.ndarray
    """(SHOWN_ROWS, 2): where the first training rows are."""
    people: tuple[Series, ...]
    """Their marks."""

    @cached_property
    def _mesh(self) -> tuple[np.ndarray, np.ndarray]:
        across, up = np.meshgrid(self.x, self.y)
        return across, up

    @cached_property
    def sides(self) -> np.ndarray:
        """(d, 3): as inputs, the way across the map, the way up it, and its lower left corner."""
        corners = self.inputs[[0, GRID - 1, -GRID]]
        origin, right, top = corners / corners[:, -1:]  # undoes the scaling to length 1
        return np.array([right - origin, top - origin, origin]).T

    def point(self, across: float, up: float) -> tuple[float, float]:
        """The point that lies these shares of the way to the right and to the top."""
        return float(np.quantile(self.x, across)), float(np.quantile(self.y, up))

    def zero_line(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of the curve where the grid's scores cross 0; NaN separates its pieces."""
        # contour_generator's checks for missing values would take ten times as long as the line.
        lines = SerialContourGenerator(
            *self._mesh,
            scores.reshape(GRID, GRID),
            np.ma.nomask,  # type: ignore[arg-type]
            corner_mask=False,
            quad_as_tri=False,
            z_interp=ZInterp.Linear,
            line_type=LineType.ChunkCombinedNan,
            fill_type=FillType.OuterCode,
        )
        points = lines.lines(0)[0][0]
        x, y = np.empty((2, 0)) if points is None else np.transpose(points)
        return x, y


def grid_2d(dataset: Dataset) -> Grid2D:
    """Only for a data set that has ``axes_2d``."""
    return cache.fetch((dataset.table, "grid", dataset), partial(_build, dataset))


def encode_points(dataset: Dataset, across: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Points in the table's own units, as rows for the network."""
    first, second = dataset.axes_2d or ()
    return dataset.encoder.encode(pd.DataFrame({first: across.ravel(), second: up.ravel()}))


def _build(dataset: Dataset) -> Grid2D:
    across, up = dataset.axes_2d or ()
    points = dataset.train.rows[[across, up]].to_numpy(float)
    # A wild cell lies outside its column's range, and would squeeze everyone else into a line.
    ranges = np.transpose([(each.low, each.high) for each in dataset.encoder.numeric.values()])
    low, high = np.nanquantile(points.clip(*ranges), [0.002, 0.998], axis=0)
    margin = np.where(high > low, 0.04 * (high - low), 1)
    x, y = np.linspace(low - margin, high + margin, GRID).T
    return Grid2D(
        x_axis=Axis(across, range=(x[0], x[-1])),
        y_axis=Axis(up, range=(y[0], y[-1])),
        x=x,
        y=y,
        inputs=encode_points(dataset, *np.meshgrid(x, y)),
        places=points[:SHOWN_ROWS].copy(),
        people=tuple(people_at(dataset, points[:SHOWN_ROWS])),
    )


def people_at(dataset: Dataset, points: np.ndarray) -> Iterator[Series]:
    """The first training rows, one at each point: a shape for each group, filled if positive."""
    train = dataset.train
    shown = slice(len(points))
    rows = train.members.positions[shown] + 1
    for index in np.unique(train.group[shown]):
        filled, hollow = _SHAPES[index % len(_SHAPES)]
        outcomes = (1, dataset.story.positive, filled), (-1, dataset.story.negative, hollow)
        for label, outcome, marker in outcomes:
            chosen = (train.group[shown] == index) & (train.z[shown] == label)
            across, up = points[chosen].T
            yield Series(
                f"{group_name(dataset, index)}, {outcome}",
                across,
                up,
                "points",
                look(index)["color"],
                marker=marker,
                weight=1 if marker.startswith("triangle") else 0.8,
                opacity=0.8,
                rows=rows[chosen].tolist(),
            )


def group_name(dataset: Dataset, index: int) -> str:
    """Of a group by its number, which is −1 for rows in none of them."""
    if index >= 0:
        return dataset.groups[index]
    return "Others" if dataset.groups else "Everyone"
