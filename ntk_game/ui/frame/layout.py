"""Where things stand on the screen. assets/web/app.css does the rest."""

import json

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ntk_game.lessons.terms import with_terms


def run_script(name: str, script: str) -> None:
    """The browser runs it when it first appears, and again whenever its text changes."""
    with st.container(key=f"unseen_{name}"):
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def dock(name: str = "controls") -> DeltaGenerator:
    """For a page's controls. On a phone they stay at the foot of the screen, under the charts."""
    return st.container(key=f"dock_{name}")


def folded(label: str) -> DeltaGenerator:
    """For further controls. On a phone, they open over the `dock`, and leave the charts in view."""
    return st.container(key="folded").expander(label)


def open_at_top(subject: object) -> None:
    """Scroll to the top when the page turns to another subject."""
    name = json.dumps(str(subject)).replace("<", "")
    run_script("subject", f"window.ntkOpenAtTop?.({name})")


def explained(markdown: str) -> None:
    """Our own text, in which the glossary's terms explain themselves. It may hold no formula."""
    st.markdown(with_terms(markdown), unsafe_allow_html=True)
