"""The menu, and the frame around whichever page is open."""

import streamlit as st

from ntk_game.errors import InputError
from ntk_game.resources import ASSETS, ROOT
from ntk_game.ui.text import plain
from ntk_game.ui.visitor import visitor

MENU = {
    "": {"play": "Play", "lessons": "Lessons", "ship": "Which model ships?"},
    "Linearization": {"lab": "Bound against width", "mechanism": "Why it happens"},
    "Theory": {
        "guarantees": "Guarantees",
        "poster": "Dual ascent",
        "departures": "Where we depart from the paper",
    },
    "Your data": {"data": "Upload or draw data", "saved": "Open a saved run"},
}
"""Section → script in pages/ → title. The first is the landing page."""


def show_app() -> None:
    st.set_page_config(page_icon=ASSETS / "web" / "icon.svg", layout="wide")
    st.html(ASSETS / "web" / "app.css")
    st.logo(ASSETS / "web" / "logo.svg")
    sections = {
        section: [
            st.Page(script, title=title)
            for name, title in pages.items()
            if (script := ROOT / "pages" / f"{name}.py").exists()
        ]
        for section, pages in MENU.items()
    }
    page = st.navigation(sections, position="top")
    visitor().arrive(page.url_path)
    try:
        page.run()
    except InputError as error:
        st.error(plain(str(error)))
        st.button("Go back to this page's own settings", on_click=visitor().forget_settings)
