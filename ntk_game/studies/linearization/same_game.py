"""One game's curves for the network, its linearization and the infinite-width model."""

from itertools import islice

import numpy as np
import pandas as pd

from ntk_game.charts.axes import log_axis, width_axis
from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.charts.style import LINEARIZED, MEASURED, PINK, Look, look
from ntk_game.evaluation.history import history, measured_run
from ntk_game.parts import MODELS
from ntk_game.runner.cost import estimated_seconds
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.seed_bands import seed_band
from ntk_game.studies.linearization.widths import SeededWidthComparison
from ntk_game.studies.study import Report
from ntk_game.wording import counted

Curves = dict[str, np.ndarray]

NAMES = {name: MODELS[name].title for name in ("network", "linearized", "infinite")}
LOOKS: dict[str, Look] = {
    "network": {"color": MEASURED, "dash": "solid", "marker": "circle"},
    "linearized": {"color": LINEARIZED, "dash": "dash", "marker": "square"},
    "infinite": {"color": PINK, "dash": "dot", "marker": "diamond"},
}
_SHORT = {"network": "y", "linearized": "y⁰", "infinite": "m = ∞"}
SHOWN_GROUPS = 2


def gaps(curves: Curves) -> dict[str, float]:
    """How far each other model's curve is from the network's, on average."""
    others = (model for model in curves if model != "network")
    return {model: float(np.abs(curves[model] - curves["network"]).mean()) for model in others}


def recall_gaps(recall: dict[str, Curves]) -> dict[str, float]:
    """`gaps`, averaged over the groups too."""
    return gaps({model: np.array(list(groups.values())) for model, groups in recall.items()})


def loss_chart(width: int, steps: np.ndarray, loss: Curves) -> Chart:
    """The three models' training loss at one width."""
    apart = gaps(loss)
    return Chart(
        f"Loss, m = {width:,}",
        Axis("Step"),
        Axis("Training loss"),
        [Series(NAMES[model], steps, curve, **LOOKS[model]) for model, curve in loss.items()],
        f"On average the network is {apart['linearized']:.2g} from its linearization and "
        f"{apart['infinite']:.2g} from infinite width.",
    )


def recall_chart(width: int, steps: np.ndarray, recall: dict[str, Curves]) -> Chart:
    """The three models' recalls at one width."""
    apart = recall_gaps(recall)
    lines = [
        Series(
            f"{group}, {_SHORT[model]}",
            steps,
            curve,
            color=look(index)["color"],
            dash=LOOKS[model]["dash"],
            weight=0.55 + 0.45 * index,
        )
        for model, groups in recall.items()
        for index, (group, curve) in enumerate(groups.items())
    ]
    return Chart(
        f"Recall, m = {width:,}",
        Axis("Step"),
        Axis("Training recall", percent=True),
        lines,
        f"On average the network y is {100 * apart['linearized']:.2f} points from its "
        f"linearization y⁰ and {100 * apart['infinite']:.2f} from infinite width.",
    )


def merging_chart(table: pd.DataFrame) -> Chart:
    """The gap to the network's loss, against the width."""
    lines = []
    ends = []
    widths = table["width"].unique()
    for model in table["model"].unique():
        gap = table.loc[table["model"] == model, "loss_gap"].to_numpy().reshape(len(widths), -1)
        lines.append(seed_band(NAMES[model], widths, gap, LOOKS[model]))
        ends.append(f"{NAMES[model].lower()} from {gap[0].mean():.2g} to {gap[-1].mean():.2g}")
    return Chart(
        "Do the curves merge?",
        width_axis(tuple(widths.tolist())),
        log_axis("Mean gap to the network's loss", lines),
        lines,
        f"Between m = {widths[0]:,} and m = {widths[-1]:,}, the gap goes: {'; '.join(ends)}. All "
        "three start from the same function and see the same batches. Bands span "
        f"{counted(table['seed'].nunique(), 'seed')}.",
    )


def _play_three_ways(runner: Runner) -> tuple[np.ndarray, Curves, dict[str, Curves]]:
    """The checkpoints' steps, each model's loss, and each model's recall for each group."""
    runs = {
        model: measured_run(part.using(model=model)) for model, part in runner.each(list(NAMES))
    }
    steps = runs["network"].checkpoint_steps
    loss = {}
    recall = {}
    for model, run in runs.items():
        # A wide network keeps fewer checkpoints, so the others are read at its steps.
        own = run.checkpoint_steps
        measured = history(run)
        loss[model] = np.interp(steps, own, measured.loss)
        shown = islice(measured.known_recalls.items(), SHOWN_GROUPS)
        recall[model] = {name: np.interp(steps, own, values) for name, values in shown}
    return steps, loss, recall


class SameGame(SeededWidthComparison):
    """One game played by the network, by its linearization and at infinite width."""

    name = "same-game"
    is_long = True
    chart_names = ("loss-N", "recall-N", "merging")
    table_names = ("gaps",)

    def report(self, runner: Runner) -> Report:
        widest = (runner.using(model=model, width=self.widths[-1]).begin() for model in NAMES)
        seconds = len(self.widths) * self.seeds * sum(map(estimated_seconds, widest))
        runner.refuse_if_longer(seconds, "Lower steps, seeds or widths.")
        charts = {}
        rows = []
        first = runner.experiment.seed
        for index, (width, part) in enumerate(runner.each(self.widths, "Width"), 1):
            for seed, each in part.each(range(first, first + self.seeds)):
                steps, loss, recall = _play_three_ways(each.using(width=width, seed=seed))
                if seed == first:
                    charts[f"loss-{index}"] = loss_chart(width, steps, loss)
                    charts[f"recall-{index}"] = recall_chart(width, steps, recall)
                recall_gap = recall_gaps(recall)
                for model, gap in gaps(loss).items():
                    rows.append((model, width, seed, gap, recall_gap[model]))
        table = pd.DataFrame(rows, columns=["model", "width", "seed", "loss_gap", "recall_gap"])
        charts["merging"] = merging_chart(table)
        means = table.groupby(["model", "width"]).mean()
        numbers = {
            gap: {model: list(means[gap][model]) for model in table["model"].unique()}
            for gap in ("loss_gap", "recall_gap")
        }
        return Report(charts=charts, tables={"gaps": table}, numbers=numbers)
