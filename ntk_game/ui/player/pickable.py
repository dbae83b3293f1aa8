"""A study's map, on which a click places the star."""

import streamlit as st

from ntk_game.export.study_result import StudyResult
from ntk_game.studies.play.card import Card, Moment
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import chart_card, chart_scale
from ntk_game.ui.player.scripts import card_component
from ntk_game.web.card_json import DRAWING, card_json, moment_json, packed

PLACE = ("across", "up")

_component = card_component("pickable", '<div class="pickable drawn"></div>', "pickable.js")


def show_pickable(page: Page, result: StudyResult, name: str, height: int) -> None:
    """A click, or an arrow key, chooses the settings ``across`` and ``up``."""
    key = f"pick_{name}"
    scale = chart_scale()
    hidden = [setting for setting in PLACE if not page.shows(setting)]

    def picked() -> None:
        place = st.session_state[key].get("pick") or {}
        page.choose(**{setting: place[setting] for setting in PLACE if setting in place})

    with chart_card(result, name, f"{result.study.name}_{name}") as chart:
        card = Card(chart.title, chart, picks=None if hidden else "places", is_map=True)
        content = {
            "card": card_json(name, card, scale),
            "moment": moment_json(Moment(), scale),
            "summary": chart.summary,
            "scale": scale,
            "height": height,
        }
        _component(key=key, data=packed(content | DRAWING), on_pick_change=picked)
