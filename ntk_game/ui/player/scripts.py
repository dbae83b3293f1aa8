"""The browser's side of a component that draws cards."""

from typing import Any

import streamlit as st

from ntk_game.resources import web_file
from ntk_game.ui.frame.layout import run_script
from ntk_game.web.card_json import CARD_SCRIPTS


def card_component(name: str, html: str, *scripts: str) -> Any:
    """A component whose ``scripts`` may use `Card`."""
    return st.components.v2.component(
        name,
        html=html,
        css=web_file("cards.css") + web_file("player.css"),
        js="\n".join(map(web_file, ("load-plotly.js", *CARD_SCRIPTS, *scripts))),
        isolate_styles=False,
    )


def start_loading_plotly() -> None:
    """Call this before long work, so that the download overlaps with it."""
    run_script("plotly", web_file("load-plotly.js"))
