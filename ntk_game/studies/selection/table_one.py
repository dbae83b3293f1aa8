"""The paper's Table 1, recomputed."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ntk_game.charts import style
from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.charts.style import SPLIT_LOOKS, SPLIT_NAMES
from ntk_game.data.split import SPLITS
from ntk_game.evaluation.mixtures import CLASSIFIER_NAMES
from ntk_game.runner.pool import map_parallel
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.selection.table_one_claims import Claims
from ntk_game.studies.selection.table_one_measures import (
    ACCURACY,
    GAP,
    MISPRINTED,
    MODELS,
    PAPER_NAMES,
    group_sizes,
    is_papers_problem,
    one_seed,
    over_seeds,
    papers_figures,
)
from ntk_game.studies.study import Report, Study, Typeset


def _cell(row: pd.Series) -> str:
    if np.isnan(row["mean"]):
        return "–"
    spread = f" ± {100 * (row['high'] - row['mean']):.1f}" if row["high"] > row["mean"] else ""
    doubt = "?" if row.name in MISPRINTED else ""
    quoted = f" [{100 * row['paper']:.1f}{doubt}]" if row.get("paper", np.nan) >= 0 else ""
    return f"{100 * row['mean']:.1f}{spread}{quoted}"


def _printed(summary: pd.DataFrame, split: str) -> pd.DataFrame:
    cells = summary.apply(_cell, axis=1)
    table = cells.xs(split, level="rows").unstack(sort=False)
    names = dict(CLASSIFIER_NAMES)
    for mixture in ("shrunk", "uniform"):
        names[mixture] += f" ({PAPER_NAMES[mixture]})"
    return table.rename(names).rename_axis(columns=None).reset_index(names="Model")


def _typeset(printed: dict[str, pd.DataFrame], data: str, reading: str) -> dict[str, Typeset]:
    """Both splits in one table, as in the paper, and then each alone."""
    both = pd.concat(
        {SPLIT_NAMES[split]: table for split, table in printed.items()}, names=["Rows"]
    )
    typeset = {"summary": Typeset(both.reset_index("Rows"), f"The models on {data}. {reading}")}
    for split, table in printed.items():
        caption = f"The models on {data}, {SPLIT_NAMES[split].lower()}. {reading}"
        typeset[split] = Typeset(table, caption)
    return typeset


def _comparison_chart(summary: pd.DataFrame, measure: str) -> Chart:
    cells = summary.xs(measure, level="measure")
    places = np.arange(len(MODELS))
    layers = []
    for shift, split in zip((-0.15, 0.15), SPLITS, strict=True):
        own = cells.xs(split, level="rows")
        x = places + shift
        title = SPLIT_NAMES[split]
        ours = Series(
            title,
            x,
            own["mean"],
            "points",
            weight=1.3,
            low=own["low"],
            high=own["high"],
            **SPLIT_LOOKS[split],
        )
        layers.append(ours)
        if "paper" in own:
            marker: style.Marker = "circle-open" if split == "train" else "triangle-up-open"
            name = f"{title}, quoted from the paper"
            layers.append(
                Series(name, x, own["paper"], "points", style.FAINT, "solid", marker, 1.3)
            )
    labels = [CLASSIFIER_NAMES[model].split()[0] for model in MODELS]
    tested = cells.xs("test", level="rows")["mean"]
    figures = ", ".join(f"{n.lower()} {v:.1%}" for n, v in zip(labels, tested, strict=True))
    x_axis = Axis("Model", ticks=places.tolist(), tick_labels=labels)
    text = f"On test rows: {figures}."
    if (cells["high"] > cells["low"]).any():
        text += " Bars are 95% intervals of the mean over seeds."
    return Chart(measure, x_axis, Axis(measure, percent=True), layers, text)


class TableOne(Study):
    """Table 1 on training and test rows, over seeds, beside the paper's figures."""

    name = "table-1"
    is_long = True
    chart_names = ("gap", "accuracy")
    table_names = ("train", "test", "sizes", "summary", "seeds")
    typeset_names = ("summary", "train", "test")
    seeds: int = setting(
        10,
        "Seeds",
        "Each has its own split, first weights and batches.",
        ge=1,
        le=100,
        stops=(1, 2, 3, 5, 10, 20, 50),
    )

    def report(self, runner: Runner) -> Report:
        variations = [{"seed": seed} for seed in runner.seeds(self.seeds)]
        seeds = pd.concat(
            map_parallel(runner, one_seed, variations, runs_each=2), ignore_index=True
        )
        summary = over_seeds(seeds)
        comparable = is_papers_problem(runner)
        notes = {"reading": self._how_to_read(comparable)}
        if comparable:
            summary["paper"] = papers_figures()
            notes |= Claims(summary, seeds, runner.dataset).notes()

        has_gap = GAP in summary.index.unique("measure")
        measures = {"gap": GAP, "accuracy": ACCURACY} if has_gap else {"accuracy": ACCURACY}
        numbers: dict[str, Any] = {"comparable": comparable}
        for model, split, key in product(MODELS, SPLITS, measures):
            numbers[f"{model}_{split}_{key}"] = float(summary["mean"][model, split, measures[key]])
        printed: dict[str, pd.DataFrame] = {split: _printed(summary, split) for split in SPLITS}
        return Report(
            charts={
                "gap": _comparison_chart(summary, GAP if has_gap else "Recall"),
                "accuracy": _comparison_chart(summary, ACCURACY),
            },
            tables={
                **printed,
                "sizes": group_sizes(runner.dataset),
                "summary": summary.reset_index(),
                "seeds": seeds,
            },
            notes=notes,
            numbers=numbers,
            typeset=_typeset(printed, runner.dataset.story.title, notes["reading"]),
        )

    def _how_to_read(self, comparable: bool) -> str:
        sample = "Percentages, from one seed."
        if self.seeds > 1:
            sample = f"Percentages: the mean of {self.seeds} seeds ± its 95% interval."
        quoting = "This is not the paper's problem, so it is not quoted."
        if comparable:
            quoting = "[Brackets] quote the paper's one split."
        return (
            f"{sample} Unconstrained is the uniform mixture of the same run at κ = 0. The averaged "
            f"network is not in the paper. {quoting}"
        )
