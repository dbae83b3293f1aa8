"""The linearization lab: the bound against width, radius and dimension, and where it ends."""

import streamlit as st

from ntk_game.studies.linearization.dimensions import Dimensions
from ntk_game.studies.linearization.laziness import Laziness
from ntk_game.studies.linearization.premises import Premises
from ntk_game.studies.linearization.sweep.options import GridStudy
from ntk_game.studies.linearization.sweep.study import Lab
from ntk_game.studies.linearization.sweep.view import (
    BY_DIMENSION,
    INTRODUCTION,
    LAZINESS,
    TITLE,
    LabView,
)
from ntk_game.ui.frame.layout import folded
from ntk_game.ui.frame.page import open_page
from ntk_game.ui.frame.show import show_charts
from ntk_game.ui.sections.sweep import lab_of, model_control, run_sweep
from ntk_game.ui.sections.sweep_results import show_results

TRAINING = "constraint", "slack", "target", "steps", "kappa", "batch_size", "algorithm"

page = open_page(
    TITLE,
    INTRODUCTION,
    LabView,
    Lab,
    Premises,
    defaults=Lab.experiment_defaults,
    sections={"dimension": Dimensions, "laziness": Laziness},
)
page.controls("section", buttons=True)
view = page.options(LabView)

if view.section == "premises":
    page.front_controls("data", "width", "radius", "steps")
    checks = page.result(Premises)
    show_charts(checks, "assumption-7", "gradient")
    show_charts(checks, "output", "output-chance")
    st.stop()

study: GridStudy
rows: list[tuple[str, ...]]
if view.section == "dimension":
    study = page.options(Dimensions)
    st.markdown(BY_DIMENSION)
    rows = [("dimensions", "widths", "radius", "seeds", "points", "seed")]
elif view.section == "laziness":
    study = page.options(Laziness)
    st.markdown(LAZINESS)
    rows = [("data", "widths", "alphas", "radius", "seeds", "map_seeds"), (*TRAINING, "seed")]
else:
    study = lab_of(page)
    sphere = ["dimension"] if study.inputs == "sphere" or study.dimension else []
    rows = [
        ("data", "widths", "radii", "seeds", "alpha", "scaling"),
        ("points", "inputs", *sphere, "fit_from", "constant", "seed"),
        TRAINING,
    ]

with folded("Change the sweep"):
    for names in rows:
        page.controls(*names, columns=6)
    if view.section != "dimension":
        model_control(page)
    st.caption(
        "Cells that have been measured are reused. Those of the default sweep ship with the app; "
        "the command under Export measures them again."
    )

progress, results = st.container(), st.empty()  # emptied at once, so that no old figure exports
with progress:
    found = run_sweep(page, study)
if found:
    with results.container():
        show_results(page, found)
