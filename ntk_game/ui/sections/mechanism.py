"""The sections of the page that shows why a wide network is nearly linear."""

from typing import Literal

import streamlit as st

from ntk_game.export.study_result import StudyResult
from ntk_game.settings import Settings, setting
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import show_chart, show_charts
from ntk_game.ui.player.pickable import show_pickable


class MechanismView(Settings):
    """Which part of the page is open."""

    section: Literal["kinks", "kernel", "game"] = setting(
        "kinks",
        "Section",
        "The part of the page that is open.",
        names={"kinks": "Kinks that move", "kernel": "Tangent kernel", "game": "Infinite width"},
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
