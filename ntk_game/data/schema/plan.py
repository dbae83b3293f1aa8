"""Everything that the table settings decide, before any seed; and its summary for the user."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from ntk_game.data.read.contents import Reading
from ntk_game.data.schema.columns import MISSING, Column, columns_of
from ntk_game.data.schema.groups import Grouping, choose_groups
from ntk_game.data.schema.inputs import Inputs, choose_inputs
from ntk_game.data.schema.leaks import column_strengths, leak_warnings
from ntk_game.data.schema.outcome import Outcome, choose_outcome
from ntk_game.data.table import Story, Table
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.runner.cache import cache
from ntk_game.wording import listed, quoted


@dataclass(frozen=True, eq=False)
class Plan:
    """A table's outcome, groups and inputs."""

    table: Table
    columns: dict[str, Column]
    outcome: Outcome
    grouping: Grouping
    inputs: Inputs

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
            "group": grouping.column,
            "group_threshold": grouping.threshold,
            "rows_without_label": int((~outcome.known).sum()),
            "left_out": inputs.left_out,
            "missing": {name: count for name, count in missing.items() if count},
            "columns": {name: self._describe(column) for name, column in columns.items()},
            "leaks": list(leaks),
            "guesses": outcome.guesses + grouping.guesses,
            "warnings": [*leaks.values(), *inputs.warnings, *outcome.warnings, *grouping.warnings],
            "notes": self.table.notes(self._used),
        }

    @property
    def _used(self) -> list[str]:
        unused = self.inputs.left_out.keys() - {self.grouping.column}
        return [name for name in self.columns if name not in unused]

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
    grouping = choose_groups(experiment, table, outcome)
    inputs = choose_inputs(experiment, table, outcome.label, grouping)
    # A copy, so that the cache counts the columns again, with all that they have now worked out.
    return Plan(table, dict(columns), outcome, grouping, inputs)
