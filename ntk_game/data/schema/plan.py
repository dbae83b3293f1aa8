"""Everything that the table settings decide, before any seed; and its summary for the user."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations, product
from typing import Any

from ntk_game.data.read.contents import Reading
from ntk_game.data.schema.columns import MISSING, Column, columns_of, find_column
from ntk_game.data.schema.groups import Grouping, choose_groups
from ntk_game.data.schema.inputs import Inputs, choose_inputs
from ntk_game.data.schema.leaks import column_strengths, leak_warnings
from ntk_game.data.schema.outcome import Outcome, choose_outcome
from ntk_game.data.schema.weights import Weights, choose_weights
from ntk_game.data.table import Story, Table
from ntk_game.errors import InputError
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.runner.cache import cache
from ntk_game.wording import listed, quoted


@dataclass(frozen=True, eq=False)
class Plan:
    """A table's outcome, groups, inputs and weights."""

    table: Table
    columns: dict[str, Column]
    outcome: Outcome
    grouping: Grouping
    inputs: Inputs
    weights: Weights
    split_column: str | None

    @property
    def story(self) -> Story:
        """The table's story, with the outcomes named as they were chosen."""
        if self._has_own_outcome():
            return self.table.story
        positive, negative = self.outcome.names
        return replace(self.table.story, positive=positive, negative=negative)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The ``data`` object of the JSON results."""
        outcome = self.outcome
        grouping = self.grouping
        inputs = self.inputs
        columns = self.columns
        missing = {name: self._missing(column) for name, column in columns.items()}
        leaks = self._leaks()
        return {
            "rows": int(outcome.known.sum()),
            "positives": int(outcome.is_positive.sum()),
            "features": len(inputs.numeric) + sum(map(len, inputs.categorical.values())) + 1,
            "numeric": inputs.numeric,
            "categorical": list(inputs.categorical),
            "groups": grouping.counts,
            "compared": list(grouping.compared),
            "label": outcome.label,
            "positive": outcome.positive,
            "threshold": outcome.threshold,
            "group": grouping.setting,
            "group_columns": list(grouping.columns),
            "group_threshold": grouping.threshold,
            "weight": self._weight(),
            "split": self.split_column,
            "rows_without_label": outcome.unknown,
            "left_out": inputs.left_out,
            "missing": {name: count for name, count in missing.items() if count},
            "columns": {name: self._describe(column) for name, column in columns.items()},
            "leaks": list(leaks),
            "guesses": outcome.guesses + grouping.guesses,
            "warnings": [*leaks.values(), *inputs.warnings, *outcome.warnings, *grouping.warnings],
            "notes": [*self.table.notes(self._used), *self.weights.notes],
        }

    @property
    def _used(self) -> list[str]:
        read = {*self.grouping.columns, self.weights.column, self.split_column}
        unused = self.inputs.left_out.keys() - read
        return [name for name in self.columns if name not in unused]

    def _weight(self) -> dict[str, Any] | None:
        column, values = self.weights.column, self.weights.values
        if not column:
            return None
        positives = values @ self.outcome.is_positive
        return {
            "column": column,
            "weight": float(values.sum()),
            "positive_weight": float(positives),
        }

    def _has_own_outcome(self) -> bool:
        names = ("label", "positive", "threshold")
        return all(getattr(self.outcome, name) == self.table.defaults.get(name) for name in names)

    def _leaks(self) -> dict[str, str]:
        if self._has_own_outcome():
            return {}  # built-in and drawn tables were made for this outcome
        known = self.outcome.known
        inputs = self.inputs
        rows = inputs.rows[[*inputs.numeric, *inputs.categorical]]
        positive = self.outcome.is_positive[known]
        strengths = column_strengths(rows if known.all() else rows[known], positive)
        return leak_warnings(strengths, min(positive.sum(), (~positive).sum()))

    def _missing(self, column: Column) -> int:
        if column.name in self.inputs.numeric:
            return int(self.inputs.rows[column.name].isna().sum())
        return column.missing

    def _describe(self, column: Column) -> dict[str, str]:
        """How a column was read, and what was done about its missing values."""
        name = column.name
        inputs = self.inputs
        if name == self.outcome.label:
            rule = self.outcome.names[0].removeprefix(f"{name}: ")
            kind = "outcome"
            detail = f"positive: {rule}"
            gaps = "rows left out"
        elif name in inputs.left_out:
            kind = "left out"
            detail = inputs.left_out[name]
            gaps = "not used"
        elif name in inputs.numeric:
            low = inputs.rows[name].min()
            high = inputs.rows[name].max()
            kind = "numbers"
            detail = f"from {low:,.7g} to {high:,.7g}"
            gaps = "training mean"
        else:
            values = [value for value in inputs.categorical[name] if value != MISSING]
            kind = "categories"
            detail = listed(values, 4)
            gaps = "own category"
        return {"read_as": kind, "detail": detail, "missing": gaps if self._missing(column) else ""}


def table_key(experiment: Experiment) -> tuple[Any, ...]:
    """The values of the settings that decide a plan."""
    return tuple(getattr(experiment, name) for name in TABLE_SETTINGS)


def plan_table(experiment: Experiment, table: Table) -> Plan:
    """Guess whatever the experiment does not say about a table."""
    key = table, "plan", table_key(experiment)
    return cache.fetch(key, partial(_make_plan, experiment, table))


def _make_plan(experiment: Experiment, table: Table) -> Plan:
    read_with = table.origin.reading.settings
    unmet = [name for name, value in read_with.items() if getattr(experiment, name) != value]
    Reading.of(experiment).refuse(unmet, f"{quoted(table.story.title)}, which is already read")
    columns = columns_of(experiment, table)
    outcome = choose_outcome(experiment, table)
    weights = choose_weights(experiment, table, outcome.known)
    outcome = outcome.among(weights.values > 0)
    grouping = choose_groups(experiment, table, outcome, weights)
    split = experiment.split and find_column(experiment, table, "split", experiment.split).name

    jobs = {"weight": weights.column, "split": split}
    _refuse_two_jobs(
        [("label", outcome.label), *product(["group"], grouping.columns), *jobs.items()]
    )
    taken = {name: f"it gives each row's {job}" for job, name in jobs.items() if name}
    inputs = choose_inputs(experiment, table, outcome.label, grouping, taken)
    # A copy, so that the cache counts the columns again, with all that they have now worked out.
    return Plan(table, dict(columns), outcome, grouping, inputs, weights, split)


def _refuse_two_jobs(jobs: list[tuple[str, str | None]]) -> None:
    for (one, column), (other, same) in combinations(jobs, 2):
        if column and column == same:
            raise InputError(f"{other} and {one} are both {quoted(column)}. Choose two columns.")
