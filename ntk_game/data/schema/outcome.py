"""Which column is predicted, and which of its values count as positive."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ntk_game.data.read import cells
from ntk_game.data.schema.columns import FEW_VALUES, Column, find_column, free_columns
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.settings import as_text
from ntk_game.wording import counted, listed, quoted

_LABEL_NAME = re.compile(r"(?i)label|target|class|outcome|y|result|response")
_LABEL_HINT = re.compile(
    r"(?i)label|target|outcome|churn|surviv|approv|recid|fraud|hired|admit|(loan|credit).?status"
)
_POSITIVE = re.compile(r"(?i)1|y|yes|t|true|pos|positive|ja|oui|s[ií]|good|approved|pass(ed)?|>.*")


@dataclass(frozen=True, eq=False)
class Outcome:
    """Each row's outcome, and what was guessed or found doubtful on the way."""

    label: str
    positive: str | None
    threshold: float | None
    known: np.ndarray
    """(n,) whether each row has an outcome."""
    is_positive: np.ndarray
    names: tuple[str, str]
    """The positive and the negative outcome, in words."""
    guesses: list[str]
    warnings: list[str]
    unknown: int
    """How many rows have no outcome."""

    def among(self, rows: np.ndarray) -> Self:
        """As if only the rows marked here had one."""
        return replace(self, known=self.known & rows, is_positive=self.is_positive & rows)


def choose_outcome(experiment: Experiment, table: Table) -> Outcome:
    """From the experiment, else the table's defaults, else a guess."""
    guesses: list[str] = []
    column = named_label(experiment, table)
    title = quoted(column.name)
    if not (experiment.label or table.defaults.get("label")):
        guesses.append(f"Guessed that the label, the outcome to predict, is {title}.")
    if column.distinct < 2:
        held = f"only {listed(column.values.index)}" if column.distinct else "nothing"
        raise InputError(
            f"label {title} holds {held}, so there is one class and nothing to learn. "
            "Choose a column with two or more values."
        )
    positive = experiment.positive
    threshold = experiment.threshold
    if positive is not None and threshold is not None:
        raise InputError("positive and threshold both say what counts as positive. Set only one.")
    if positive is None and threshold is None:
        positive, threshold = usual_positive(table, column)
        if not _has_default_positive(table, column):
            rule = quoted(positive) if threshold is None else f"at least {as_text(threshold)}"
            guesses.append(f"Guessed that the outcome is positive when it is {rule}.")
    warnings = []
    if threshold is None:
        positive = find_value(column, "positive", str(positive))
        known = column.raw.notna().to_numpy()
        is_positive = column.categories == positive
        rest = column.values.index.drop(positive, errors="ignore")
        names = positive, rest[0] if len(rest) == 1 else f"not {positive}"
        if len(rest) > 1:
            warnings.append(f"All other values of {title} count as negative: {listed(rest)}.")
    else:
        numbers = numbers_to_cut(column, "threshold", threshold)
        known = ~np.isnan(numbers)
        is_positive = numbers >= threshold
        names = f"at least {as_text(threshold)}", f"below {as_text(threshold)}"
    unknown = int((~known).sum())
    if unknown:
        warnings.append(f"Left out {counted(unknown, 'row')} with no outcome in {title}.")
    names = f"{column.name}: {names[0]}", f"{column.name}: {names[1]}"
    return Outcome(
        column.name, positive, threshold, known, is_positive, names, guesses, warnings, unknown
    )


def named_label(experiment: Experiment, table: Table) -> Column:
    """The outcome's column: the experiment's, else the table's default, else a guess."""
    name = experiment.label or table.defaults.get("label")
    if not name:
        return _guess_label(experiment, table)
    return find_column(experiment, table, "label", name)


def _guess_label(experiment: Experiment, table: Table) -> Column:
    """By name if one is telling; otherwise outcomes tend to come last."""
    columns = free_columns(experiment, table)
    usable = [column for column in reversed(columns) if _could_be_label(column)]
    if not usable:
        raise InputError(
            "No column looks like an outcome with two or more values. Set label to choose one."
        )
    named = (
        column
        for column in usable
        if _LABEL_NAME.fullmatch(column.name) and column.distinct <= FEW_VALUES
    )
    hinted = (
        column for column in usable if column.distinct == 2 and _LABEL_HINT.search(column.name)
    )
    return next(named, None) or next(hinted, None) or usable[0]


def _could_be_label(column: Column) -> bool:
    if _LABEL_NAME.fullmatch(column.name) and column.distinct == 1:
        return True  # better to say that it has one class than to guess another column
    return not column.unfit and (column.numbers is not None or column.distinct <= FEW_VALUES)


def _has_default_positive(table: Table, column: Column) -> bool:
    rule = {"positive", "threshold"} & set(table.defaults)
    return bool(rule) and table.defaults.get("label") == column.name


def usual_positive(table: Table, column: Column) -> tuple[str | None, float | None]:
    """The positive value or the threshold: the table's own, or a guess."""
    if _has_default_positive(table, column):
        return table.defaults.get("positive"), table.defaults.get("threshold")
    if column.numbers is not None and column.distinct > 2:
        return None, middle_cut(column)
    if column.numbers is not None:
        return max(column.values.index, key=float), None
    values = column.values.index[:FEW_VALUES]
    rarer = values[min(1, len(values) - 1)]
    return next((value for value in values if _POSITIVE.fullmatch(value)), rarer), None


def middle_cut(column: Column) -> float:
    """The median, or the next value up if that would leave nothing below."""
    numbers = cells.finite(column.numbers)
    median = np.nanquantile(numbers, 0.5, method="higher")
    higher = numbers[numbers > median]
    return float(median if (numbers < median).any() or not len(higher) else higher.min())


def numbers_to_cut(column: Column, setting: str, cut: float) -> np.ndarray:
    """The column's numbers, if ``cut`` leaves rows on both sides. ``setting`` gave it."""
    if column.numbers is None:
        other = "positive" if setting == "threshold" else "groups"
        raise InputError(
            f"{setting} needs numbers, but {quoted(column.name)} holds "
            f"{listed([*column.stray_words.index] or column.values.index, 4)}. Set {other} instead."
        )
    numbers = cells.finite(column.numbers)
    low = float(np.fmin.reduce(numbers))
    high = float(np.fmax.reduce(numbers))
    if not low < cut <= high:
        raise InputError(
            f"{setting} {as_text(cut)} puts every row in one class: {quoted(column.name)} runs "
            f"from {as_text(low)} to {as_text(high)}. Choose a number above the first, up to the "
            "second."
        )
    return numbers


def find_value(column: Column, setting: str, value: str) -> str:
    """The column's own spelling of a value that the user typed."""
    values = column.values.index
    (position,) = cells.positions(cells.words([value]), cells.as_arrow(values))
    if position < 0:
        raise InputError(
            f"{setting} cannot be {quoted(value)}: {quoted(column.name)} never has that value. "
            f"Choose from {listed(values, FEW_VALUES)}."
        )
    return str(values[position])
