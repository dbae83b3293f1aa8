"""Whose decision a mixture leaves to a coin toss."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Axis, Chart, Field, Layer, Series
from ntk_game.charts.grid_2d import encode_points, grid_2d
from ntk_game.charts.style import CLASSIFIER_LOOKS
from ntk_game.data.dataset import Dataset
from ntk_game.evaluation.decisions import decide
from ntk_game.evaluation.history import measured_run
from ntk_game.evaluation.mixtures import CLASSIFIER_NAMES, CLASSIFIERS, Mixture
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.over_seeds import SEED_TABLES, RepeatableStudy
from ntk_game.studies.study import Report

TOSS = 0.1
"""A decision is called a coin toss if each answer comes up at least this often."""

TOSS_GRID = 110
"""The band between members is thin, so it needs a finer grid than a boundary does."""

PEOPLE_SHOWN = 6

DRAWS_SHOWN = 5


def disagreement(chance: np.ndarray) -> np.ndarray:
    """The chance that two independent draws decide differently. It is at most a half."""
    return 2 * chance * (1 - chance)


def is_toss(chance: np.ndarray) -> np.ndarray:
    """Whether each answer comes up at least `TOSS` of the time."""
    return np.minimum(chance, 1 - chance) >= TOSS


def tosses_by_group(dataset: Dataset, chance: np.ndarray) -> pd.DataFrame:
    """For everyone and then each group, from each test row's chance of a positive decision."""
    test = dataset.test
    parts = [("Everyone", np.ones(len(chance), bool))]
    parts += [(name, test.group == index) for index, name in enumerate(dataset.groups)]
    measures = np.array([is_toss(chance), disagreement(chance)])
    rows = [
        (name, test.count(own), *np.average(measures[:, own], axis=1, weights=test.weight[own]))
        for name, own in parts
        if own.any()
    ]
    return pd.DataFrame(rows, columns=["group", "test_rows", "coin_toss", "two_draws_differ"])


def _most_exposed(dataset: Dataset, chance: np.ndarray) -> pd.DataFrame:
    """The test rows whose decision is most left to chance, as decided under a few seeds."""
    people = np.argsort(-disagreement(chance), kind="stable")[:PEOPLE_SHOWN]
    names = np.array([*dataset.groups, "Other" if dataset.groups else ""])
    draws = {"Test row": people + 1, "Group": names[dataset.test.group[people]]}
    inputs = dataset.test.rows[dataset.encoder.inputs].iloc[people]
    for seed in range(DRAWS_SHOWN):
        said = decide(chance[people], inputs, seed)
        draws[f"Seed {seed}"] = np.where(said > 0, dataset.story.positive, dataset.story.negative)
    return pd.DataFrame(draws)


def _finding(name: str, members: int, tosses: pd.DataFrame) -> str:
    title = CLASSIFIER_NAMES[name].lower()
    if members == 1:
        return f"The {title} has a single model here, so nothing is left to chance."
    differ = tosses.set_index("group")["two_draws_differ"]
    finding = (
        f"The {title} draws one of its {members} models for each decision. Asked about the same "
        f"test row with another seed, it changes its answer {differ.iloc[0]:.1%} of the time."
    )
    if len(differ) > 2 and differ.any():
        (low, least), *_, (high, most) = differ.iloc[1:].sort_values().items()
        finding += f" By group, that runs from {least:.1%} ({low}) to {most:.1%} ({high})."
    return finding


def toss_map(mixture: Mixture) -> Chart:
    """On 2-D data: where a mixture's members disagree."""
    dataset = mixture.run.dataset
    grid = grid_2d(dataset)
    x, y = (np.linspace(side[0], side[-1], TOSS_GRID) for side in (grid.x, grid.y))
    differ = disagreement(mixture.chance_of_positive(encode_points(dataset, *np.meshgrid(x, y))))
    shown = np.where(differ > 0, differ, np.nan).reshape(TOSS_GRID, TOSS_GRID)
    layers: list[Layer] = [
        Field("Chance that two draws differ", x, y, shown, "sequential", (0, 0.5)),
        *(replace(series, opacity=0.55) for series in grid.people),
    ]
    summary = (
        "The colour is the chance that asking twice gives two different answers, here at most "
        f"{differ.max():.0%}. It is not the model's confidence. Elsewhere every member agrees."
    )
    return Chart("Where the coin decides", grid.x_axis, grid.y_axis, layers, summary)


def toss_bars(tosses: dict[str, pd.DataFrame]) -> Chart:
    """Each group's share of coin tosses, under each mixture."""
    bars = [
        Series(
            CLASSIFIER_NAMES[name],
            table["group"],
            table["coin_toss"],
            "bars",
            **CLASSIFIER_LOOKS[name],
        )
        for name, table in tosses.items()
    ]
    overall = " and ".join(
        f"{table['coin_toss'][0]:.1%} under the {CLASSIFIER_NAMES[name].lower()}"
        for name, table in tosses.items()
    )
    summary = (
        f"A decision is a coin toss if each answer comes up at least {TOSS:.0%} of the time. "
        f"That holds for {overall}."
    )
    y_axis = Axis("Share of test rows", percent=True)
    return Chart("Whose decision is a coin toss", Axis("Group"), y_axis, bars, summary)


class Randomness(RepeatableStudy):
    """Whose decision a mixture leaves to a coin toss."""

    name = "randomness"
    chart_names = ("groups", "map")
    table_names = ("draws", "groups", *SEED_TABLES)
    mixture: Literal["uniform", "shrunk"] = setting(
        "uniform",
        "Mixture",
        "The classifier whose decisions are drawn.",
        names={name: CLASSIFIER_NAMES[name] for name in ("uniform", "shrunk")},
    )

    def one_seed(self, runner: Runner) -> Report:
        run = measured_run(runner)
        dataset = run.dataset
        both = {name: CLASSIFIERS[name](run) for name in ("uniform", "shrunk")}
        chances = {
            name: both[name].chance_of_positive(dataset.test.x)
            for name, _ in runner.each(list(both))
        }
        tosses = {name: tosses_by_group(dataset, chance) for name, chance in chances.items()}
        chosen = both[self.mixture]
        everyone = tosses[self.mixture].iloc[0]

        charts = {"groups": toss_bars(tosses)}
        if dataset.axes_2d:
            charts["map"] = toss_map(chosen)
        return Report(
            charts=charts,
            tables={
                "draws": _most_exposed(dataset, chances[self.mixture]),
                "groups": pd.concat(tosses, names=["mixture"]).reset_index(level=0),
            },
            notes={"finding": _finding(self.mixture, len(chosen.members), tosses[self.mixture])},
            numbers={key: float(everyone[key]) for key in ("coin_toss", "two_draws_differ")},
        )
