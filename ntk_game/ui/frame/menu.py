"""The menu, and the frame around whichever page is open."""

import streamlit as st

from ntk_game.errors import InputError
from ntk_game.resources import ASSETS, script, web_file
from ntk_game.ui.frame.layout import run_script
from ntk_game.ui.frame.preparing import preparer
from ntk_game.ui.frame.visitor import visitor
from ntk_game.web.titles import PAGE_TITLES

MENU = {
    "": {
        "play": PAGE_TITLES["play"],
        "lessons": PAGE_TITLES["lessons"],
        "ship": "Which model ships?",
    },
    "Linearization": {"lab": PAGE_TITLES["lab"], "mechanism": "Why it happens"},
    "Theory": {
        "guarantees": "Guarantees",
        "poster": "Dual ascent",
        "departures": "Where we depart from the paper",
    },
    "Your data": {"data": "Upload or draw data", "saved": "Open a saved run"},
}
"""Section → script in pages/ → title. The first is the landing page."""

UNLISTED = {"story": PAGE_TITLES["story"], "room": "The room"}
"""Pages that other pages lead to."""

_STYLE = "".join(map(web_file, ("app.css", "terms.css", "phone.css")))
_SCRIPTS = "\n".join(map(web_file, ("history.js", "scrolling.js", "touch.js", "terms.js")))


def show_app() -> None:
    """Run the open page, and turn an `InputError` into a message on it."""
    st.set_page_config(page_icon=ASSETS / "web" / "icon.svg", layout="wide")
    st.html(f"<style>{_STYLE}</style>")
    run_script("frame", _SCRIPTS)
    st.logo(ASSETS / "web" / "logo.svg")
    sections = {
        section: [st.Page(script(name), title=title) for name, title in pages.items()]
        for section, pages in MENU.items()
    }
    for name, title in UNLISTED.items():
        sections[""].append(st.Page(script(name), title=title, visibility="hidden"))
    page = st.navigation(sections, position="top")
    preparer.note_visitor()
    me = visitor()
    me.path = page.url_path
    try:
        page.run()
    except InputError as error:
        assert me.page, "every page starts with open_page"
        me.page.show_refusal(error)
