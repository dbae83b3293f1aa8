"""Whether a gap that is closed on the training rows stays closed on new ones."""

from typing import Literal

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Axis, Chart, Rule, Series
from ntk_game.charts.style import FAINT
from ntk_game.data.dataset import SPLITS
from ntk_game.errors import InputError
from ntk_game.evaluation.mixtures import uniform
from ntk_game.runner.pool import map_parallel, seeds_from
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.selection.candidate_charts import SPLIT_LOOKS, SPLIT_NAMES
from ntk_game.studies.study import Report, Study


def _signed_gaps(runner: Runner) -> dict[str, float]:
    """The first group's recall minus the second's, and the variance that sampling gives it."""
    mixture, row = uniform(runner.run(measured=False)), {"seed": runner.experiment.seed}
    found: dict[str, float] = {}
    for split in SPLITS:
        figures = mixture.performance(split)
        recalls = np.array([figures.shares(group)["tpr"] for group in range(2)])
        positives = figures.sizes[:2, 1]
        if not positives.all():
            raise InputError(f"A group has no positive {split} rows. Choose larger groups.")
        found[f"{split}_gap"] = recalls[0] - recalls[1]
        found[f"{split}_variance"] = (recalls * (1 - recalls) / positives).sum()
        found[f"{split}_positives"] = positives.min()
    return row | found


class HeldOut(Study):
    """The signed recall gap on training and test rows, over several splits."""

    name = "held-out"
    chart_names = ("gaps",)
    table_names = ("splits",)
    judged_on: Literal["train", "test"] = setting(
        "test", "Rows to judge on", "Test rows were set aside before training.", names=SPLIT_NAMES
    )
    splits: int = setting(
        10, "Splits", "Each seed splits the table anew.", ge=2, le=100, stops=(2, 5, 10, 20, 50)
    )

    def report(self, runner: Runner) -> Report:
        if len(runner.dataset.groups) < 2:
            raise InputError("A gap needs two groups. Set group to a column that has two or more.")
        cells = [{"seed": seed} for seed in seeds_from(runner, self.splits)]
        table = pd.DataFrame(map_parallel(runner, _signed_gaps, cells))
        # Training fits the noise of its own rows, so both splits' noise shows up in testing.
        noise = float(np.sqrt((table["train_variance"] + table["test_variance"]).mean()))
        gaps, places = table[f"{self.judged_on}_gap"], np.arange(1, self.splits + 1)
        first, second = runner.dataset.groups[:2]
        summary = (
            f"Recall of {first} minus recall of {second}, for the uniform mixture. On "
            f"{SPLIT_NAMES[self.judged_on].lower()} it runs from {100 * gaps.min():z.1f} to "
            f"{100 * gaps.max():z.1f} points over {self.splits} splits."
        )
        band = []
        if self.judged_on == "test":
            x, y = (
                np.array([0, 0, 1, 1, 0]) * self.splits + 0.5,
                np.array([-2, 2, 2, -2, -2]) * noise,
            )
            band = [Series("Two standard errors", x, y, "area", FAINT, opacity=0.5)]
        points = [
            Series(
                SPLIT_NAMES[s], places, table[f"{s}_gap"], "points", weight=1.4, **SPLIT_LOOKS[s]
            )
            for s in dict.fromkeys(("train", self.judged_on))
        ]
        reach = 1.2 * max(3 * noise, table[["train_gap", "test_gap"]].abs().max(axis=None), 0.01)
        chart = Chart(
            "The recall gap on each split",
            Axis("Split", range=(0.5, self.splits + 0.5)),
            Axis("Signed recall gap", range=(-reach, reach), percent=True),
            [*band, Rule("Equal", y=0), *points],
            summary,
        )
        numbers = {
            "size": gaps.abs().mean(),
            "widest": gaps.abs().max(),
            "mean": gaps.mean(),
            "noise": noise,
            "within": (gaps.abs() <= 2 * noise).sum(),
            "positives": table[f"{self.judged_on}_positives"].mean(),
        }
        return Report({"gaps": chart}, {"splits": table}, {}, numbers)
