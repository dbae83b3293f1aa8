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
        outcome, grouping, inputs = self.outcome, self.grouping, self.inputs
        columns, leaks = self.columns, self._leaks()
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
            "missing": {name: n for name, c in columns.items() if (n := self._missing(c))},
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
        return all(getattr(self.outcome, n) == self.table.defaults.get(n) for n in names)

    def _leaks(self) -> dict[str, str]:
        if self._has_own_outcome():
            return {}  # built-in and drawn tables were made for this outcome
        known, inputs = self.outcome.known, self.inputs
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
        name, inputs = column.name, self.inputs
        if name == self.outcome.label:
            rule = self.outcome.names[0].removeprefix(f"{name}: ")
            kind, detail, gaps = "outcome", f"positive: {rule}", "rows left out"
        elif name in inputs.left_out:
            kind, detail, gaps = "left out", inputs.left_out[name], "not used"
        elif name in inputs.numeric:
            low, high = inputs.rows[name].min(), inputs.rows[name].max()
            kind, detail = "numbers", f"from {low:,.7g} to {high:,.7g}"
            gaps = "training mean"
        else:
            values = [value for value in inputs.categorical[name] if value != MISSING]
            kind, detail, gaps = "categories", listed(values, 4), "own category"
        return {"read_as": kind, "detail": detail, "missing": gaps if self._missing(column) else ""}


def table_key(experiment: Experiment) -> tuple[Any, ...]:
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
