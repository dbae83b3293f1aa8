"""The paper's experiment, recomputed: Table 1 and Figure 2."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ntk_game.charts import style
from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.charts.style import CLASSIFIER_NAMES, look
from ntk_game.data.dataset import SPLITS
from ntk_game.evaluation.history import checkpoint_steps, history
from ntk_game.evaluation.intervals import interval
from ntk_game.evaluation.mixtures import uniform
from ntk_game.runner.pool import map_parallel, seeds_from
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.selection import table_one_measures as table_one
from ntk_game.studies.selection.candidate_charts import SPLIT_LOOKS, SPLIT_NAMES
from ntk_game.studies.selection.table_one_measures import ACCURACY, GAP, PAPER_NAMES
from ntk_game.studies.study import Report, Study
from ntk_game.training.run import Run

CLOSED_GAP = 0.025
"""The paper calls recalls aligned at a gap of 2.1 points."""


def _cell(row: pd.Series) -> str:
    if np.isnan(row["mean"]):
        return "–"
    spread = f" ± {100 * (row['high'] - row['mean']):.1f}" if row["high"] > row["mean"] else ""
    doubt = "?" if row.name in table_one.MISPRINTED else ""
    quoted = f" [{100 * row['paper']:.1f}{doubt}]" if "paper" in row else ""
    return f"{100 * row['mean']:.1f}{spread}{quoted}"


def _printed(summary: pd.DataFrame, split: str) -> pd.DataFrame:
    cells = summary.apply(_cell, axis=1).xs(split, level="rows").unstack(sort=False)
    names = {m: f"{CLASSIFIER_NAMES[m]} ({PAPER_NAMES[m]})" for m in ("shrunk", "uniform")}
    return (
        cells.rename(CLASSIFIER_NAMES | names).rename_axis(columns=None).reset_index(names="Model")
    )


def _comparison_chart(summary: pd.DataFrame, measure: str) -> Chart:
    cells, places = summary.xs(measure, level="measure"), np.arange(len(PAPER_NAMES))
    layers = []
    for shift, split in zip((-0.15, 0.15), SPLITS, strict=True):
        own, x, title = cells.xs(split, level="rows"), places + shift, SPLIT_NAMES[split]
        ours = Series(
            title, x, own["mean"], "points", weight=1.3, low=own["low"], high=own["high"],
            **SPLIT_LOOKS[split],
        )  # fmt: skip
        layers.append(ours)
        if "paper" in own:
            marker: style.Marker = "circle-open" if split == "train" else "triangle-up-open"
            name = f"{title}, quoted from the paper"
            layers.append(
                Series(name, x, own["paper"], "points", style.FAINT, "solid", marker, 1.3)
            )
    labels = [CLASSIFIER_NAMES[model].split()[0] for model in PAPER_NAMES]
    tested = cells.xs("test", level="rows")["mean"]
    figures = ", ".join(f"{n.lower()} {v:.1%}" for n, v in zip(labels, tested, strict=True))
    x_axis = Axis("Model", ticks=places.tolist(), tick_labels=labels)
    text = f"On test rows: {figures}."
    if (cells["high"] > cells["low"]).any():
        text += " Bars are 95% intervals of the mean over seeds."
    return Chart(measure, x_axis, Axis(measure, percent=True), layers, text)


def _account(summary: pd.DataFrame, seeds: pd.DataFrame, runner: Runner) -> dict[str, str]:
    """Each of the paper's claims, with whether these runs bear it out."""
    means = summary["mean"].to_dict()

    def both(model: str, split: str, measure: str = GAP) -> str:
        ours, theirs = 100 * summary.loc[(model, split, measure), ["mean", "paper"]]
        return f"{ours:.1f} (paper {theirs:.1f})"

    def verdict(agrees: bool) -> str:
        return "Agrees" if agrees else "Differs"

    gap = {model: means[model, "train", GAP] for model in PAPER_NAMES}
    mixed, single = max(gap["uniform"], gap["shrunk"]), min(gap["last"], gap["best"])
    tested = seeds[(seeds["rows"] == "test") & (seeds["measure"] == ACCURACY)].groupby("model")[
        "value"
    ]
    lost = tested.get_group("unconstrained").to_numpy() - tested.get_group("uniform").to_numpy()
    cost, least, most = 100 * np.array(interval(lost))
    positives = table_one.group_sizes(runner.dataset)["Test positives"][1:]
    recall = np.mean([means["uniform", "test", f"Recall, {g}"] for g in runner.dataset.groups])
    error = 100 * np.sqrt(recall * (1 - recall) * (1 / positives).sum())
    spread = f" (95% interval of the loss: {least:.1f} to {most:.1f})" if len(lost) > 1 else ""
    accuracy = summary.loc[("unconstrained", "train", ACCURACY)]
    quoted = summary["paper"].xs(("test", ACCURACY), level=("rows", "measure"))
    return {
        "unconstrained": f"{verdict(gap['unconstrained'] > 0.1)}: the paper finds a large recall "
        f"gap without the constraint. On training rows it is {both('unconstrained', 'train')} "
        "points.",
        "mixtures": f"{verdict(mixed <= CLOSED_GAP)}: the paper's mixtures close that gap. It is "
        f"{both('uniform', 'train')} points for the uniform mixture and {both('shrunk', 'train')} "
        "for the shrunk one.",
        "test": f"{verdict(means['uniform', 'test', GAP] > gap['uniform'])}: in the paper the gap "
        f"is wider on test rows. The uniform mixture's is {both('uniform', 'test')} points. With "
        f"{positives.min()} test positives in the smaller group, one split's gap has a standard "
        f"error of about {error:.1f} points.",
        "single": f"{verdict(single > max(mixed, CLOSED_GAP))}: in the paper no single model does "
        f"as well. The last model's training gap is {both('last', 'train')} points and the best "
        f"one's {both('best', 'train')}. These depend on the step sizes, which the paper does "
        "not give.",
        "cost": f"{verdict(least <= 0)}: the paper says that no predictive power is lost. The "
        f"uniform mixture {'loses' if cost >= 0 else 'gains'} {abs(cost):.1f} points of test "
        f"accuracy{spread}. In the paper's own table "
        f"it loses {100 * (quoted['unconstrained'] - quoted['uniform']):.1f}.",
        "training": f"{verdict(abs(accuracy['mean'] - accuracy['paper']) < 0.02)}: the "
        f"unconstrained model's accuracy is {both('unconstrained', 'train', ACCURACY)} percent on "
        f"training rows and {both('unconstrained', 'test', ACCURACY)} on test rows. The paper does "
        "not list its features, so its figures cannot be reproduced exactly.",
        "misprint": "Not comparable: the four figures marked “?”, the paper's test accuracies for "
        "White defendants. All are fractions of 965, which fits its Black test rows, and two "
        "repeat the Black figure. They were probably computed on the wrong group.",
    }  # fmt: skip


class TableOne(Study):
    """Table 1: five models on training and test rows, over seeds, beside the paper's figures."""

    name = "table-1"
    chart_names = ("gap", "accuracy")
    table_names = ("train", "test", "sizes", "summary", "seeds")
    seeds: int = setting(
        10, "Seeds", "Each has its own split, first weights and batches.",
        ge=1, le=100, stops=(1, 2, 3, 5, 10, 20, 50),
    )  # fmt: skip

    def report(self, runner: Runner) -> Report:
        cells = [{"seed": seed} for seed in seeds_from(runner, self.seeds)]
        seeds = pd.concat(map_parallel(runner, table_one.one_seed, cells, 2), ignore_index=True)
        summary = table_one.over_seeds(seeds)
        reading = (
            f"Percentages: the mean of {self.seeds} seeds ± its 95% interval."
            if self.seeds > 1
            else "Percentages, from one seed."
        )
        reading += " Unconstrained is the uniform mixture of the same run at κ = 0."
        comparable = table_one.is_papers_problem(runner)
        if comparable:
            summary["paper"] = table_one.paper()
            notes = {"reading": f"{reading} [Brackets] quote the paper's one split."}
            notes |= _account(summary, seeds, runner)
        else:
            notes = {"reading": f"{reading} This is not the paper's problem, so it is not quoted."}
        fairness = GAP if GAP in summary.index.unique("measure") else "Recall"
        return Report(
            {
                "gap": _comparison_chart(summary, fairness),
                "accuracy": _comparison_chart(summary, ACCURACY),
            },
            {
                **{split: _printed(summary, split) for split in SPLITS},
                "sizes": table_one.group_sizes(runner.dataset),
                "summary": summary.reset_index(),
                "seeds": seeds,
            },
            notes,
            {"comparable": comparable}
            | {
                f"{model}_{split}_{key}": float(summary.loc[(model, split, measure), "mean"])
                for model in PAPER_NAMES
                for split in SPLITS
                for key, measure in (("gap", GAP), ("accuracy", ACCURACY))
                if measure in (fairness, ACCURACY)
            },
        )


def _recalls(run: Run) -> dict[str, np.ndarray]:
    figures = history(run)
    recalls = {name: figures.shares(index)["tpr"] for index, name in enumerate(run.dataset.groups)}
    known = {name: line for name, line in recalls.items() if np.isfinite(line).all()}
    return known or {"Everyone": figures.shares()["tpr"]}


def _swing(run: Run) -> float:
    """The standard deviation of a group's recall after the burn-in, averaged over groups."""
    return float(np.mean([line[uniform(run).members].std() for line in _recalls(run).values()]))


def _recall_chart(run: Run, title: str, span: tuple[float, float]) -> Chart:
    steps = checkpoint_steps(run)
    lines = [
        Series(name, steps, line, weight=0.75, **look(index))
        for index, (name, line) in enumerate(_recalls(run).items())
    ]
    summary = f"A group's recall has a standard deviation of {100 * _swing(run):.1f} points."
    y_axis = Axis("Recall on training rows", range=span, percent=True)
    return Chart(title, Axis("Step"), y_axis, lines, summary)


class FigureTwo(Study):
    """Figure 2: the loss and each group's recall during training, with and without ξ."""

    name = "figure-2"
    chart_names = ("recall", "loss", "without-xi")
    experiment_defaults: ClassVar[dict[str, Any]] = {"step_sizes": "oscillating"}

    def report(self, runner: Runner) -> Report:
        run = runner.run()
        loss = history(run).loss
        settled = loss[uniform(run).members]
        summary = (
            f"After the first tenth it stays between {settled.min():.3f} and {settled.max():.3f}."
        )
        line = Series("Training loss", checkpoint_steps(run), loss, weight=0.75)
        recalls = np.array([*_recalls(run).values()])[:, uniform(run).members]
        span = max(recalls.min() - 0.05, 0), min(recalls.max() + 0.05, 1)
        charts = {
            "recall": _recall_chart(run, "Figure 2: recall", span),
            "loss": Chart("Figure 2: loss", Axis("Step"), Axis("Loss"), [line], summary),
        }
        settings, numbers, notes = run.experiment, {"swing": _swing(run)}, {}
        has_xi = settings.algorithm == "game" and not settings.eliminate_xi and run.task.rates
        if has_xi and run.task.problem.is_linear:
            direct = runner.run(eliminate_xi=True)
            charts["without-xi"] = _recall_chart(direct, "The same run with ξ eliminated", span)
            numbers["swing_without_xi"] = _swing(direct)
            notes["finding"] = (
                "The paper reads oscillation as a sign that no single model can satisfy the game. "
                "But the bookkeeper ξ and the referee λ chase each other in circles even when the "
                "network is frozen. Eliminating ξ, with the same step sizes, takes the swing from "
                f"{100 * _swing(run):.1f} to {100 * _swing(direct):.1f} points."
            )
        return Report(charts, {}, notes, numbers)
