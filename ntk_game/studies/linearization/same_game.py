"""One game's curves for the network, its linearization and the infinite-width model."""

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.charts.style import LINEARIZED, MEASURED, PINK, Look, look
from ntk_game.data.dataset import Dataset
from ntk_game.experiment import Experiment
from ntk_game.studies.linearization.sweep.charts import log_axis, over_seeds, width_axis
from ntk_game.wording import counted

Curves = dict[str, np.ndarray]

NAMES = Experiment.choices("model")
LOOKS: dict[str, Look] = {
    "network": {"color": MEASURED, "dash": "solid", "marker": "circle"},
    "linearized": {"color": LINEARIZED, "dash": "dash", "marker": "square"},
    "infinite": {"color": PINK, "dash": "dot", "marker": "diamond"},
}
_SHORT = {"network": "y", "linearized": "y⁰", "infinite": "m = ∞"}
SHOWN_GROUPS = 2


def recall_groups(dataset: Dataset) -> list[tuple[int | None, str]]:
    """The first groups that have a recall, or else everyone."""
    train = dataset.train
    groups: list[tuple[int | None, str]] = [
        (index, name)
        for index, name in enumerate(dataset.groups)
        if (train.z[train.group == index] > 0).any()
    ]
    return groups[:SHOWN_GROUPS] or [(None, "Everyone")]


def gaps(curves: Curves) -> dict[str, float]:
    """How far each other model's curve is from the network's, on average."""
    others = (model for model in curves if model != "network")
    return {model: float(np.abs(curves[model] - curves["network"]).mean()) for model in others}


def recall_gaps(recall: dict[str, Curves]) -> dict[str, float]:
    return gaps({model: np.array(list(groups.values())) for model, groups in recall.items()})


def loss_chart(width: int, steps: np.ndarray, loss: Curves) -> Chart:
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
    apart = recall_gaps(recall)
    lines = [
        Series(
            f"{group}, {_SHORT[model]}", steps, curve,
            color=look(index)["color"], dash=LOOKS[model]["dash"], weight=0.55 + 0.45 * index,
        )
        for model, groups in recall.items()
        for index, (group, curve) in enumerate(groups.items())
    ]  # fmt: skip
    return Chart(
        f"Recall, m = {width:,}",
        Axis("Step"),
        Axis("Training recall", percent=True),
        lines,
        f"On average the network y is {100 * apart['linearized']:.2f} points from its "
        f"linearization y⁰ and {100 * apart['infinite']:.2f} from infinite width.",
    )


def merging_chart(table: pd.DataFrame) -> Chart:
    lines, ends, widths = [], [], table["width"].unique()
    for model in table["model"].unique():
        gap = table.loc[table["model"] == model, "loss_gap"].to_numpy().reshape(len(widths), -1)
        lines.append(over_seeds(NAMES[model], widths, gap, LOOKS[model]))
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
