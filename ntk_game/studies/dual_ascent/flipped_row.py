"""One test row's prediction before and after each flip of a protected column."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Axis, Chart, Layer, Series
from ntk_game.charts.style import CLASSIFIER_LOOKS
from ntk_game.errors import InputError
from ntk_game.evaluation.history import measured_run
from ntk_game.evaluation.mixtures import CLASSIFIER_NAMES, Mixture, checkpoint_scores, last
from ntk_game.problems.counterfactual import chosen_flips
from ntk_game.problems.levels import chosen_levels
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.dual_ascent.rounds import DualAscentStudy, unconstrained
from ntk_game.studies.dual_ascent.wording import by_classifier
from ntk_game.studies.study import Report

NOT_HELD = (
    "Counterfactual fairness is not enforced in this run, so nothing holds these moves small."
)


class FlippedRow(NamedTuple):
    """One test row, and what each model predicts for it and for its flips."""

    number: int
    """Among the test rows, from 1."""
    inputs: pd.DataFrame
    """The row as the network's inputs have it, before encoding."""
    probabilities: pd.DataFrame
    """A column for each model. A row for the original, then one for each flip that changes it."""


def _probabilities(model: Mixture, copies: np.ndarray) -> np.ndarray:
    """(1 + F, n) chances of the positive outcome, by a single model."""
    (index,) = model.members
    scores = np.array([checkpoint_scores(model.run, index, x) for x in copies], float)
    return (1 + np.tanh(scores / 2)) / 2  # the sigmoid, in a form that cannot overflow


def flipped_row(models: Mapping[str, Mixture], number: int | None) -> FlippedRow:
    """Without a ``number``, take the row that the flips move most in all, under the first model."""
    dataset = next(iter(models.values())).run.dataset
    rows = dataset.test.rows
    encoder = dataset.encoder
    flips = chosen_flips(dataset)
    if number is not None and number > len(rows):
        raise InputError(f"row cannot be {number:,}: there are {len(rows):,} test rows.")
    flipped = [flip(rows) for flip in flips]
    copies = np.array([encoder.encode(copy) for copy in (rows, *flipped)])
    chances = {name: _probabilities(model, copies) for name, model in models.items()}
    first = next(iter(chances.values()))
    moves = np.abs(first - first[0]).sum(axis=0)
    row = int(moves.argmax()) if number is None else number - 1

    labels = {0: "As recorded"}
    for k, (flip, copy) in enumerate(zip(flips, flipped, strict=True), 1):
        if (copies[k, row] != copies[0, row]).any():
            value = copy[flip.column].iloc[row]
            shown = value if isinstance(value, str) else format(value, "g")
            labels[k] = f"{flip.column} → {shown}"
    table = pd.DataFrame(
        {name: chance[list(labels), row] for name, chance in chances.items()},
        index=pd.Index(labels.values(), name="Row"),
    )
    seen = [column for column in rows if column in encoder.inputs]
    return FlippedRow(row + 1, rows.iloc[[row]][seen].reset_index(drop=True), table)


def _proxies(model: Mixture) -> str:
    warning = (
        "This is invariance to one input, not a causal guarantee. Other columns can stand in for "
        "a protected one, and a model that uses those proxies passes every flip."
    )
    groups = model.performance("test").group_shares
    shares = {name: float(own["positive_rate"]) for name, own in groups.items()}
    listed = [f"{share:.0%} of {name} rows" for name, share in shares.items() if np.isfinite(share)]
    if len(listed) < 2:
        return warning
    found = f"{', '.join(listed[:-1])} and {listed[-1]}"
    return f"{warning} In testing, the last model predicts the positive outcome for {found}."


def flipped_row_chart(row: FlippedRow, positive: str, is_held: bool) -> Chart:
    """``is_held`` says whether the run enforces counterfactual fairness."""
    table = row.probabilities
    places = -np.arange(len(table))
    labels = list(table.index)
    ends = (0.5 - len(table), 0.5)
    layers: list[Layer] = []
    for name in table:
        title = CLASSIFIER_NAMES[str(name)]
        style = CLASSIFIER_LOOKS[str(name)]
        recorded = [table[name].iloc[0]] * 2
        layers += [
            Series(title, recorded, ends, weight=0.6, legend=False, **style),
            Series(title, table[name], places, "points", weight=1.8, notes=labels, **style),
        ]
    moves = by_classifier(100 * (table - table.iloc[0]).abs().max(), "{:.1f}".format)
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


class FlipOneRow(DualAscentStudy):
    """One test row's prediction before and after each flip, with and without the constraint."""

    name = "flip"
    chart_names = ("flip",)
    table_names = ("row", "predictions")

    row: int | None = setting(
        None,
        "Test row",
        "Its number. On auto, the row that the flips move most when there is no constraint.",
        ge=1,
        le=10**9,
    )

    def report(self, runner: Runner) -> Report:
        chosen_flips(runner.dataset)  # refuse columns that cannot be flipped before any training
        trained = last(measured_run(runner))
        models = {"unconstrained": unconstrained(runner), "last": trained}
        row = flipped_row(models, self.row)
        is_held = (
            "counterfactual" in chosen_levels(runner.experiment) and runner.experiment.kappa > 0
        )
        table = row.probabilities
        positive = runner.dataset.story.positive
        return Report(
            charts={"flip": flipped_row_chart(row, positive, is_held)},
            tables={
                "row": row.inputs,
                "predictions": table.rename(columns=CLASSIFIER_NAMES).reset_index(),
            },
            notes={"proxies": _proxies(trained)} if is_held else {"constraint": NOT_HELD},
            numbers={"row": row.number, "largest_move": dict((table - table.iloc[0]).abs().max())},
        )
