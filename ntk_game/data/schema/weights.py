"""How many people each row stands for."""

from typing import NamedTuple

import numpy as np

from ntk_game.data.read import cells
from ntk_game.data.schema.columns import find_column
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.wording import counted, in_rows, quoted

LARGEST_COUNT = 1e9


class Weights(NamedTuple):
    """A weight for each row of a table. A row of weight 2 counts as two rows do."""

    values: np.ndarray
    """(n,) and 0 for a row without an outcome."""
    column: str | None = None
    notes: tuple[str, ...] = ()


def choose_weights(experiment: Experiment, table: Table, known: np.ndarray) -> Weights:
    """Those of the column ``weight``, or else 1 each. ``known`` marks the rows with an outcome."""
    if not experiment.weight:
        return Weights(known.astype(float))
    column = find_column(experiment, table, "weight", experiment.weight)
    title = quoted(column.name)
    codes, text = cells.distinct_text(column.raw)
    given = np.where(known, cells.parse_numbers(text)[codes], 0)
    check_weights(given, f"weight {title}")

    values = as_counts(given)
    notes = [
        f"Each row counts as many people as {title} says, in the intervals too. If those are "
        "survey weights and not counts, divide them by their mean first."
        if are_counts(given)
        else f"The weights in {title} are not counts, so only their ratios matter. Intervals take "
        f"them to be worth {counted(round(values.sum()), 'row')} of equal weight."
    ]
    if zeros := int((known & (values == 0)).sum()):
        notes.append(f"Left out {counted(zeros, 'row')} of weight 0.")
    return Weights(values, column.name, tuple(notes))


def check_weights(weights: np.ndarray, subject: str) -> None:
    """Refuse gaps, words, negative numbers, and nothing but zeros."""
    for fault, is_wrong in (("has no number", ~np.isfinite(weights)), ("is negative", weights < 0)):
        if is_wrong.any():
            raise InputError(
                f"{subject} {fault} {in_rows(np.flatnonzero(is_wrong))}. Give each row a weight "
                "of 0 or more."
            )
    if not weights.any():
        raise InputError(f"{subject} is zero in every row. Give some rows a weight above zero.")


def are_counts(weights: np.ndarray) -> bool:
    """Whether each could be a number of people."""
    return bool((weights == np.rint(weights)).all() and weights.max() <= LARGEST_COUNT)


def as_counts(weights: np.ndarray) -> np.ndarray:
    """Counts stay. Other weights are scaled to add up to Kish's effective size, (Σw)²/Σw²."""
    if are_counts(weights):
        return weights
    shares = weights / weights.max()
    return shares * shares.sum() / (shares**2).sum()
