"""Reopen a run that was saved from the Play page, the command line or Python."""

import streamlit as st

from ntk_game.export.run_file import read_run
from ntk_game.ui.page import open_page
from ntk_game.ui.player import adopt

page = open_page(
    "Open a saved run",
    "Choose a `.ntk` file, from **Export** on the Play page or from `ntk-game train --out`. It "
    "stays in this tab's memory, and takes the place of any table that you uploaded.",
    shows_results=False,
)
if upload := st.file_uploader("A saved run"):
    adopt(page, read_run(upload.getvalue()))
    st.switch_page("pages/play.py")
