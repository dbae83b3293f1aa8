"""Whether a gap that is closed on the training rows stays closed on new ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Axis, Chart, Layer, Rule, Series
from ntk_game.charts.style import FAINT, SPLIT_LOOKS, SPLIT_NAMES
from ntk_game.data.split import SPLITS
from ntk_game.errors import InputError
from ntk_game.evaluation.mixtures import uniform
from ntk_game.runner.pool import map_parallel
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.study import Report, Study, refuse_if_split_is_given, splits_setting


def _signed_gaps(runner: Runner) -> dict[str, float]:
    """The first group's recall minus the second's, and the variance that sampling gives it."""
    mixture = uniform(runner.run())
    row = {"seed": runner.experiment.seed}
    found: dict[str, float] = {}
    for split in SPLITS:
        performance = mixture.performance(split)
        recalls = np.array(list(performance.group_recalls.values())[:2])
        positives = performance.sizes[:2, 1]
        if not positives.all():
            raise InputError(f"A group has no positive {split} rows. Choose larger groups.")
        found[f"{split}_gap"] = recalls[0] - recalls[1]
        found[f"{split}_variance"] = (recalls * (1 - recalls) / positives).sum()
        found[f"{split}_positives"] = positives.min()
    return row | found


class HeldOut(Study):
    """The signed recall gap on training and test rows, over several splits."""

    name = "held-out"
    is_long = True
    chart_names = ("gaps",)
    table_names = ("splits",)
    judged_on: Literal["train", "test"] = setting(
        "test", "Rows to judge on", "Test rows were set aside before training.", names=SPLIT_NAMES
    )
    splits: int = splits_setting()

    def report(self, runner: Runner) -> Report:
        refuse_if_split_is_given(runner)
        if len(runner.dataset.groups) < 2:
            raise InputError("A gap needs two groups. Set group to a column that has two or more.")
        cells = [{"seed": seed} for seed in runner.seeds(self.splits)]
        table = pd.DataFrame(map_parallel(runner, _signed_gaps, cells))
        # Training fits the noise of its own rows, so both splits' noise shows up in testing.
        noise = float(np.sqrt((table["train_variance"] + table["test_variance"]).mean()))
        gaps = table[f"{self.judged_on}_gap"]
        numbers = {
            "size": gaps.abs().mean(),
            "widest": gaps.abs().max(),
            "mean": gaps.mean(),
            "noise": noise,
            "within": (gaps.abs() <= 2 * noise).sum(),
            "positives": table[f"{self.judged_on}_positives"].mean(),
        }
        return Report(
            charts={"gaps": self._chart(table, noise, runner.dataset.groups)},
            tables={"splits": table},
            numbers=numbers,
        )

    def _chart(self, table: pd.DataFrame, noise: float, groups: Sequence[str]) -> Chart:
        left = 0.5
        right = self.splits + 0.5
        layers: list[Layer] = []
        if self.judged_on == "test":
            x = [left, left, right, right, left]
            y = noise * np.array([-2, 2, 2, -2, -2])
            layers.append(Series("Two standard errors", x, y, "area", FAINT, opacity=0.5))
        layers.append(Rule("Equal", y=0))
        places = np.arange(1, self.splits + 1)
        for split in dict.fromkeys(("train", self.judged_on)):
            points = Series(SPLIT_NAMES[split], places, table[f"{split}_gap"], "points", weight=1.4)
            layers.append(replace(points, **SPLIT_LOOKS[split]))

        widest = table[["train_gap", "test_gap"]].abs().max(axis=None)
        top = 1.2 * max(3 * noise, widest, 0.01)
        gaps = table[f"{self.judged_on}_gap"]
        return Chart(
            "The recall gap on each split",
            Axis("Split", range=(left, right)),
            Axis("Signed recall gap", range=(-top, top), percent=True),
            layers,
            f"Recall of {groups[0]} minus recall of {groups[1]}, for the uniform mixture. On "
            f"{SPLIT_NAMES[self.judged_on].lower()} it runs from {100 * gaps.min():z.1f} to "
            f"{100 * gaps.max():z.1f} points over {self.splits} splits.",
        )
