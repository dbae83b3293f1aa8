"""The sections of the guarantees page, and the formulas behind each."""

from typing import Literal

import streamlit as st

from ntk_game.settings import Settings, setting
from ntk_game.studies.guarantees.formulas import FORMULAS


class Topic(Settings):
    """Which part of the page is open."""

    section: Literal["regrets", "bounds", "certificate", "online", "terms"] = setting(
        "regrets",
        "Section",
        "The part of the page that is open.",
        names={
            "regrets": "Three regrets",
            "bounds": "Promised and measured",
            "certificate": "Equal opportunity is not covered",
            "online": "Biased gradients",
            "terms": "A network's regret",
        },
    )


def formulas(section: str) -> None:
    """Folded away under the section's charts."""
    with st.expander("The formulas"):
        st.markdown(FORMULAS[section])
