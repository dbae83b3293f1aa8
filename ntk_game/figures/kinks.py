"""Pictures of the mechanism: where the kinks are, which crossed a point, and what that costs."""

from dataclasses import replace

import numpy as np

from ntk_game.analysis.lab.kinks import Neurons, encode_points, kink_ends
from ntk_game.data.dataset import Dataset
from ntk_game.figures.chart import Axis, Chart, Rule, Series
from ntk_game.figures.plane import plane
from ntk_game.figures.style import BLUE, FAINT, LIMIT, LINEARIZED, MEASURED, look

SLICE_POINTS = 400


def slice_points(dataset: Dataset, up: float) -> tuple[np.ndarray, np.ndarray]:
    """Positions along the level line at ``up``, and their encoded rows."""
    across = np.linspace(*plane(dataset).x[[0, -1]], SLICE_POINTS)
    return across, encode_points(dataset, across, np.full(SLICE_POINTS, up))


def kink_chart(dataset: Dataset, neurons: Neurons, point: tuple[float, float]) -> Chart:
    area, width = plane(dataset), len(neurons.output)
    box = np.array([area.x[[0, -1]], area.y[[0, -1]]]).T
    flipped = neurons.flipped(encode_points(dataset, *np.array([point]).T))[0]

    def lines(weights: np.ndarray) -> np.ndarray:
        ends = kink_ends(dataset, weights, box)
        breaks = np.full((len(ends), 1, 2), np.nan)
        return np.concatenate([ends, breaks], axis=1).reshape(-1, 2).T

    faint = float(np.clip(5 / width**0.5, 0.15, 0.8))
    layers: list[Series | Rule] = [
        replace(people, legend=False, opacity=0.3, weight=0.55, color=FAINT)
        for people in area.people
    ]
    (x, y), (old_x, old_y) = lines(neurons.after), lines(neurons.before)
    layers += [
        Series("Kink at the start", old_x, old_y, "line", FAINT, "dot", weight=0.5, opacity=faint),
        Series("After training", x, y, color=MEASURED, weight=0.5, opacity=faint),
    ]
    if flipped.any():
        (x, y), (old_x, old_y) = lines(neurons.after[:, flipped]), lines(neurons.before[:, flipped])
        layers += [
            Series("Crossed ★: from", old_x, old_y, color=LIMIT, dash="dot", weight=0.8),
            Series("Crossed ★: to", x, y, color=LIMIT, weight=0.8),
        ]
    star = Series("★", [point[0]], [point[1]], "points", BLUE, marker="star", weight=2.2)
    layers += [Rule("Slice", y=point[1], color=BLUE), replace(star, legend=False)]
    moved = np.linalg.norm(neurons.after - neurons.before) / width**0.5
    return Chart(
        f"Kinks at m = {width:,}",
        area.x_axis,
        area.y_axis,
        layers,
        f"Each neuron's weights moved by about {moved:.2g}. At the star, {flipped.sum():,} of "
        f"{width:,} gates flipped; at an average test row, "
        f"{neurons.flipped(dataset.test.x[:1000]).mean():.1%}.",
    )


def slice_chart(
    axis: Axis, across: np.ndarray, width: int, scores: np.ndarray, error: np.ndarray
) -> Chart:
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
