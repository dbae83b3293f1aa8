"""Maps of two-dimensional data: the people, a grid to score, and level lines."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from ntk_game.charts.chart import Axis, Series
from ntk_game.charts.style import Marker, look
from ntk_game.data.dataset import Dataset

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
    people: tuple[Series, ...]
    """A sample of training rows: a shape for each group, filled if the outcome is positive."""

    @cached_property
    def _mesh(self) -> tuple[np.ndarray, np.ndarray]:
        across, up = np.meshgrid(self.x, self.y)
        return across, up

    def zero_line(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of the curve where the grid's scores cross 0; NaN separates its pieces."""
        # contour_generator's checks for missing values would take ten times as long as the line.
        lines = SerialContourGenerator(
            *self._mesh, scores.reshape(GRID, GRID), np.ma.nomask,  # type: ignore[arg-type]
            corner_mask=False, quad_as_tri=False, z_interp=ZInterp.Linear,
            line_type=LineType.ChunkCombinedNan, fill_type=FillType.OuterCode,
        )  # fmt: skip
        points = lines.lines(0)[0][0]
        x, y = np.empty((2, 0)) if points is None else np.transpose(points)
        return x, y


_planes: WeakKeyDictionary[Dataset, Grid2D] = WeakKeyDictionary()


def grid_2d(dataset: Dataset) -> Grid2D:
    """Only for a data set whose ``plane`` is not None."""
    if dataset not in _planes:
        _planes[dataset] = _build(dataset)
    return _planes[dataset]


def _build(dataset: Dataset) -> Grid2D:
    names, train, story = list(dataset.axes_2d or ()), dataset.train, dataset.story
    points = train.rows[names].to_numpy(float)
    # A wild cell lies outside its column's range, and would squeeze everyone else into a line.
    ranges = np.transpose([(each.low, each.high) for each in dataset.encoder.numeric.values()])
    low, high = np.nanquantile(points.clip(*ranges), [0.002, 0.998], axis=0)
    margin = 0.04 * (high - low) + (high == low)
    x, y = np.linspace(low - margin, high + margin, GRID).T
    grid = pd.DataFrame({n: v.ravel() for n, v in zip(names, np.meshgrid(x, y), strict=True)})
    people = []
    for index in np.unique(train.group):
        group = dataset.groups[index] if index >= 0 else "Others" if dataset.groups else "Everyone"
        outcomes = zip((1, -1), (story.positive, story.negative), _SHAPES[index % 4], strict=True)
        for label, outcome, marker in outcomes:
            chosen = ((train.group == index) & (train.z == label))[:SHOWN_ROWS]
            across, up = points[:SHOWN_ROWS][chosen].T
            color = look(index)["color"]
            people.append(
                Series(
                    f"{group}, {outcome}",
                    across,
                    up,
                    "points",
                    color,
                    marker=marker,
                    weight=0.8,
                    opacity=0.8,
                )
            )
    x_axis, y_axis = (Axis(n, range=(v[0], v[-1])) for n, v in zip(names, (x, y), strict=True))
    return Grid2D(x_axis, y_axis, x, y, dataset.encoder.encode(grid), tuple(people))
