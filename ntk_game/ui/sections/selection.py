"""The sections of the page on which a classifier is chosen, and the controls that they share."""

from typing import Literal

from ntk_game.settings import Settings, setting
from ntk_game.ui.frame.page import Page

FOLDED = ("slack", "target", "width", "radius", "kappa", "steps", "batch_size", "seed")


class Section(Settings):
    """Which part of the page is open."""

    section: Literal["choose", "methods", "referees", "table", "randomness", "trade-off"] = setting(
        "choose",
        "Section",
        "The part of the page that is open.",
        names={
            "choose": "Pick a model",
            "methods": "Against the rivals",
            "referees": "Other referees",
            "table": "The paper's Table 1 and Figure 2",
            "randomness": "The price of randomness",
            "trade-off": "The price of the constraint",
        },
    )


def run_controls(page: Page, *front: str, folded: tuple[str, ...] = FOLDED) -> None:
    """These controls in front, and the rest of ``folded`` under More settings."""
    page.front_controls(*front)
    page.more_controls(*(name for name in folded if name not in front))
