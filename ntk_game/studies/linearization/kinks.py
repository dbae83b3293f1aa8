"""Each neuron's kink, and how few of them cross a point in a wide network."""

import numpy as np

from ntk_game.charts.followed import Followed
from ntk_game.charts.grid_2d import grid_2d
from ntk_game.compiled import compiled
from ntk_game.errors import InputError
from ntk_game.models.model import scores_of
from ntk_game.models.relu.network import Network, gates_of
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.linearization.kink_charts import (
    gap_chart,
    kink_chart,
    slice_chart,
    slice_points,
)
from ntk_game.studies.linearization.kink_geometry import Neurons
from ntk_game.studies.linearization.widths import WidthComparison, trained_network
from ntk_game.studies.study import Report


class Kinks(WidthComparison):
    """Each neuron's kink on two-dimensional data, and y beside y⁰ along a slice."""

    name = "kinks"
    chart_names = ("kinks-N", "slice-N", "star-N", "gap")

    across: float = setting(
        0.6, "Star: left to right", "On the page, click a picture to place the star.", ge=0, le=1
    )
    up: float = setting(0.4, "Star: bottom to top", "The slice runs through the star.", ge=0, le=1)

    def report(self, runner: Runner) -> Report:
        dataset = runner.dataset
        if not dataset.axes_2d:
            raise InputError(
                "Kinks can be drawn only when the inputs are two numbers. Set data to loans, "
                "screening, orchards or bread."
            )
        grid = grid_2d(dataset)
        star = Followed.point(dataset, self.across, self.up)
        assert star.place
        across, rows = slice_points(dataset, star.place[1])
        charts = {}
        errors = {}
        for index, (width, part) in enumerate(runner.each(self.widths, "Network"), 1):
            run = trained_network(part, width)
            network = gates_of(run.model)
            theta = run.state.theta
            scores = scores_of(run.model, theta, rows)
            errors[width] = np.asarray(compiled(Network.linearization_error)(network, theta, rows))
            charts[f"kinks-{index}"] = kink_chart(dataset, Neurons.of(network, theta), star)
            charts[f"slice-{index}"] = slice_chart(
                grid.x_axis, across, width, scores, errors[width]
            )
            charts[f"star-{index}"] = star.chart(run, f"At the star, m = {width:,}")
        charts["gap"] = gap_chart(grid.x_axis, across, errors)
        mean_gaps = [float(np.abs(error).mean()) for error in errors.values()]
        return Report(charts=charts, numbers={"mean_gap": mean_gaps})
