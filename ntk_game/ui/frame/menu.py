"""The menu, and the frame around whichever page is open."""

import streamlit as st

from ntk_game.errors import InputError
from ntk_game.resources import ASSETS, script
from ntk_game.ui.frame.visitor import visitor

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

_HISTORY = (ASSETS / "web" / "history.js").read_text("utf-8")


def show_app() -> None:
    """Run the open page, and turn an `InputError` into a message on it."""
    st.set_page_config(page_icon=ASSETS / "web" / "icon.svg", layout="wide")
    st.html(ASSETS / "web" / "app.css")
    with st.container(key="unseen_history"):
        st.html(f"<script>{_HISTORY}</script>", unsafe_allow_javascript=True)
    st.logo(ASSETS / "web" / "logo.svg")
    sections = {
        section: [st.Page(script(name), title=title) for name, title in pages.items()]
        for section, pages in MENU.items()
    }
    page = st.navigation(sections, position="top")
    me = visitor()
    me.path = page.url_path
    try:
        page.run()
    except InputError as error:
        assert me.page, "every page starts with open_page"
        me.page.show_refusal(error)
