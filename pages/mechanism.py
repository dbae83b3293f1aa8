"""Why it happens: kinks, the tangent kernel, the same game at infinite width, and where it ends."""

import streamlit as st

from ntk_game.models.relu.infinite import MAX_ROWS
from ntk_game.studies.linearization.kernel import Kernel
from ntk_game.studies.linearization.kinks import Kinks
from ntk_game.studies.linearization.same_game import SameGame
from ntk_game.studies.linearization.widths import WidthComparison
from ntk_game.studies.play.side_by_side import SideBySide
from ntk_game.ui.frame.page import open_page
from ntk_game.ui.frame.show import show_chart, show_charts
from ntk_game.ui.sections.mechanism import (
    MechanismView,
    show_each_width,
    show_kinks,
    show_side_by_side,
)

page = open_page(
    "Why is a wide network nearly linear?",
    "Each neuron has a gate, which opens on one side of a line: its **kink**, or crease. The "
    "linearization is the network with every kink left where it started. The more neurons share "
    "the work, the less each kink has to move.",
    MechanismView,
    Kinks,
    Kernel,
    SameGame,
    defaults=WidthComparison.experiment_defaults,
    pinned={"model": "network", "algorithm": "game"},
    sections={"turning": SideBySide},
)
page.controls("section", buttons=True)
section = page.options(MechanismView).section
if section == "turning":
    show_side_by_side(page)
    st.stop()

others = ["constraint", "kappa", "steps", "seed"]
if section != "kinks":
    others.append("seeds")
page.front_controls("data", "widths", "radius")
page.more_controls(*others)

if section == "kinks":
    drawable = (
        {} if page.runner.dataset.axes_2d else {"data": WidthComparison.experiment_defaults["data"]}
    )
    if drawable:
        st.info("Kinks need data with just two inputs, so these pictures use the orchards.")
    found = page.result(Kinks, **drawable)
    st.caption("Click a picture to move the star, and see the network and its twin there.")
    show_kinks(page, found)
    show_chart(found, "gap", height=260)

elif section == "kernel":
    st.markdown(
        "The **tangent kernel** says how far a gradient step on one row moves the output at "
        "another. It counts the gates that are open at both, so with many neurons it settles on a "
        "formula, and barely changes in training."
    )
    found = page.result(Kernel)
    show_each_width(found, "kernel", "limit", height=230)
    show_charts(found, "spectrum", "error", "drift", height=310)

else:
    st.markdown(
        "A fixed kernel is all that training needs, so the game can be played with no neurons at "
        f"all: **m = ∞**. Each step then touches every training row, so the limit is {MAX_ROWS:,} "
        "rows."
    )
    found = page.result(SameGame)
    show_each_width(found, "loss", height=280)
    show_each_width(found, "recall", height=340)
    show_chart(found, "merging", height=280)
