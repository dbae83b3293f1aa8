"""Lay out a finished sweep on the lab's page, with the words that explain it."""

import streamlit as st

from ntk_game.export.study_result import StudyResult
from ntk_game.resources import script
from ntk_game.studies.linearization.sweep.view import GRADIENT, WHY, LabView, ladder
from ntk_game.ui.frame.layout import dock
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import TALL, show_chart, show_charts, show_notes, show_table
from ntk_game.ui.frame.text import plain
from ntk_game.ui.sections.sweep import directions_control, held_control

MAPS_IN_A_ROW = 3


def show_maps(page: Page, found: StudyResult) -> None:
    """The error at every width and radius, and every slope."""
    directions_control(page)
    if maps := [name for name in found.report.charts if name.startswith("map-")]:
        for first in range(0, len(maps), MAPS_IN_A_ROW):
            show_charts(found, *maps[first : first + MAPS_IN_A_ROW])
    else:
        st.info("A map needs two widths and two radii. Add some under “Change the sweep”.")
    show_notes(found, "not-reached", "zeros")
    intervals = ", with its 95% interval" if page.value("seeds") > 1 else ""
    show_table(found, "slopes", f"Every fitted slope{intervals}")


def show_curves(page: Page, found: StudyResult) -> None:
    """One measure against the width or the radius, with what it shows beside it."""
    view = page.options(LabView)
    by_width = view.section == "width"
    name = view.chart_name
    has_bound = found.report.numbers["constant"] is not None
    figure, side = st.columns([5, 3], gap="medium")
    with side, dock():
        directions_control(page)
        page.controls("measure", buttons=True)
        held_control(page, "shown_radius" if by_width else "shown_width")
    if name not in found.report.charts:
        figure.info("This model has no gates. Choose another measure.")
        return
    with figure:
        show_chart(found, name, height=TALL)
    with side:
        for sentence in ladder(found.report) if name == "squared-error" else ():
            st.markdown(plain(sentence))
        for remark in view.remarks(found.report):
            st.markdown(plain(remark))
        if has_bound and view.is_about_gates:
            st.markdown(GRADIENT)

    figure, side = st.columns([5, 3], gap="medium")
    second = "ratio" if by_width else "distance"
    if second in found.report.charts:
        with figure:
            show_chart(found, second)
    if has_bound:
        side.markdown(WHY)
        side.page_link(script("mechanism"), label="See it happen", icon=":material/arrow_forward:")


def show_dimensions(page: Page, found: StudyResult) -> None:
    """The searched slope against d, and the curves that it is fitted to."""
    show_charts(found, "slope", "errors", height=TALL)
    show_notes(found)
    show_table(found, "slopes", "The slope in each dimension")


def show_laziness(page: Page, found: StudyResult) -> None:
    """Both scalings, and the map."""
    show_charts(found, *found.report.charts, height=TALL)
    show_notes(found)
    st.page_link(
        script("mechanism"),
        label="Watch neurons turn, and what it gains",
        icon=":material/arrow_forward:",
        query_params={"section": "turning"},
    )


_SECTIONS = {"map": show_maps, "dimension": show_dimensions, "laziness": show_laziness}


def show_results(page: Page, found: StudyResult) -> None:
    """The open section of a finished sweep."""
    _SECTIONS.get(page.value("section"), show_curves)(page, found)
    with st.expander("Every cell"):
        show_table(found, "cells", "One row for each network that was measured")
        if "map-cells" in found.tables:
            show_table(found, "map-cells", "The same for the map")
