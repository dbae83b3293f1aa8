"""The linearization lab: the bound against width and against radius."""

import streamlit as st

from ntk_game.studies.linearization.premises import Premises
from ntk_game.studies.linearization.sweep.study import Lab
from ntk_game.studies.linearization.sweep.view import INTRODUCTION, TITLE, LabView
from ntk_game.ui.frame.layout import folded
from ntk_game.ui.frame.page import open_page
from ntk_game.ui.frame.show import show_charts
from ntk_game.ui.sections.sweep import model_control, run_sweep
from ntk_game.ui.sections.sweep_results import show_results

page = open_page(
    TITLE,
    INTRODUCTION,
    LabView,
    Lab,
    Premises,
    defaults=Lab.experiment_defaults,
)
page.controls("section", buttons=True)
view = page.options(LabView)

if view.section == "premises":
    page.front_controls("data", "width", "radius", "steps")
    checks = page.result(Premises)
    show_charts(checks, "assumption-7", "gradient")
    show_charts(checks, "output", "output-chance")
    st.stop()

with folded("Change the sweep"):
    page.controls("data", "widths", "radii", "seeds", "directions", columns=5)
    page.controls("points", "inputs", "fit_from", "constant", "seed", columns=5)
    names = "constraint", "slack", "target", "steps", "kappa", "batch_size", "algorithm"
    page.controls(*names, columns=6)
    model_control(page)
    st.caption(
        "Cells that have been measured are reused. Those of the default sweep ship with the app; "
        "the command under Export measures them again."
    )

progress, results = st.container(), st.empty()  # emptied at once, so that no old figure exports
with progress:
    found = run_sweep(page)
if found:
    with results.container():
        show_results(page, found)
