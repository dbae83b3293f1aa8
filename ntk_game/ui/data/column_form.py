"""The controls that say what a table's columns mean. They work even while the choices do not."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from ntk_game.data.limits import MAX_GROUPS
from ntk_game.data.read import cells
from ntk_game.data.schema.columns import MISSING, Column, columns_of, find_names
from ntk_game.data.schema.groups import (
    NO_GROUP,
    column_to_cut,
    count_groups,
    group_names,
    group_setting,
    members,
    named_group,
    usual_cut,
)
from ntk_game.data.schema.inputs import usually_left_out
from ntk_game.data.schema.outcome import (
    Outcome,
    choose_outcome,
    find_value,
    middle_cut,
    named_label,
    usual_positive,
)
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.ui.data.source import Draft, offer
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.text import plain

MOST_OPTIONS = 200


def _step(column: Column) -> float:
    """A power of ten that crosses the bulk of the column in ten to a hundred clicks."""
    numbers = cells.finite(column.numbers)
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers):
        return 1.0
    spread = np.ptp(np.quantile(numbers, [0.02, 0.98])) or 10
    step = 10.0 ** np.floor(np.log10(spread / 10))
    return float(max(step, 1) if (numbers % 1 == 0).all() else step)


@dataclass(frozen=True)
class Form:
    """The outcome, the groups and the inputs of a draft's table."""

    page: Page
    draft: Draft
    table: Table

    def show(self) -> None:
        """Draw as many of the controls as the choices so far allow."""
        label = outcome = None
        with suppress(InputError):  # the page shows the fault; the controls are the way out
            label = named_label(self.draft.experiment, self.table)
            outcome = choose_outcome(self.draft.experiment, self.table)
        left, right = st.columns(2)
        with left:
            self._widget(
                st.selectbox,
                "label",
                label and label.name,
                self._label_changed,
                options=list(self._columns),
                index=0 if label else None,
            )
        if label:
            with right:
                self._positive(label)
            self._groups(label, outcome)
            self._left_out(label)
        self._categorical()

    @property
    def _columns(self) -> dict[str, Column]:
        return columns_of(self.draft.experiment, self.table)

    def _widget(
        self,
        widget: Callable[..., Any],
        name: str,
        shown: Any,
        changes: Callable[[Any], dict[str, Any]] | None = None,
        **options: Any,
    ) -> None:
        """``changes`` turns the widget's new value into settings."""

        def changed(new: Any) -> None:
            settings = changes(new) if changes else {name: new}
            offer(self.page, self.draft.changed(**settings))

        field = Experiment.model_fields[name]
        options |= bound(f"control_{name}", shown, changed)
        widget(plain(field.title), help=plain(field.description), **options)

    def _label_changed(self, name: str) -> dict[str, Any]:
        group = self.draft.experiment.group
        reset = self._group_changed() if group and name in group_names(group, self.table) else {}
        return {"label": name, "positive": None, "threshold": None} | reset

    def _positive(self, label: Column) -> None:
        chosen = self.draft.experiment
        positive = chosen.positive
        threshold = chosen.threshold
        if positive is None and threshold is None and label.distinct:
            positive, threshold = usual_positive(self.table, label)
        can_cut = label.numbers is not None and label.distinct > 2
        if threshold is not None:
            self._widget(
                st.number_input, "threshold", threshold, value=None, step=_step(label), format="%g"
            )
        else:
            with suppress(InputError):
                positive = find_value(label, "positive", str(positive))
            values = list(dict.fromkeys([*label.values.index[:MOST_OPTIONS], positive]))
            self._widget(st.selectbox, "positive", positive, options=values)
        if can_cut and label.distinct <= MOST_OPTIONS:
            one = {"positive": label.values.index[0], "threshold": None}
            cut = {"positive": None, "threshold": middle_cut(label)}
            settings = cut if threshold is None else one
            st.button(
                "Use a threshold instead" if threshold is None else "Use one value instead",
                type="tertiary",
                icon=":material/swap_horiz:",
                on_click=offer,
                args=(self.page, self.draft.changed(**settings)),
            )

    def _group_changed(self, *names: str) -> dict[str, Any]:
        columns = [self._columns[name] for name in names if name in self._columns]
        cut = usual_cut(column_to_cut(columns)) if columns else None
        return {"group": group_setting(names), "group_threshold": cut, "groups": ()}

    def _groups(self, label: Column, outcome: Outcome | None) -> None:
        columns: list[Column] = []
        cut = None
        wanted: tuple[str, ...] = ()
        with suppress(InputError):
            columns, cut, wanted = named_group(
                self.draft.experiment, self.table, label.name, outcome
            )
        names = [column.name for column in columns]
        self._group_columns(names, [name for name in self._columns if name != label.name])
        if not columns:
            return
        chosen = {"group": group_setting(names), "group_threshold": cut, "groups": ()}
        numeric = column_to_cut(columns)
        if numeric.numbers is not None and numeric.distinct > 2:
            self._widget(
                st.number_input,
                "group_threshold",
                cut,
                lambda new: chosen | {"group_threshold": new},
                value=None,
                step=_step(numeric),
                format="%g",
                placeholder="One group for each value",
            )
        if outcome:
            with suppress(InputError):
                counts = count_groups(members(columns, cut), outcome)
                everyone = sorted(counts.index.drop(MISSING, errors="ignore"))
                shown = list(wanted or (everyone if len(everyone) <= MAX_GROUPS else ()))
                self._widget(
                    st.multiselect,
                    "groups",
                    shown,
                    lambda new: chosen | {"groups": new},
                    options=list(dict.fromkeys([*counts.index[:MOST_OPTIONS], *shown])),
                    placeholder=f"Choose 2 to {MAX_GROUPS}",
                )

    def _group_columns(self, names: list[str], possible: list[str]) -> None:
        first, *others = names or [NO_GROUP]
        left, right = st.columns(2)
        with left:
            options = list(dict.fromkeys([NO_GROUP, *possible]))
            self._widget(st.selectbox, "group", first, self._group_changed, options=options)
        if not names:
            return

        def combine(new: list[str]) -> None:
            offer(self.page, self.draft.changed(**self._group_changed(first, *new)))

        right.multiselect(
            "Combined with",
            [name for name in possible if name != first],
            help="Each combination of these columns' values is then a group, such as Asian women.",
            placeholder="No other",
            **bound("control_combined", others, combine),
        )

    def _left_out(self, label: Column) -> None:
        chosen = self.draft.experiment
        table = self.table
        others = {name: column for name, column in self._columns.items() if name != label.name}
        usual = [name for name, column in others.items() if usually_left_out(table, column)]
        drop = find_names(table, "drop", chosen.drop)
        keep = find_names(table, "keep", chosen.keep)
        categorical = find_names(table, "categorical", chosen.categorical)
        usual = [name for name in usual if name not in categorical]
        self._widget(
            st.multiselect,
            "drop",
            [name for name in others if name in drop or (name in usual and name not in keep)],
            lambda new: {
                "drop": [name for name in new if name not in usual],
                "keep": [name for name in dict.fromkeys([*usual, *keep]) if name not in new],
            },
            options=list(others),
            placeholder="None",
        )

    def _categorical(self) -> None:
        chosen = find_names(self.table, "categorical", self.draft.experiment.categorical)
        self._widget(
            st.multiselect,
            "categorical",
            chosen,
            options=list(self._columns),
            placeholder="Those that hold words",
        )
