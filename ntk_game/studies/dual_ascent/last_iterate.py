"""Is dual ascent's last model as good as one drawn at random?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Axis, Chart, Layer, Series
from ntk_game.charts.style import CLASSIFIER_LOOKS, FAINT, SPLIT_NAMES, look
from ntk_game.evaluation.history import measured_run
from ntk_game.evaluation.mixtures import CLASSIFIER_NAMES, averaged, best, last, uniform
from ntk_game.evaluation.results import late_violations
from ntk_game.runner.runner import Runner
from ntk_game.studies.dual_ascent.rounds import DualAscentStudy, rounds, standing, unconstrained
from ntk_game.studies.dual_ascent.wording import (
    LIMIT_RULE,
    VIOLATION,
    by_classifier,
    decimal,
    percent,
)
from ntk_game.studies.over_seeds import SEED_TABLES, RepeatableStudy
from ntk_game.studies.study import Report


def _per_classifier(standings: pd.DataFrame, figure: str) -> tuple[Axis, list[Layer]]:
    places = np.arange(len(standings))
    names = [CLASSIFIER_NAMES[name] for name in standings.index]
    x = Axis("Classifier", range=(-0.5, len(names) - 0.5), ticks=places.tolist(), tick_labels=names)
    layers: list[Layer] = []
    for index, (split, shift) in enumerate({"train": -0.08, "test": 0.08}.items()):
        points = Series(
            SPLIT_NAMES[split], places + shift, standings[f"{split}_{figure}"], "points"
        )
        layers.append(replace(points, weight=1.6, notes=names, **look(index)))
    return x, layers


def accuracy_chart(standings: pd.DataFrame) -> Chart:
    """``standings`` has a row for each classifier."""
    x, layers = _per_classifier(standings, "accuracy")
    seen = standings[["train_accuracy", "test_accuracy"]].to_numpy()
    # Room on both sides, so that a tenth of a point does not look like a gulf.
    y = Axis("Accuracy", percent=True, range=(seen.min() - 0.02, seen.max() + 0.02))
    summary = f"On the test rows: {by_classifier(standings['test_accuracy'], percent)}."
    return Chart("Accuracy", x, y, layers, summary)


def violation_chart(standings: pd.DataFrame) -> Chart:
    """The same for the violation, without the unconstrained model, which would dwarf it."""
    x, layers = _per_classifier(standings.drop("unconstrained"), "violation")
    summary = f"On the training rows: {by_classifier(standings['train_violation'], decimal)}."
    return Chart("Violation", x, Axis(VIOLATION), [*layers, LIMIT_RULE], summary)


def dual_value_chart(rounds: pd.DataFrame, best: int) -> Chart:
    """``best`` is the number of the best model's checkpoint."""
    chosen = rounds.loc[best]
    layers = [
        Series("Dual value", rounds["round"], rounds["dual_value"], "line+points", weight=0.6),
        Series("Training loss", rounds["round"], rounds["loss"], color=FAINT, dash="dot"),
        Series(
            CLASSIFIER_NAMES["best"],
            [chosen["round"]],
            [chosen["dual_value"]],
            "points",
            weight=2,
            **CLASSIFIER_LOOKS["best"],
        ),
    ]
    summary = (
        f"Leaving out the first tenth, round {chosen['round']:.0f} has the highest dual value, "
        f"{chosen['dual_value']:.4f}. These are upper estimates: an inner solve that stops short "
        "scores higher, so the best round may just be the worst solved."
    )
    y = Axis("Loss + λ·constraints")
    return Chart("How the best model is chosen", Axis("Round"), y, layers, summary)


def residual_chart(rounds: pd.DataFrame) -> Chart:
    """The projected gradient that each round's solve ended with."""
    residual = rounds["residual"]
    line = Series("Projected gradient", rounds["round"], residual, "line+points", weight=0.6)
    summary = (
        f"The inner solves ended with a projected gradient of {decimal(residual.median())} in the "
        f"median, and {decimal(residual.max())} at worst. At 0 no small move helps, but a better "
        "minimum may still lie elsewhere."
    )
    y = Axis("Gradient norm", range=(0, 1.1 * residual.max() or 1))
    return Chart("How far each solve was from converged", Axis("Round"), y, [line], summary)


class LastIterate(DualAscentStudy, RepeatableStudy):
    """Dual ascent's last, randomised and best classifiers: accuracy and violation."""

    name = "last-iterate"
    chart_names = ("violation", "accuracy", "dual-value", "residual")
    table_names = ("classifiers", "rounds", *SEED_TABLES)

    def one_seed(self, runner: Runner) -> Report:
        self.refuse_other_runs(runner)
        run = measured_run(runner)
        mixtures = {"last": last(run), "uniform": uniform(run), "best": best(run)}
        mixtures["unconstrained"] = unconstrained(runner)
        mixtures["averaged"] = averaged(run)
        numbers = {name: standing(mixture) for name, mixture in mixtures.items()}
        standings = pd.DataFrame(numbers).T
        by_round = rounds(run)
        late = late_violations(run)
        infeasible = float(np.mean(late > 0))
        final = numbers["last"]
        mixed = numbers["uniform"]
        by_at_most = f", by at most {decimal(late.max())}" if infeasible else ""
        finding = (
            f"In the second half of this run, {infeasible:.0%} of the rounds break a "
            f"constraint{by_at_most}. The largest violation is {decimal(final['train_violation'])} "
            f"for the last model and {decimal(mixed['train_violation'])} for the uniform mixture, "
            "which draws a round at random. Their test accuracies are "
            f"{100 * abs(final['test_accuracy'] - mixed['test_accuracy']):.1f} points apart."
        )
        return Report(
            charts={
                "violation": violation_chart(standings),
                "accuracy": accuracy_chart(standings),
                "dual-value": dual_value_chart(by_round, int(mixtures["best"].members[0])),
                "residual": residual_chart(by_round),
            },
            tables={
                "classifiers": standings.rename(CLASSIFIER_NAMES).reset_index(names="classifier"),
                "rounds": by_round.reset_index(drop=True),
            },
            notes={"finding": finding},
            numbers={**numbers, "infeasible_fraction": infeasible},
        )
