"""Charts of dual ascent on a real network."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Axis, Chart, Layer, Rule, Series, spaced_ticks
from ntk_game.charts.style import CLASSIFIER_LOOKS, CLASSIFIER_NAMES, FAINT, look
from ntk_game.evaluation.intervals import interval
from ntk_game.experiment import Experiment
from ntk_game.studies.dual_ascent.flipped_row import FlippedRow
from ntk_game.studies.dual_ascent.rounds import Effort

VIOLATION = "Largest violation"
LIMIT_RULE = Rule("Broken above", y=0)


def decimal(value: float) -> str:
    """Two significant digits, without an exponent."""
    return np.format_float_positional(value, 2, fractional=False, trim="-").replace("-", "−")


def _percent(value: float) -> str:
    return f"{value:.1%}"


def _per_classifier(standings: pd.DataFrame, figure: str) -> tuple[Axis, list[Layer]]:
    places = np.arange(len(standings))
    names = [CLASSIFIER_NAMES[name] for name in standings.index]
    x = Axis("Classifier", range=(-0.5, len(names) - 0.5), ticks=places.tolist(), tick_labels=names)
    return x, [
        Series(
            title, places + shift, standings[f"{split}_{figure}"], "points",
            weight=1.6, notes=names, **look(index),
        )
        for index, (split, title, shift) in enumerate(
            [("train", "Training rows", -0.08), ("test", "Test rows", 0.08)]
        )
    ]  # fmt: skip


def _listed(values: pd.Series, show: Callable[[float], str]) -> str:
    return ", ".join(
        f"{CLASSIFIER_NAMES[str(name)].lower()} {show(value)}" for name, value in values.items()
    )


def accuracy_chart(standings: pd.DataFrame) -> Chart:
    x, layers = _per_classifier(standings, "accuracy")
    seen = standings[["train_accuracy", "test_accuracy"]].to_numpy()
    # Room on both sides, so that a tenth of a point does not look like a gulf.
    y = Axis("Accuracy", percent=True, range=(seen.min() - 0.02, seen.max() + 0.02))
    summary = f"On the test rows: {_listed(standings['test_accuracy'], _percent)}."
    return Chart("Accuracy", x, y, layers, summary)


def violation_chart(standings: pd.DataFrame) -> Chart:
    x, layers = _per_classifier(standings.drop("unconstrained"), "violation")
    summary = f"On the training rows: {_listed(standings['train_violation'], decimal)}."
    return Chart("Violation", x, Axis(VIOLATION), [*layers, LIMIT_RULE], summary)


def dual_value_chart(rounds: pd.DataFrame, best: int) -> Chart:
    """``best`` is the number of the best model's checkpoint."""
    chosen = rounds.loc[best]
    layers = [
        Series("Dual value", rounds["round"], rounds["dual_value"], "line+points", weight=0.6),
        Series("Training loss", rounds["round"], rounds["loss"], color=FAINT, dash="dot"),
        Series(
            CLASSIFIER_NAMES["best"], [chosen["round"]], [chosen["dual_value"]], "points",
            weight=2, **CLASSIFIER_LOOKS["best"],
        ),
    ]  # fmt: skip
    summary = (
        f"Leaving out the first tenth, round {chosen['round']:.0f} has the highest dual value, "
        f"{chosen['dual_value']:.4f}. These are upper estimates: an inner solve that stops short "
        "scores higher, so the best round may just be the worst solved."
    )
    y = Axis("Loss + λ·constraints")
    return Chart("How the best model is chosen", Axis("Round"), y, layers, summary)


def residual_chart(rounds: pd.DataFrame) -> Chart:
    residual = rounds["residual"]
    line = Series("Projected gradient", rounds["round"], residual, "line+points", weight=0.6)
    summary = (
        f"The inner solves ended with a projected gradient of {decimal(residual.median())} in the "
        f"median, and {decimal(residual.max())} at worst. At 0 no small move helps, but a better "
        "minimum may still lie elsewhere."
    )
    y = Axis("Gradient norm", range=(0, 1.1 * residual.max() or 1))
    return Chart("How far each solve was from converged", Axis("Round"), y, [line], summary)


def flipped_row_chart(row: FlippedRow, positive: str, is_held: bool) -> Chart:
    """``is_held`` says whether the run enforces counterfactual fairness."""
    table = row.probabilities
    places, labels, ends = -np.arange(len(table)), list(table.index), (0.5 - len(table), 0.5)
    layers: list[Layer] = []
    for name in table:
        title, style = CLASSIFIER_NAMES[str(name)], CLASSIFIER_LOOKS[str(name)]
        recorded = [table[name].iloc[0]] * 2
        layers += [
            Series(title, recorded, ends, weight=0.6, legend=False, **style),
            Series(title, table[name], places, "points", weight=1.8, notes=labels, **style),
        ]
    moves = _listed(100 * (table - table.iloc[0]).abs().max(), "{:.1f}".format)
    summary = (
        f"The lines mark the row as recorded. The most that a flip moves it, in points: {moves}."
        if len(table) > 1
        else "No flip changes this row: its values are not among those that are swapped."
    )
    if is_held and len(table) > 1:
        summary += " The constraint holds the mean over all rows, so one row can move more."
    y = Axis("Flip", range=ends, ticks=places.tolist(), tick_labels=labels)
    shown = (max(table.min(axis=None) - 0.1, 0), min(table.max(axis=None) + 0.1, 1))
    x = Axis(f"Predicted chance of “{positive}”", percent=True, range=shown)
    return Chart(f"Test row {row.number:,}, before and after each flip", x, y, layers, summary)


def by_width_chart(runs: pd.DataFrame, column: str, title: str, y: Axis, summary: str) -> Chart:
    """The mean over seeds with its 95% band, and each seed, for each inner start."""
    layers = []
    for index, (start, name) in enumerate(Experiment.choices("inner_start").items()):
        own = runs[runs["inner_start"] == start]
        if len(own):
            by_seed = own.pivot(index="seed", columns="width", values=column)
            mean, low, high = interval(by_seed)
            layers += [
                Series(
                    f"{name} starts: mean and 95% band", by_seed.columns, mean, "line+points",
                    low=low.clip(min=0), high=high, **look(index),
                ),
                Series(
                    f"{name} starts: each seed", own["width"], own[column], "points",
                    weight=0.7, opacity=0.55, notes=[f"Seed {seed}" for seed in own["seed"]],
                    **look(index),
                ),
            ]  # fmt: skip
    x = Axis("Width m", log=True, ticks=spaced_ticks(runs["width"]))
    return Chart(title, x, y, layers, summary)


def effort_charts(efforts: Mapping[str, Effort]) -> dict[str, Chart]:
    """``efforts`` are by algorithm."""
    named = {Experiment.choices("algorithm")[key]: effort for key, effort in efforts.items()}
    x = Axis("Gradient evaluations (one for each row in each step)", log=True)

    def lines(field: str, show: Callable[[float], str]) -> tuple[list[Layer], str]:
        layers: list[Layer] = [
            Series(name, e.evaluations, getattr(e, field), "line+points", weight=0.7, **look(index))
            for index, (name, e) in enumerate(named.items())
        ]
        ends = (
            f"{name} ends at {show(getattr(e, field)[-1])} after {e.evaluations[-1]:,} evaluations."
            for name, e in named.items()
        )
        return layers, " ".join(ends)

    violations, violation_summary = lines("violation", decimal)
    accuracies, accuracy_summary = lines("accuracy", _percent)
    return {
        "violation": Chart(
            "Violation of the uniform mixture so far, on the training rows",
            x, Axis(VIOLATION), [*violations, LIMIT_RULE], violation_summary,
        ),
        "accuracy": Chart(
            "Test accuracy of the uniform mixture so far",
            x, Axis("Accuracy", percent=True), accuracies, accuracy_summary,
        ),
    }  # fmt: skip
