"""The studies that help to choose a classifier, each laid out as a section."""

import streamlit as st

from ntk_game.studies.play.referees import Referees
from ntk_game.studies.selection.figure_two import FigureTwo
from ntk_game.studies.selection.methods.study import Methods
from ntk_game.studies.selection.randomness import Randomness
from ntk_game.studies.selection.table_one import TableOne
from ntk_game.studies.selection.table_one_measures import papers_problem
from ntk_game.studies.selection.trade_off import TradeOff
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import show_chart, show_charts, show_notes, show_table
from ntk_game.ui.frame.text import plain
from ntk_game.ui.sections.selection import FOLDED, run_controls


def show_methods(page: Page) -> None:
    """The game beside its rivals."""
    run_controls(page, "data", "constraint", "splits", "gap_on")
    with st.expander("Choose the methods"):
        page.controls("methods")
    found = page.result(Methods)
    show_notes(found, "winner")
    show_chart(found, "methods", height=460)
    show_table(found, "standings", "What each method costs", height="content")
    show_notes(found, *(name for name in found.report.notes if name.startswith(("reading", "no-"))))


def show_referees(page: Page) -> None:
    """The orbit under each referee."""
    st.markdown(
        "The paper's referee only adds up past violations, so its price overshoots and the recalls "
        "circle their goal. νPI and the augmented Lagrangian also answer the *present* violation, "
        "as a shock absorber does. A fixed price is either off or at κ. To show this, the "
        "referee's step is large here, and so are the batches."
    )
    run_controls(
        page,
        "data",
        "gain",
        "batch_size",
        folded=("constraint", "eta_lambda", "smoothing", *FOLDED),
    )
    found = page.result(Referees)
    show_charts(found, *(name for name in found.report.charts if name != "gaps"), height=280)
    show_notes(found)
    show_chart(found, "gaps", height=300)


def show_table_one(page: Page) -> None:
    """The paper's Table 1 and Figure 2."""
    run_controls(page, "step_sizes", "seeds", folded=("data", "constraint", *FOLDED))
    found = page.result(TableOne)
    notes = dict(found.report.notes)
    show_charts(found, "gap", "accuracy", height=300)
    st.markdown(plain(notes.pop("reading")))
    if not found.report.numbers["comparable"]:
        page.offer("Use the paper's problem", **papers_problem())
    show_table(found, "train", "Table 1: training rows")
    show_table(found, "test", "Table 1: test rows")
    if notes:
        st.subheader("What agrees with the paper, and what does not", anchor=False)
    for note in notes.values():
        verdict, _, reason = note.partition(": ")
        st.markdown(f"**{plain(verdict)}:** {plain(reason)}")
    with st.expander("Group sizes, and every number"):
        show_table(found, "sizes", "Group sizes, the same for every seed")
        show_table(found, "seeds", "Each seed")

    st.subheader("Figure 2, with the oscillating step sizes", anchor=False)
    swings = page.result(
        FigureTwo,
        algorithm="game",
        step_sizes="oscillating",
        eliminate_xi=False,
        changes=(),
        eta_theta=None,
        eta_xi=None,
        eta_lambda=None,
    )
    show_notes(swings)
    show_charts(swings, *(name for name in swings.report.charts if name != "loss"), height=280)
    show_chart(swings, "loss", height=220)


def show_randomness(page: Page) -> None:
    """Whose decision is left to a mixture's coin."""
    run_controls(page, "data", "constraint", "step_sizes", "mixture")
    found = page.result(Randomness)
    show_notes(found)
    show_charts(found, *found.report.charts)
    st.markdown(
        "A mixture can be fair to groups on average, yet give two identical people different "
        "answers. How often it says yes to someone is a fact about the coin, not a score of that "
        "person. Decisions are seeded: the same seed always gives the same answers."
    )
    show_table(found, "draws", "The people most exposed to the coin, under five seeds")


def show_trade_off(page: Page) -> None:
    """What the constraint costs."""
    run_controls(page, "data", "constraint", "vary", "repeats", folded=("step_sizes", *FOLDED))
    found = page.result(TradeOff)
    show_notes(found)
    show_charts(found, "curve", "effect")
    with st.expander("Every run"):
        show_table(found, "runs", "One row for each run")
