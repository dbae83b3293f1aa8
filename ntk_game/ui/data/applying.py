"""Apply a classifier to rows that a visitor uploads."""

from collections.abc import Hashable
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ntk_game.data.read.contents import Reading
from ntk_game.data.schema.new_rows import rows_from_file
from ntk_game.errors import InputError
from ntk_game.experiment import FILE_SETTINGS, Experiment
from ntk_game.export.shipping.decider import beside_their_rows
from ntk_game.export.shipping.model_file import Shipment
from ntk_game.export.spreadsheet import csv_bytes
from ntk_game.runner.cache import cache
from ntk_game.runner.cost import estimate
from ntk_game.ui.frame.controls import control
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.text import bullets, plain
from ntk_game.ui.frame.visitor import visitor
from ntk_game.wording import counted, listed, quoted

SHOWN_ROWS = 200
SHOWN_COLUMNS = 40
DECIDING = "deciding"
"""In the session: the `Experiment` whose seed and file settings apply to the new rows."""


def show_applying(page: Page, shipment: Shipment, identity: Hashable) -> None:
    """An uploader, and the decisions on its rows. ``identity`` tells classifiers apart."""
    inputs = shipment.decider.schema.encoder.inputs
    upload = st.file_uploader("New rows to decide on", key="new_rows")
    if not upload:
        st.caption(plain(f"A table with the columns {listed(inputs, 20)}."))
        return
    settings = _settings(tosses_coin=len(shipment.decider.thetas) > 1)
    key = visitor().tables.browser, "decisions", upload.file_id, identity, settings
    try:
        decisions, notes = cache.fetch(key, partial(_decide, page, shipment, upload, settings))
    except InputError as error:
        st.error(plain(error))
        return

    for warning in shipment.warnings:
        st.warning(plain(warning))
    if notes:
        st.markdown(bullets(notes))
    positive = quoted(shipment.decider.outcomes[0])
    found = f"{counted(len(decisions), 'row')}, of which {(decisions['prediction'] > 0).sum():,}"
    cut = " Only the start is shown." if len(decisions) > SHOWN_ROWS else ""
    st.markdown(plain(f"{found} are predicted {positive}.{cut}"))
    st.dataframe(decisions.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS], hide_index=True, height=260)
    st.download_button(
        "Download the decisions",
        partial(csv_bytes, decisions),
        "decisions.csv",
        "text/csv",
        type="primary",
        on_click="ignore",
    )


def _settings(tosses_coin: bool) -> Experiment:
    settings: Experiment = st.session_state.setdefault(DECIDING, Experiment())

    def choose(**values: object) -> None:
        given = {name: None if value == "" else value for name, value in values.items()}
        try:
            st.session_state[DECIDING] = st.session_state[DECIDING].replace(**given)
        except InputError as error:
            visitor().tell(str(error))

    with st.expander("How the file is read" + (", and the coin" if tosses_coin else "")):
        names = (*FILE_SETTINGS, "seed") if tosses_coin else FILE_SETTINGS
        for name, column in zip(names, st.columns(len(names)), strict=True):
            label = "The coin's seed" if name == "seed" else ""
            with column:
                value = getattr(settings, name)
                control(Experiment, name, value, choose, label=label, key=f"{DECIDING}_{name}")
    return settings


def _decide(
    page: Page, shipment: Shipment, upload: UploadedFile, settings: Experiment
) -> tuple[pd.DataFrame, list[str]]:
    decider = shipment.decider
    new = rows_from_file(upload.getvalue(), upload.name, decider.schema, Reading.of(settings))
    operations = len(new.inputs) * len(decider.thetas) * decider.model.row_operations
    with page.working() as runner:
        way_out = "Send fewer rows, or use ntk-game predict."
        runner.refuse_if_longer(estimate(operations=operations), way_out)
        decisions = decider.decisions(new, settings.seed, runner.progress)
    return beside_their_rows(decisions, new), new.notes
