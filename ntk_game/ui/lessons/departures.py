"""The parts of the page "Where we depart from the paper"."""

from typing import Literal

import streamlit as st
from pydantic import field_validator

from ntk_game.lessons.departures import Departure, mathematics
from ntk_game.settings import setting
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import show_charts
from ntk_game.ui.frame.text import plain
from ntk_game.ui.lessons.pinned_page import OwnSeed

DEMONSTRATED = {
    name: departure.title
    for name, departure in mathematics().departures.items()
    if departure.demonstration
}


class Reading(OwnSeed):
    """Which section and departure are open."""

    section: Literal["main", "other", "game", "glossary"] = setting(
        "main",
        "Section",
        "Which part of the page is open.",
        names={
            "main": "The main departures, live",
            "other": "The smaller ones",
            "game": "The model and the game",
            "glossary": "Glossary",
        },
    )
    topic: str = setting(
        next(iter(DEMONSTRATED)),
        "Departure",
        "Each is computed as you open it.",
        names=DEMONSTRATED,
    )

    @field_validator("topic")
    @classmethod
    def _is_demonstrated(cls, topic: str) -> str:
        if topic not in DEMONSTRATED:
            raise ValueError(f"Choose from {', '.join(DEMONSTRATED)}")
        return topic


def show_departure(name: str, departure: Departure) -> None:
    """A card with what is printed, what we do, and why."""
    with st.container(border=True, key=f"card_departure_{name}"):
        st.markdown(f"**{departure.title}** · {departure.where}")
        columns = st.columns(3, gap="medium")
        for column, (heading, text) in zip(columns, departure.parts.items(), strict=True):
            column.markdown(f":violet[**{heading}.**] {text}")


def demonstrate(page: Page, departure: Departure) -> None:
    """Run the departure's study, if it has one, and show its charts."""
    if scene := departure.demonstration:
        study, experiment = scene.set_up(seed=page.value("seed"))
        result = page.result(study, **dict(experiment))
        show_charts(result, *scene.charts, height=230)
        if "data" in scene.settings:
            st.caption(plain(result.source.story.text))
