"""Open one of a run's classifiers, and ship it."""

import numpy as np
import streamlit as st

from ntk_game.evaluation.mixtures import CLASSIFIER_NAMES
from ntk_game.evaluation.picking import pick
from ntk_game.export.shipping.model_file import Shipment
from ntk_game.export.study_result import StudyResult
from ntk_game.studies.selection.candidates import Candidates
from ntk_game.ui.data.applying import show_applying
from ntk_game.ui.frame.advice import show_causes
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import show_chart, show_notes, show_table
from ntk_game.ui.frame.text import plain
from ntk_game.ui.sections.selection import run_controls


def show_pick(page: Page) -> None:
    """One run's classifiers, the one that is open, and how to ship it."""
    run_controls(page, "data", "constraint", "step_sizes", "epsilon")
    found = page.result(Candidates)
    cloud, model = st.columns([3, 2])
    with cloud:
        _clickable_checkpoints(page, found)
    with model:
        _opened_control(page, found)
        show_notes(found, "verdict")
        show_chart(found, "opened", height=300)
    show_notes(found, "recommendation", "shrinking")
    show_table(found, "classifiers", "The candidates")
    show_causes(page, found.report.numbers["causes"])
    _shipping(page, found)
    rates = st.expander("Recall, false alarms and precision", key="rates", on_change="rerun")
    if rates.open:
        with rates:
            show_chart(found, "fairness", height=300)
    with st.expander("The members of the shrunk mixture"):
        show_table(found, "members", "Members")


def _clickable_checkpoints(page: Page, result: StudyResult) -> None:
    """A click on a point opens the model there."""
    places = result.report.numbers["places"]

    def open_clicked() -> None:
        for point in st.session_state["plot_checkpoints"].selection.points[:1]:
            distances = np.abs(np.array(list(places.values())) - (point["x"], point["y"]))
            page.choose(opened=list(places)[distances.sum(axis=1).argmin()])

    show_chart(
        result,
        "checkpoints",
        height=400,
        key="checkpoints",
        on_select=open_clicked,
        selection_mode="points",
    )


def _opened_control(page: Page, result: StudyResult) -> None:
    """The same choice as a click, for the keyboard."""
    numbers = result.report.numbers
    st.selectbox(
        "Model opened",
        numbers["places"],
        format_func=lambda name: CLASSIFIER_NAMES.get(name) or f"Step {int(name):,}",
        help="Or click a point on the chart.",
        **bound("control_opened", numbers["opened"], lambda new: page.choose(opened=new)),
    )


def _shipping(page: Page, result: StudyResult) -> None:
    """Save the model that is open, with its report, and apply it to new rows."""
    run = page.runner.run()
    epsilon = page.value("epsilon")
    picked = pick(run, result.report.numbers["opened"], epsilon)
    shipment = Shipment.of(picked, epsilon)
    with st.container(border=True, key="card_shipping"):
        st.subheader(f"Ship it: {picked.title.lower()}", anchor=False)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.download_button(
                "Save this model",
                shipment.as_bytes,
                f"{picked.name}.ntkm",
                type="primary",
                on_click="ignore",
                disabled=bool(shipment.obstacle),
            )
            st.download_button(
                "Its one-page report",
                shipment.report,
                "report.html",
                "text/html",
                on_click="ignore",
            )
            about = "The file holds no row of the table. “Open a saved run” opens it again."
            st.caption(plain(shipment.obstacle or about))
        identity = page.runner.table, page.experiment, picked.name, epsilon
        show_applying(page, shipment, identity)
