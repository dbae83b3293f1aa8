"""A verdict's causes, each with the way to act on it."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from ntk_game.evaluation.verdict.causes import Cause
from ntk_game.evaluation.verdict.trials import in_words
from ntk_game.resources import script
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.text import plain


def show_causes(page: Page, causes: Iterable[Cause]) -> None:
    """A cause whose remedy was tried gets a button that applies it."""
    for cause in causes:
        st.markdown(f"- {plain(cause.text)}")
        if cause.remedy:
            label = plain(f"Use {in_words(cause.remedy)}")
            st.button(
                label, key=f"remedy_{cause.name}", on_click=partial(page.choose, **cause.remedy)
            )
        elif cause.control == "groups":
            st.page_link(script("data"), label="Choose the groups")
