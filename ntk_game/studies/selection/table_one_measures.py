"""The paper's Table 1: its printed figures, and the same measurements of our own runs."""

from typing import Any

import numpy as np
import pandas as pd

from ntk_game.data.builtin import built_in_table
from ntk_game.data.dataset import Dataset
from ntk_game.data.split import SPLITS
from ntk_game.evaluation.intervals import interval
from ntk_game.evaluation.mixtures import CLASSIFIERS, uniform
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.runner.runner import Runner

ACCURACY = "Accuracy"
GAP = "Recall gap"
PAPER_NAMES = {
    "unconstrained": "Unconst.",
    "shrunk": "J-Stoch.",
    "uniform": "T-Stoch.",
    "last": "Last",
    "best": "Best",
}
MODELS = (*PAPER_NAMES, "averaged")
"""The paper's five, and ours."""
PAPER_GROUPS = ("African-American", "Caucasian")
PAPER_PERCENTAGES = {
    "unconstrained": ((74.42, 72.94, 74.88, 59.07, 39.62), (65.60, 64.66, 67.63, 50.00, 28.87)),
    "shrunk": ((75.23, 71.80, 77.84, 55.60, 55.40), (65.98, 64.97, 64.87, 48.82, 41.42)),
    "uniform": ((72.31, 68.14, 74.14, 49.86, 51.97), (63.44, 62.59, 61.34, 46.27, 41.00)),
    "last": ((75.09, 74.57, 74.41, 71.67, 45.96), (67.17, 66.73, 66.73, 66.07, 36.82)),
    "best": ((75.99, 73.30, 77.97, 61.51, 53.68), (66.73, 66.01, 66.01, 55.29, 40.16)),
}
"""Quoted from Chen, Wang and Kolar: A, A(B), A(W), R(B), R(W) on training rows, then test rows."""
MISPRINTED = {(model, "test", "Accuracy, Caucasian") for model in CLASSIFIERS}
"""These are fractions of the number of Black test rows."""
PROBLEM_SETTINGS = ("data", *TABLE_SETTINGS, "constraint", "slack", "objective", "algorithm")
"""The paper's problem is `Experiment`'s defaults for these."""


def is_papers_problem(runner: Runner) -> bool:
    """Told by the table and not by its name, since a saved run brings its own copy."""
    compas = built_in_table("compas")
    table = runner.table
    same_table = table.fingerprint == compas.fingerprint and bool(table.defaults)
    differences = runner.experiment.differences().keys() & PROBLEM_SETTINGS
    same_settings = differences <= {"data", "groups", "flips"} and not runner.own_constraints
    return same_table and same_settings and set(runner.dataset.groups) == set(PAPER_GROUPS)


def papers_problem() -> dict[str, Any]:
    """The settings that make any experiment's problem the paper's."""
    return {name: getattr(Experiment(), name) for name in PROBLEM_SETTINGS}


def _measures(
    accuracy: float, recall: float, by_group: dict[str, tuple[float, float]]
) -> dict[str, float]:
    """``by_group`` holds each group's accuracy and recall."""
    recalls = {f"Recall, {name}": pair[1] for name, pair in by_group.items()}
    accuracies = {f"Accuracy, {name}": pair[0] for name, pair in by_group.items()}
    known = [value for value in recalls.values() if np.isfinite(value)]
    summary = {GAP: np.ptp(known)} if len(known) > 1 else {"Recall": recall}
    return {ACCURACY: accuracy, **accuracies, **recalls, **summary}


def papers_figures() -> pd.Series:
    """The paper's figures as fractions, by model, rows and measure."""
    figures = {}
    for model, halves in PAPER_PERCENTAGES.items():
        for split, (overall, *parts) in zip(SPLITS, np.divide(halves, 100), strict=True):
            by_group = {name: (parts[i], parts[2 + i]) for i, name in enumerate(PAPER_GROUPS)}
            for measure, value in _measures(overall, np.nan, by_group).items():
                figures[model, split, measure] = value
    return pd.Series(figures).rename_axis(["model", "rows", "measure"])


def one_seed(runner: Runner) -> pd.DataFrame:
    """The models' exact expected figures: one row for each model, split and measure."""
    run = runner.run()
    mixtures = {name: choose(run) for name, choose in CLASSIFIERS.items()}
    mixtures["unconstrained"] = uniform(runner.unconstrained().run())
    rows = []
    for model in MODELS:
        for split in SPLITS:
            performance = mixtures[model].performance(split)
            by_group = {
                name: (float(shares["accuracy"]), float(shares["tpr"]))
                for name, shares in performance.group_shares.items()
            }
            measures = _measures(float(performance.accuracy), float(performance.recall), by_group)
            rows += [(run.experiment.seed, model, split, *item) for item in measures.items()]
    return pd.DataFrame(rows, columns=["seed", "model", "rows", "measure", "value"])


def over_seeds(seeds: pd.DataFrame) -> pd.DataFrame:
    """The mean and its 95% interval, by model, rows and measure."""
    cells = seeds.groupby(["model", "rows", "measure"], sort=False)["value"].agg(list)
    return pd.DataFrame(interval(cells.tolist(), axis=1)._asdict(), cells.index)


def group_sizes(dataset: Dataset) -> pd.DataFrame:
    """Rows and positives in each split, for everyone and for each group."""
    rows = []
    for index, name in [(None, "Everyone"), *enumerate(dataset.groups)]:
        row: dict[str, Any] = {"Group": name}
        for title, split in (("Training", dataset.train), ("Test", dataset.test)):
            own = (split.group == index) | (index is None)
            row[f"{title} rows"] = split.count(own)
            row[f"{title} positives"] = split.count(own & (split.z > 0))
        rows.append(row)
    return pd.DataFrame(rows)
