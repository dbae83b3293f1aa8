"""What should I use? Every method on the same splits."""

from typing import Literal

import pandas as pd
from pydantic import field_validator

from ntk_game.charts.style import SPLIT_NAMES
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.selection.methods.contenders import (
    TITLES,
    Method,
    Score,
    planned_seconds,
    score,
)
from ntk_game.studies.selection.methods.standings import Standings
from ntk_game.studies.study import Report, Study, refuse_if_unconstrained, splits_setting
from ntk_game.typed_lists import CommaList

READING = (
    "Shares are in percent, with 95% intervals over the splits. “Met” counts the splits on whose "
    "training rows the constraint holds. A network needs the group if that column is one of its "
    "inputs. Time is the median for training and choosing, on this computer. Recall is on test "
    "rows, in points, beside the network with no constraint; a fall of under 1 is left out."
)
MEANS = ("train_value", "test_value", "test_accuracy")


class Methods(Study):
    """The game beside its rivals: accuracy, the gap, coins, groups, time and who loses."""

    name = "methods"
    is_long = True
    chart_names = ("methods",)
    table_names = ("standings", "splits")
    sets_itself = ("algorithm",)

    methods: CommaList[Method] = setting(
        tuple(TITLES), "Methods", "Those to compare.", names=TITLES, min_length=1, max_length=30
    )
    splits: int = splits_setting(5)
    gap_on: Literal["train", "test"] = setting(
        "train", "Chart the gap on", "Accuracy is always on the test rows.", names=SPLIT_NAMES
    )

    @field_validator("methods")
    @classmethod
    def _once_each(cls, methods: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(method for method in TITLES if method in methods)

    def unused(self, experiment: Experiment) -> dict[str, str]:
        return super().unused(experiment.replace(algorithm="game"))

    def report(self, runner: Runner) -> Report:
        runner = runner.using(algorithm="game")
        refuse_if_unconstrained(runner)
        methods, left_out = self._plan(runner)
        scores: dict[str, list[Score]] = {method: [] for method in ("unconstrained", *methods)}
        for seed, split in runner.each(runner.seeds(self.splits), "Split"):
            for method, own in split.using(seed=seed).each(list(scores)):
                scores[method].append(score(method, own))

        shown = {method: scores[method] for method in methods}
        standings = Standings(shown, scores["unconstrained"], runner.begin().task.metrics[0])
        numbers = {
            method: {field: standings.column(method, field).mean() for field in MEANS}
            for method in methods
        }
        return Report(
            charts={"methods": standings.chart(self.gap_on, runner.dataset.story.title)},
            tables={
                "standings": standings.table(),
                "splits": _every_split(shown, runner.seeds(self.splits)),
            },
            notes={"winner": standings.winner(), "reading": READING, **left_out},
            numbers=numbers,
        )

    def _plan(self, runner: Runner) -> tuple[list[str], dict[str, str]]:
        """The methods that apply here, and a note on each of the others."""
        seconds = {}
        left_out = {}
        for method in self.methods:
            try:
                seconds[str(method)] = planned_seconds(method, runner)
            except InputError as error:
                left_out[f"no-{method}"] = f"“{TITLES[method]}” is left out. {error}"
        if not seconds:
            raise InputError(f"{' '.join(left_out.values())} Add another to methods.")
        way_out = "Lower splits, steps or width, or choose fewer methods."
        runner.refuse_if_longer(self.splits * sum(seconds.values()), way_out)
        return list(seconds), left_out


def _every_split(scores: dict[str, list[Score]], seeds: list[int]) -> pd.DataFrame:
    """Without the times, which no rerun would repeat."""
    rows = []
    for method, own in scores.items():
        for seed, each in zip(seeds, own, strict=True):
            figures = {field: getattr(each, field) for field in (*MEANS, "met")}
            recalls = {f"test recall, {name}": value for name, value in each.test_recalls.items()}
            rows.append({"method": method, "seed": seed, **figures, **recalls})
    return pd.DataFrame(rows)
