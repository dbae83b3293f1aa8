"""The controls that say how much each row counts, and which rows are held out."""

from contextlib import suppress
from typing import Any

import streamlit as st

from ntk_game.data.schema.columns import find_names
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import SHARES, Experiment
from ntk_game.ui.data.source import Draft, offer
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.controls import control
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.text import plain
from ntk_game.ui.frame.visitor import visitor

IF_UNSET = {"weight": "Every row counts once", "split": "Split at random"}


def show_rows_form(page: Page, draft: Draft, table: Table) -> None:
    """Folded away, since most tables need none of it."""
    experiment = draft.experiment

    def choose(**settings: Any) -> None:
        if settings.get("split"):
            settings |= {name: Experiment.model_fields[name].default for name in SHARES}
        try:
            experiment.replace(**settings)
        except InputError as error:
            visitor().messages.append(("warning", f"{error} Nothing was changed."))
        else:
            offer(page, draft.changed(**settings))

    def column_control(name: str) -> None:
        shown = None
        if given := getattr(experiment, name):
            with suppress(InputError, ValueError):  # the page shows the fault
                (shown,) = find_names(table, name, [given])
        field = Experiment.model_fields[name]
        st.selectbox(
            plain(field.title),
            list(table.frame.columns),
            index=None,
            help=plain(field.description),
            placeholder=IF_UNSET[name],
            **bound(f"control_{name}", shown, lambda new: choose(**{name: new})),
        )

    with st.expander("Weights and held-out rows", key="rows_form"):
        for name in IF_UNSET:
            column_control(name)
        if not experiment.split:
            for name in SHARES:
                control(Experiment, name, getattr(experiment, name), choose)
