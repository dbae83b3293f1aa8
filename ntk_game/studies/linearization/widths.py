"""Why a wide network is nearly linear: its kinks, its kernel, and the same game at m = ∞."""

from typing import Annotated, Any, ClassVar

import jax
import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from ntk_game.charts.grid_2d import grid_2d
from ntk_game.compiled import compiled
from ntk_game.errors import InputError
from ntk_game.evaluation.history import checkpoint_steps, history
from ntk_game.models.relu.network import Network
from ntk_game.runner.runner import Runner, estimated_seconds
from ntk_game.settings import NumberList, setting
from ntk_game.studies.linearization import kernel as kernels
from ntk_game.studies.linearization import kernel_charts as kernel_figures
from ntk_game.studies.linearization import kink_charts as kink_figures
from ntk_game.studies.linearization import same_game
from ntk_game.studies.linearization.kink_geometry import Neurons
from ntk_game.studies.linearization.same_game import Curves
from ntk_game.studies.study import Report, Study


class WidthComparison(Study):
    """Compares a few widths."""

    sets_itself = ("width", "model")
    experiment_defaults: ClassVar[dict[str, Any]] = {"data": "orchards", "radius": 5, "steps": 1000}

    widths: NumberList[Annotated[int, Field(ge=1, le=8192)]] = setting(
        (8, 64, 512), "Widths m", "Up to four, such as 8,64,512.", min_length=1, max_length=4
    )

    @field_validator("widths")
    @classmethod
    def _rising(cls, widths: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(set(widths)))


_PLACES = tuple(step / 20 for step in range(21))


class Kinks(WidthComparison):
    """Each neuron's kink on two-dimensional data, and y beside y⁰ along a slice."""

    name = "kinks"
    chart_names = ("kinks-N", "slice-N", "gap")

    across: float = setting(
        0.6, "Star: left to right", "The point whose flipped gates are marked.",
        ge=0, le=1, stops=_PLACES,
    )  # fmt: skip
    up: float = setting(
        0.4, "Star: bottom to top", "The slice runs through the star.", ge=0, le=1, stops=_PLACES
    )

    def report(self, runner: Runner) -> Report:
        dataset = runner.dataset
        if not dataset.axes_2d:
            raise InputError(
                "Kinks can be drawn only when the inputs are two numbers. Set data to loans, "
                "screening or orchards."
            )
        area = grid_2d(dataset)
        point = float(np.quantile(area.x, self.across)), float(np.quantile(area.y, self.up))
        across, rows = kink_figures.slice_points(dataset, point[1])
        x = jax.device_put(rows)
        charts, errors = {}, {}
        for index, (width, part) in enumerate(runner.each(self.widths, "Network"), 1):
            run = part.run(measured=False, model="network", width=width)
            assert isinstance(run.model, Network)
            scores = np.asarray(compiled(Network.scores)(run.model, run.state.theta, x))
            error, _ = compiled(Network.linearization_error)(run.model, run.state.theta, x)
            errors[width] = np.asarray(error)
            charts[f"kinks-{index}"] = kink_figures.kink_chart(dataset, Neurons.of(run), point)
            charts[f"slice-{index}"] = kink_figures.slice_chart(
                area.x_axis, across, width, scores, errors[width]
            )
        charts["gap"] = kink_figures.gap_chart(area.x_axis, across, errors)
        mean_gaps = [float(np.abs(error).mean()) for error in errors.values()]
        return Report(charts=charts, numbers={"mean_gap": mean_gaps})


class SeededWidthComparison(WidthComparison):
    seeds: int = setting(
        5, "Seeds", "Random starts behind the charts against width.",
        ge=1, le=100, stops=(1, 3, 5, 10, 30),
    )  # fmt: skip


class Kernel(SeededWidthComparison):
    """The network's tangent kernel beside its closed form: entries, spectrum, error and drift."""

    name = "kernel"
    chart_names = ("limit", "kernel-N", "spectrum", "error", "drift")

    def report(self, runner: Runner) -> Report:
        x, seed = kernels.sample_rows(runner.dataset), runner.experiment.seed
        limit = kernels.limit(x)
        first, gaps, drifts = {}, {}, {}
        for width, part in runner.each(self.widths, "Network"):
            run = part.run(measured=False, model="network", width=width)
            drifts[width] = kernels.kernel_drift(run, x)
            networks = (Network.create(x.shape[1], width, seed + s) for s in range(self.seeds))
            drawn = [kernels.empirical(network, x) for network in networks]
            first[width], gaps[width] = drawn[0], [kernels.relative_gap(k, limit) for k in drawn]
        expected = kernels.expected_gap(x, np.array(self.widths))
        charts = {"limit": kernel_figures.heat_map(limit, limit, None)}
        for index, width in enumerate(self.widths, 1):
            charts[f"kernel-{index}"] = kernel_figures.heat_map(first[width], limit, width)
        charts |= {
            "spectrum": kernel_figures.spectrum_chart(first, limit),
            "error": kernel_figures.error_chart(gaps, expected),
            "drift": kernel_figures.drift_chart(drifts),
        }
        numbers = {
            "error": [float(np.mean(each)) for each in gaps.values()],
            "drift": [drift[-1] for _, drift in drifts.values()],
        }
        return Report(charts=charts, numbers=numbers)


class SameGame(SeededWidthComparison):
    """One game played by the network, by its linearization and at infinite width."""

    name = "same-game"
    chart_names = ("loss-N", "recall-N", "merging")
    table_names = ("gaps",)

    def report(self, runner: Runner) -> Report:
        widest = (runner.using(model=m, width=self.widths[-1]).begin() for m in same_game.NAMES)
        seconds = len(self.widths) * self.seeds * sum(map(estimated_seconds, widest))
        runner.refuse_if_longer(seconds, "Lower steps, seeds or widths.")
        charts, rows, first = {}, [], runner.experiment.seed
        for index, (width, part) in enumerate(runner.each(self.widths, "Width"), 1):
            for seed, each in part.each(range(first, first + self.seeds)):
                steps, loss, recall = _play_three_ways(each.using(width=width, seed=seed))
                if seed == first:
                    charts[f"loss-{index}"] = same_game.loss_chart(width, steps, loss)
                    charts[f"recall-{index}"] = same_game.recall_chart(width, steps, recall)
                recall_gaps = same_game.recall_gaps(recall)
                for model, gap in same_game.gaps(loss).items():
                    rows.append((model, width, seed, gap, recall_gaps[model]))
        table = pd.DataFrame(rows, columns=["model", "width", "seed", "loss_gap", "recall_gap"])
        charts["merging"] = same_game.merging_chart(table)
        means = table.groupby(["model", "width"]).mean()
        numbers = {
            gap: {model: list(means[gap][model]) for model in table["model"].unique()}
            for gap in ("loss_gap", "recall_gap")
        }
        return Report(charts=charts, tables={"gaps": table}, numbers=numbers)


def _play_three_ways(runner: Runner) -> tuple[np.ndarray, Curves, dict[str, Curves]]:
    """The checkpoints' steps, each model's loss, and each model's recall for each group."""
    runs = {model: part.run(model=model) for model, part in runner.each(list(same_game.NAMES))}
    steps, loss, recall = checkpoint_steps(runs["network"]), {}, {}
    for model, run in runs.items():
        # A wide network keeps fewer checkpoints, so the others are read at its steps.
        own, measured = checkpoint_steps(run), history(run)
        loss[model] = np.interp(steps, own, measured.loss)
        recall[model] = {
            name: np.interp(steps, own, measured.shares(group)["tpr"])
            for group, name in same_game.recall_groups(runner.dataset)
        }
    return steps, loss, recall
