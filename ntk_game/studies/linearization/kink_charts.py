"""Pictures of the mechanism: where the kinks are, which crossed a point, and what that costs."""

from dataclasses import replace
from typing import Any

import numpy as np

from ntk_game.charts.chart import Axis, Chart, Layer, Rule, Series
from ntk_game.charts.followed import Followed
from ntk_game.charts.grid_2d import encode_points, grid_2d
from ntk_game.charts.style import BLUE, FAINT, LIMIT, LINEARIZED, MEASURED, look
from ntk_game.data.dataset import Dataset
from ntk_game.studies.linearization.kink_geometry import Neurons, Polygon

SLICE_POINTS = 400
FOLLOWED = 4
"""Neurons drawn in full. One seed gives every width the same first neurons."""


def slice_points(dataset: Dataset, up: float) -> tuple[np.ndarray, np.ndarray]:
    """Positions along the level line at ``up``, and their encoded rows."""
    left, *_, right = grid_2d(dataset).x
    across = np.linspace(left, right, SLICE_POINTS)
    return across, encode_points(dataset, across, np.full(SLICE_POINTS, up))


def kink_chart(dataset: Dataset, neurons: Neurons, star: Followed) -> Chart:
    """Every kink after training, with those that crossed the star marked."""
    assert star.place
    across, up = star.place
    grid = grid_2d(dataset)
    width = len(neurons.output)
    switched = neurons.switched(star.x)[0]
    followed = min(FOLLOWED, width)

    def lines(name: str, weights: np.ndarray, **style: Any) -> Series:
        ends = Polygon.box(dataset, grid.x, grid.y, weights).kinks()
        x, y = np.hstack([ends, np.full((len(ends), 1, 2), np.nan)]).reshape(-1, 2).T
        return Series(name, x, y, **style)

    pairs = np.hstack([neurons.before[:, :followed], neurons.after[:, :followed]])
    frame = Polygon.box(dataset, grid.x, grid.y, pairs)
    wedges = []
    for neuron in range(followed):
        wedges += frame.swept(neuron, followed + neuron)
    layers: list[Layer] = [
        replace(people, legend=False, rows=(), opacity=0.6, weight=0.55, color=FAINT)
        for people in grid.people
    ]
    layers += [
        Series("Swept", wedge[:, 0], wedge[:, 1], "area", weight=0, legend=not index)
        for index, wedge in enumerate(wedges)
    ]
    faint = min(0.5, 2.5 / width**0.5)
    layers += [
        lines("Others", neurons.after[:, followed:], color=FAINT, weight=0.3, opacity=faint),
        lines(
            "Crossed ★",
            neurons.after[:, switched],
            color=LIMIT,
            dash="dash",
            weight=0.6,
            opacity=min(1, 3 * faint),
        ),
        lines("Start", pairs[:, :followed], color=MEASURED, dash="dot", weight=0.6),
        lines("Trained", pairs[:, followed:], color=MEASURED, weight=0.8),
        Rule("Slice", y=up, color=BLUE),
        Series("★", [across], [up], "points", BLUE, marker="star", weight=2.2, legend=False),
    ]
    moved = np.linalg.norm(neurons.after - neurons.before) / width**0.5
    return Chart(
        f"Kinks at m = {width:,}",
        grid.x_axis,
        grid.y_axis,
        layers,
        f"The first {followed} neurons start alike at every width; their gates flipped in the "
        f"shaded wedges. A typical neuron moved by {moved:.2g}. At the star, {switched.sum():,} of "
        f"{width:,} gates flipped; at an average test row, "
        f"{neurons.switched(dataset.sample('test', 1000).x).mean():.1%}.",
    )


def slice_chart(
    axis: Axis, across: np.ndarray, width: int, scores: np.ndarray, error: np.ndarray
) -> Chart:
    """y and y⁰ along the slice."""
    return Chart(
        f"Along the slice, m = {width:,}",
        axis,
        Axis("Output"),
        [
            Series("Network y", across, scores),
            Series("Linearization y⁰", across, scores - error, color=LINEARIZED, dash="dash"),
        ],
        f"The two differ only where a kink has swept past, by {np.abs(error).max():.2g} at most.",
    )


def gap_chart(axis: Axis, across: np.ndarray, errors: dict[int, np.ndarray]) -> Chart:
    """y − y⁰ along the slice, at each width."""
    sizes = "; ".join(f"{np.abs(e).mean():.2g} at m = {width:,}" for width, e in errors.items())
    return Chart(
        "The gap along the slice",
        axis,
        Axis("y − y⁰"),
        [
            Series(f"m = {width:,}", across, error, **look(index))
            for index, (width, error) in enumerate(errors.items())
        ],
        f"Each flipped gate adds a small wedge, up or down with its sign. Mean size: {sizes}.",
    )
