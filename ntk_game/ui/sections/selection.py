"""The controls of the page on which a classifier is chosen."""

from typing import Literal

import numpy as np
import streamlit as st

from ntk_game.evaluation.mixtures import CLASSIFIER_NAMES
from ntk_game.evaluation.picking import pick
from ntk_game.export.shipping.model_file import Shipment
from ntk_game.export.study_result import StudyResult
from ntk_game.settings import Settings, setting
from ntk_game.ui.data.applying import show_applying
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import show_chart
from ntk_game.ui.frame.text import plain

FOLDED = ("slack", "target", "width", "radius", "kappa", "steps", "batch_size", "seed")


class Section(Settings):
    """Which part of the page is open."""

    section: Literal["choose", "methods", "referees", "table", "randomness", "trade-off"] = setting(
        "choose",
        "Section",
        "The part of the page that is open.",
        names={
            "choose": "Pick a model",
            "methods": "Against the rivals",
            "referees": "Other referees",
            "table": "The paper's Table 1 and Figure 2",
            "randomness": "The price of randomness",
            "trade-off": "The price of the constraint",
        },
    )


def run_controls(page: Page, *front: str, folded: tuple[str, ...] = FOLDED) -> None:
    """These controls in front, and the rest of ``folded`` under More settings."""
    page.front_controls(*front)
    page.more_controls(*(name for name in folded if name not in front))


def show_clickable_checkpoints(page: Page, result: StudyResult) -> None:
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


def opened_control(page: Page, result: StudyResult) -> None:
    """The same choice as a click, for the keyboard."""
    numbers = result.report.numbers
    st.selectbox(
        "Model opened",
        numbers["places"],
        format_func=lambda name: CLASSIFIER_NAMES.get(name) or f"Step {int(name):,}",
        help="Or click a point on the chart.",
        **bound("control_opened", numbers["opened"], lambda new: page.choose(opened=new)),
    )


def show_shipping(page: Page, result: StudyResult) -> None:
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
