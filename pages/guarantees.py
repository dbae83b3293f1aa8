"""What the paper proves, beside what a run measures."""

import streamlit as st

from ntk_game.problems.levels import chosen_levels
from ntk_game.studies.guarantees.certificate import Certificate
from ntk_game.studies.guarantees.online import MirrorDescent
from ntk_game.studies.guarantees.regrets import ASSUMED
from ntk_game.studies.guarantees.studies import Guarantees, Regrets, RegretTerms
from ntk_game.ui.frame.page import open_page
from ntk_game.ui.frame.show import show_chart, show_charts, show_notes, show_table
from ntk_game.ui.sections.guarantees import Topic, formulas
from ntk_game.ui.sections.selection import FOLDED, run_controls

page = open_page(
    "What is guaranteed?",
    "A player has low **regret** if it does nearly as well as its best fixed move in hindsight. If "
    "all three players do, the mixture is nearly optimal and nearly meets the constraint.",
    Topic,
    Guarantees,
    Regrets,
    RegretTerms,
    MirrorDescent,
    defaults=Regrets.experiment_defaults,
    pinned=ASSUMED,
)
page.controls("section", buttons=True)
section = page.value("section")


def swept_controls(varied: str, *front: str) -> None:
    """The run's controls, without that of the setting that is ``varied``."""
    folded = tuple(name for name in ("step_sizes", *FOLDED, "seeds") if name != varied)
    run_controls(page, "data", "constraint", *front, folded=folded)


if section == "regrets":
    swept_controls("steps", "step_sizes")
    found = page.result(Regrets)
    show_charts(found, "theta", "xi", "lam", height=270)
    show_notes(found)
    st.markdown(
        "The bookkeeper's and the referee's best fixed moves can be solved for. The network's "
        "cannot, as its problem is not convex: it is compared with the best network that a search "
        "found, so its true regret may be higher. Each point is its own run, measured on all "
        "training rows at up to 200 checkpoints. The bounds are for the mean over every step."
    )
    formulas("regrets")

elif section == "bounds":
    swept_controls(page.value("vary"), "vary")
    found = page.result(Guarantees)
    show_notes(found)
    if found.report.numbers["applies"]:
        show_charts(found, "optimality", "feasibility", height=270)
        show_charts(found, "optimality-bounds", "feasibility-bounds", height=340)
    else:
        page.offer("Use a recall floor", constraint="recall", target=None, radius=10)
        show_chart(found, "feasibility", height=270)
    formulas("bounds")

elif section == "certificate":
    folded = tuple(name for name in FOLDED if name != "target")
    run_controls(page, "data", "step_sizes", "kappa", folded=folded)
    slack = chosen_levels(page.experiment).get("equal-opportunity", 0)
    st.caption(f"This section is always about equal opportunity, here with a slack of {slack:g}.")
    found = page.result(Certificate, constraint="equal-opportunity", slack=slack, target=None)
    show_notes(found, "empty-set")
    show_charts(found, "empty-set", "certificate", height=320)
    show_notes(found, "certificate")
    formulas("certificate")

elif section == "online":
    st.markdown(
        "A learner picks a point, then pays its squared distance from a target that keeps moving. "
        "It follows the gradient, but the gradients that it is shown are wrong."
    )
    page.front_controls("bias", "noise", "geometry")
    found = page.result(MirrorDescent)
    show_charts(found, "regret", "path", height=320)
    show_chart(found, "misprint", height=300)
    formulas("online")

else:
    st.markdown(
        "A network is its linearization with biased gradients. So Theorem 9 splits its regret into "
        "a convex learner's (II) and two errors of bending (I and III), which shrink with width."
    )
    swept_controls("width", "radius")
    found = page.result(RegretTerms, model="network")
    show_chart(found, "terms", height=340)
    formulas("terms")

if "runs" in found.tables:
    with st.expander("Every run"):
        show_table(found, "runs", "One row for each run")
