"""The app's entry point: ``streamlit run app.py``."""

import streamlit as st

from ntk_game.ui.frame.menu import show_app
from ntk_game.ui.frame.server import MIDDLEWARE, ROUTES, lifespan


def main() -> None:
    """Streamlit runs this for every page."""
    show_app()


# With a callable, Streamlit leaves pages/ to the menu, even when the first visit is a deep link.
app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
