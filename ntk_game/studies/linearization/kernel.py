"""The tangent kernel: it settles on a formula, and barely moves in training."""

import numpy as np

from ntk_game.models.relu.network import Network
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.kernel_charts import (
    drift_chart,
    error_chart,
    heat_map,
    spectrum_chart,
)
from ntk_game.studies.linearization.kernel_gaps import (
    empirical_on,
    expected_gap,
    kernel_drift,
    limit_on,
    relative_gap,
    sample_rows,
)
from ntk_game.studies.linearization.widths import SeededWidthComparison, trained_network
from ntk_game.studies.study import Report


class Kernel(SeededWidthComparison):
    """The network's tangent kernel beside its closed form: entries, spectrum, error and drift."""

    name = "kernel"
    chart_names = ("limit", "kernel-N", "spectrum", "error", "drift")

    def report(self, runner: Runner) -> Report:
        x = sample_rows(runner.dataset)
        limit = limit_on(x)
        first = {}
        gaps = {}
        drifts = {}
        for width, part in runner.each(self.widths, "Network"):
            drifts[width] = kernel_drift(trained_network(part, width), x)
            networks = (Network.create(x, width, seed) for seed in runner.seeds(self.seeds))
            kernels = [empirical_on(network, x) for network in networks]
            first[width] = kernels[0]
            gaps[width] = [relative_gap(kernel, limit) for kernel in kernels]
        expected = expected_gap(x, np.array(self.widths))
        charts = {"limit": heat_map(limit, limit, None)}
        for index, width in enumerate(self.widths, 1):
            charts[f"kernel-{index}"] = heat_map(first[width], limit, width)
        charts |= {
            "spectrum": spectrum_chart(first, limit),
            "error": error_chart(gaps, expected),
            "drift": drift_chart(drifts),
        }
        numbers = {
            "error": [float(np.mean(each)) for each in gaps.values()],
            "drift": [drift[-1] for _, drift in drifts.values()],
        }
        return Report(charts=charts, numbers=numbers)
