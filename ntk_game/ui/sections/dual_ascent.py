"""The controls of the dual-ascent page."""

from collections.abc import Callable
from typing import Any, Literal

import streamlit as st

from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.problems.levels import chosen_levels
from ntk_game.settings import Settings, as_text, setting
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.layout import dock, folded
from ntk_game.ui.frame.page import Page

_PROBLEM = ("data", "constraint", "flips", "width")
_ROUNDS = ("steps", "inner_steps", "inner_start", "radius", "eta_lambda", "eta_theta")
FOLDED = (*_PROBLEM, *_ROUNDS, "kappa", "seed")
CEILINGS = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1)
LIVE_CHARTS = (
    "rates",
    *(f"rates-{n}" for n in range(2, len(CATALOGUE) + 1)),
    "multipliers",
    "loss",
    "distance",
    "infeasible",
    "residual",
)


class Section(Settings):
    """Which part of the page is open."""

    section: Literal["geometry", "live", "last", "flip", "richness", "game"] = setting(
        "geometry",
        "Section",
        "The part of the page that is open.",
        names={
            "geometry": "The idea",
            "live": "Watch it run",
            "last": "Last, random or best",
            "flip": "Flip one row",
            "richness": "Wider networks",
            "game": "Against the game",
        },
    )


def run_controls(
    page: Page, *front: str, without: str = "", choose: Callable[..., Any] | None = None
) -> None:
    """These controls in front, and the rest of dual ascent's folded away."""
    levels = chosen_levels(page.experiment)
    only_flips = list(levels) == ["counterfactual"]
    in_front = (*front, "slack") if only_flips else front
    shown = [name for name in in_front if page.shows(name)]
    cells = dock().columns(len(shown) or 1, gap="medium")
    for cell, name in zip(cells, shown, strict=False):
        with cell:
            if name == "slack":
                _ceiling_control(page, levels["counterfactual"])
            elif name == "flips":
                _flips_control(page)
            else:
                page.controls(name, choose=choose)
    others = FOLDED if only_flips else (*FOLDED, "slack", "target")
    names = [name for name in others if name not in (*front, without, "flips")]
    if page.shows("more"):
        with folded("More settings"):
            page.controls(*names, columns=4, choose=choose)
            if "flips" not in front and page.shows("flips"):
                _flips_control(page)


def _flips_control(page: Page) -> None:
    dataset = page.runner.dataset
    inputs = [*dataset.encoder.categorical, *dataset.encoder.numeric]
    chosen = [name for name in dataset.flips if name in inputs]
    st.multiselect(
        "Columns to flip",
        inputs,
        help="Categories swap their commonest values. Numbers trade low for high, by rank.",
        **bound("flip_columns", chosen, lambda new: page.choose(flips=tuple(new))),
    )


def _ceiling_control(page: Page, ceiling: float) -> None:
    """The slack's own stops suit gaps between rates, and are far too coarse for a KL."""

    def changed(limit: float) -> None:
        page.choose(constraint="counterfactual", slack=limit, target=None)

    st.select_slider(
        "Limit c",
        sorted({*CEILINGS, ceiling}),
        format_func=as_text,
        help="The most that the mean KL divergence may be, for each flip.",
        **bound("control_kl_limit", ceiling, changed),
    )
