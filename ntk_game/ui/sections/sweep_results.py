"""Lay out a finished sweep on the lab's page, with the words that explain it."""

import streamlit as st

from ntk_game.export.study_result import StudyResult
from ntk_game.resources import script
from ntk_game.ui.frame.layout import dock
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import show_chart, show_charts, show_notes, show_table
from ntk_game.ui.frame.text import plain
from ntk_game.ui.sections.sweep import HEIGHT, LabView, held_control

WHY = """
**Why is the measured error so far under the bound?** The network y and its linearization y⁰
differ only through gates that have flipped. A move of length D is shared among m neurons, so each
moves about D/√m, and about D√m of them flip. Each adds a sliver of size D/m, with a sign that is
a coin toss, so they mostly cancel: the square of their sum is about D√m·(D/m)², which falls like
$m^{-3/2}$. The proof instead allows the whole move to land on those few gates, all one way.

**Why does the worst case fall so slowly?** An adversary who knows x spends the whole move on the
gates nearest to flipping, all of one sign. Nothing cancels, and the square falls like $m^{-1/3}$.
"""

GRADIENT = """
**Part 3 of Proposition 8 is wrong as printed.** The *squared* gradient error is exactly the share
of flipped gates, and the paper's proof bounds that share. So the error itself falls like
$m^{-1/4}$, not $m^{-1/2}$.
"""


def show_maps(page: Page, found: StudyResult) -> None:
    """The error at every width and radius, and every slope."""
    if maps := [name for name in found.report.charts if name.startswith("map-")]:
        show_charts(found, *maps)
    else:
        st.info("A map needs two widths and two radii. Add some under “Change the sweep”.")
    show_notes(found, "not-reached", "zeros")
    intervals = ", with its 95% interval" if page.value("seeds") > 1 else ""
    show_table(found, "slopes", f"Every fitted slope{intervals}")


def show_curves(page: Page, found: StudyResult) -> None:
    """One measure against the width or the radius, with what it shows beside it."""
    view = page.options(LabView)
    by_width = view.section == "width"
    name = view.measure if by_width else f"{view.measure}-by-radius"
    has_bound = found.report.numbers["constant"] is not None
    figure, side = st.columns([5, 3], gap="medium")
    with side, dock():
        page.controls("measure", buttons=True)
        held_control(page, "shown_radius" if by_width else "shown_width")
    if name not in found.report.charts:
        figure.info("This model has no gates. Choose another measure.")
        return
    with figure:
        show_chart(found, name, height=HEIGHT)
    with side:
        st.markdown(plain(found.report.numbers["sentences"][view.measure][view.section]))
        if name == "squared-error":
            show_notes(found, "above")
        warnings = [f"{view.section}-too-narrow", "not-reached", "zeros", "no-worst-case"]
        if by_width:
            warnings.append("fit-from")
        show_notes(found, *warnings)
        if has_bound and view.measure in ("gradient-error", "flips"):
            st.markdown(GRADIENT)

    figure, side = st.columns([5, 3], gap="medium")
    second = "ratio" if by_width else "distance"
    if second in found.report.charts:
        with figure:
            show_chart(found, second)
    if has_bound:
        side.markdown(WHY)
        side.page_link(script("mechanism"), label="See it happen", icon=":material/arrow_forward:")


def show_results(page: Page, found: StudyResult) -> None:
    """The open section of a finished sweep."""
    if page.value("section") == "map":
        show_maps(page, found)
    else:
        show_curves(page, found)
    with st.expander("Every cell"):
        show_table(found, "cells", "One row for each kind of θ, width, radius and seed")
