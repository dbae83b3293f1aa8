"""Reopen a run that was saved from the Play page, the command line or Python."""

import streamlit as st

from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.export.run_file import read_run
from ntk_game.export.shipping.model_file import is_shipment, read_shipment
from ntk_game.resources import script
from ntk_game.ui.data.applying import show_applying
from ntk_game.ui.data.saved_run import adopt
from ntk_game.ui.frame.page import open_page
from ntk_game.ui.frame.text import plain
from ntk_game.wording import quoted

page = open_page(
    "Open a saved run",
    "Choose a `.ntk` file, from **Export** on the Play page or from `ntk-game train --out`. It "
    "sets up **Play** and **Which model ships?**, and its table joins those that you uploaded. "
    "Or choose a shipped `.ntkm` model, and apply it to new rows here.",
    pinned=dict(Experiment()),
    trains=False,
)
if upload := st.file_uploader("A saved run or a shipped model"):
    content = upload.getvalue()
    try:
        if is_shipment(content):
            shipment = read_shipment(content)
            label = quoted(shipment.decider.schema.label)
            st.markdown(
                plain(f"This is the classifier {quoted(shipment.classifier)}, for {label}.")
            )
            show_applying(page, shipment, upload.file_id)
            st.stop()
        adopt(read_run(content))
    except InputError as error:
        st.error(plain(f"{error} Nothing was changed."))
        st.page_link(script("data"), label="To train on a table, upload it under Your data")
    else:
        st.switch_page(script("play"))
