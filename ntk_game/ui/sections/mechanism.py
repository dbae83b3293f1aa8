"""The sections of the page that shows why a wide network is nearly linear."""

from typing import Literal

import streamlit as st

from ntk_game.export.study_result import StudyResult
from ntk_game.settings import Settings, setting
from ntk_game.studies.play.deck import Stage
from ntk_game.studies.play.side_by_side import CARDS, SideBySide
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import downloads, show_chart, show_charts, show_notes
from ntk_game.ui.player.pickable import show_pickable
from ntk_game.ui.player.player import show_player


class MechanismView(Settings):
    """Which part of the page is open."""

    section: Literal["kinks", "kernel", "game", "turning"] = setting(
        "kinks",
        "Section",
        "The part of the page that is open.",
        names={
            "kinks": "Kinks that move",
            "kernel": "Tangent kernel",
            "game": "Infinite width",
            "turning": "Where it ends",
        },
    )


def _of_each_width(result: StudyResult, prefix: str) -> list[str]:
    return [name for name in result.report.charts if name.startswith(f"{prefix}-")]


def show_each_width(result: StudyResult, prefix: str, *last: str, height: int) -> None:
    """The charts ``prefix-1``, ``prefix-2`` and so on, side by side."""
    show_charts(result, *_of_each_width(result, prefix), *last, height=height)


def show_kinks(page: Page, result: StudyResult) -> None:
    """For each width: its map, and under it what happens at the star and along the slice."""
    maps = _of_each_width(result, "kinks")
    for number, column in enumerate(st.columns(len(maps)), 1):
        with column:
            show_pickable(page, result, f"kinks-{number}", height=320)
            show_chart(result, f"star-{number}", height=230)
            show_chart(result, f"slice-{number}", height=230)


def show_side_by_side(page: Page) -> None:
    """One game at two scales α in the player, and its charts to export."""
    st.markdown(
        "Short first weights (a small α) turn towards the data: the network **learns features**. "
        "Long ones hardly turn, so their creases stay where chance put them. Both networks here "
        "start from the same function and see the same rows."
    )
    page.front_controls("data", "width", "alpha", "other_alpha")
    page.more_controls("radius", "constraint", "kappa", "steps", "seed", "scaling")
    found = page.result(SideBySide)
    stage = Stage(CARDS, "pair", extras=(), other_alpha=page.value("other_alpha"), seconds=15)
    show_player(page, stage)
    show_notes(found)
    if page.experiment.data != (suited := SideBySide.experiment_defaults["data"]):
        page.offer("Try the bread, which needs neurons that turn", data=suited)
    with st.expander("Export"):
        titles = {name: chart.title for name, chart in found.report.charts.items()}
        name = st.selectbox("What to export", list(titles), format_func=titles.__getitem__)
        downloads(found, name, "side_by_side")
