"""The poster: dual ascent, counterfactual fairness, and when the last iterate is enough."""

from functools import partial

import streamlit as st

from ntk_game.studies.dual_ascent.duality import Duality
from ntk_game.studies.dual_ascent.effort import GameOrDual
from ntk_game.studies.dual_ascent.flipped_row import FlipOneRow
from ntk_game.studies.dual_ascent.last_iterate import LastIterate
from ntk_game.studies.dual_ascent.richness import Richness
from ntk_game.studies.dual_ascent.rounds import DualAscentStudy
from ntk_game.studies.play.deck import Stage
from ntk_game.studies.play.one_run import OneRun
from ntk_game.ui.frame.page import open_page
from ntk_game.ui.frame.show import show_chart, show_charts, show_notes, show_table
from ntk_game.ui.frame.text import plain
from ntk_game.ui.player.panels import export
from ntk_game.ui.player.player import show_player, steer
from ntk_game.ui.sections.dual_ascent import LIVE_CHARTS, Section, run_controls

page = open_page(
    "Is the last model good enough?",
    "The paper says that you must draw a model at random. A poster by Elenter, Chamon and Ribeiro "
    "says that the last will do, if the model is rich enough. Its method is **dual ascent**: put "
    "a price on each constraint, train to the end, raise the price of what is broken, and repeat.",
    Section,
    Duality,
    FlipOneRow,
    Richness,
    GameOrDual,
    OneRun,
    defaults=DualAscentStudy.experiment_defaults,
    pinned={"algorithm": "dual-ascent"},
)
page.controls("section", buttons=True)
section = page.options(Section).section

if section == "geometry":
    st.markdown(
        "A toy: bring a number φ close to 1, but keep it under c. Only a few values are models. "
        "Move the price λ."
    )
    page.front_controls("price", "grid", "ceiling", "price_step")
    toy = page.result(Duality)
    show_charts(toy, "sets", "dual", height=330)
    show_charts(toy, "ascent", "gap", "deviation", height=300)
    with st.expander("The bounds, and why a real network gets none"):
        st.markdown(
            "Γ₁ bounds the duality gap. Γ₂ bounds how far a model chosen at the *best* price is "
            "from the ideal constraint value; it says nothing of the last round. Both need ν, the "
            "best price and the curvature of the problem. For a network none of those is known, "
            "so the other sections measure and print no Γ. The poster prints the first bound as "
            "D* − P* ≤ Γ₁, which always holds; the useful order is this one."
        )
        st.latex(r"0\le P^*-D^*\le\Gamma_1=\nu\,(2-c+\nu)")
        st.latex(r"\Gamma_2=(2+\lambda^*)\sqrt{2\nu(1+\lambda^*)}")
        st.markdown("The sharper bound has 2 in place of 2 + λ*.")
        show_table(toy, "bounds", "Every constant, for each richness")

elif section == "live":
    run_controls(page, "data", "constraint", "width", choose=partial(steer, page))
    playback = show_player(page, Stage(LIVE_CHARTS))
    with st.expander("Export"):
        export(page, playback)

elif section == "last":
    run_controls(page, "data", "constraint", "width")
    found = page.result(LastIterate)
    show_notes(found)
    show_charts(found, "violation", "accuracy", height=300)
    show_charts(found, "dual-value", "residual", height=300)
    show_table(found, "classifiers", "The classifiers")

elif section == "flip":
    st.markdown(
        "**Counterfactual fairness** asks that the prediction barely move when a protected column, "
        "and nothing else, is changed. It is measured by the KL divergence from before to after."
    )
    run_controls(page, "data", "flips", "row")
    if not set(page.runner.dataset.flips) & set(page.runner.dataset.encoder.inputs):
        st.info("The network sees no protected column of this table. Choose a column to flip.")
        st.stop()
    found = page.result(FlipOneRow)
    show_chart(found, "flip", height=300)
    show_notes(found)
    show_table(found, "row", "The row as recorded")

elif section == "richness":
    run_controls(page, "widths", "seeds", "both_starts", without="width")
    found = page.result(Richness)
    show_charts(found, "violation", "accuracy", height=330)
    show_notes(found)
    st.markdown(
        "Width does two things. It makes the model richer, and it makes the inner solve easier: "
        "from a fresh start, a narrow network can land in a different local minimum each round. "
        "Warm starts go on from the last solution, so comparing the two helps to tell these apart."
    )
    with st.expander("Every run"):
        show_table(found, "runs", "One row for each run")

else:
    run_controls(page, "data", "constraint", "game_steps")
    found = page.result(GameOrDual)
    show_notes(found)
    show_charts(found, "violation", "accuracy", height=330)

if section != "geometry":
    st.caption(plain(page.runner.dataset.story.text))
