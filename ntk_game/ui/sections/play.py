"""The Play page: its welcome, its controls, and which cards it shows."""

from functools import partial
from typing import Annotated, Any

import streamlit as st
from pydantic import Field

from ntk_game.charts.followed import Followed
from ntk_game.errors import InputError
from ntk_game.resources import script
from ntk_game.settings import Settings, setting
from ntk_game.studies.play.deck import Stage, picture_name
from ntk_game.studies.play.opening import (
    HEADLINE,
    MORE_CHARTS,
    PLAY_EXTRAS,
    TO_THE_STORY,
    what_to_try,
)
from ntk_game.studies.play.pictures import NOBODY
from ntk_game.studies.play.timeline import rate_chart_names
from ntk_game.studies.play.tried_widths import MOST_TRIED, with_width
from ntk_game.training.algorithm import algorithm_class
from ntk_game.training.idle_settings import idle_for_algorithm
from ntk_game.typed_lists import CommaList
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.layout import explained
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.text import plain
from ntk_game.ui.frame.visitor import visitor
from ntk_game.ui.player.player import steer

MORE_SETTINGS = {
    "The problem": ("constraint", "slack", "target", "objective", "loss", "surrogates"),
    "The training": ("algorithm", "steps", "batch_size", "seed", "step_sizes"),
    "The network": ("model", "alpha", "scaling", "optimizer", "schedule", "eta_theta"),
    "The referee": (
        "referee",
        "gain",
        "smoothing",
        "eta_lambda",
        "start_price",
        "eta_xi",
        "eliminate_xi",
    ),
}


class Tried(Settings):
    """The widths that have left a dot."""

    tried: CommaList[Annotated[int, Field(ge=1, le=65_536)]] = setting(
        (), "Widths tried", "Each has a dot on the chart against width.", max_length=MOST_TRIED
    )


class PlayView(Tried):
    """Whom the visitor follows, and the charts that they have asked for."""

    across: float | None = setting(None, "Point: left to right", "On the map.", ge=0, le=1)
    up: float | None = setting(None, "Point: bottom to top", "On the map.", ge=0, le=1)
    person: int | None = setting(None, "Person", "A row of the table.", ge=1, le=10**9)
    show_prices: bool = setting(False, "Chart the prices", "The referee's multipliers λ.")
    show_distance: bool = setting(False, "Chart the distance", "How far the weights have moved.")
    show_people: bool = setting(False, "Chart the people", "Each person's y against their y⁰.")


def leaving_width(page: Page) -> tuple[int, ...]:
    """The widths tried, once the visitor moves on from the one on screen."""
    return with_width(page.value("tried"), page.experiment.width)


def turn(page: Page, /, **values: Any) -> None:
    """Like `steer`. A width leaves a dot behind, and other data starts afresh."""
    if "data" in values:
        values |= NOBODY | {"tried": None}
    elif "width" in values:
        values["tried"] = leaving_width(page)
    steer(page, **values)


def show_welcome(page: Page) -> None:
    """The headline, what to try, and the way into the story."""
    with st.container(horizontal=True, vertical_alignment="center", key="welcome"):
        with st.container(key="headline"):
            st.title(HEADLINE, anchor=False)
            on_screen = page.experiment.replace(kappa=page.value("kappa"))
            explained(what_to_try(on_screen, visitor().view.hide))
        st.page_link(script("story"), label=TO_THE_STORY)


def show_controls(page: Page) -> None:
    """The data with its story, the three sliders, and the way to everything else."""
    choose = partial(turn, page)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="front"):
        with st.container(gap="xsmall", key="data_choice"):
            page.controls("data", buttons=True, choose=choose)
            st.caption(plain(page.runner.dataset.story.text))
        page.front_controls("width", "radius", "kappa", choose=choose)
        _more_settings(page)


def _more_settings(page: Page) -> None:
    idle = idle_for_algorithm(page.experiment)
    listed = {name for names in MORE_SETTINGS.values() for name in names}
    sections = {
        title: [name for name in names if name not in idle]
        for title, names in MORE_SETTINGS.items()
    }
    own_settings = algorithm_class(page.experiment).own_settings
    sections["The training"] += [name for name in own_settings if name not in listed]
    page.offered.update(*sections.values())
    if not page.shows("more"):
        return
    more = st.popover("More settings", type="tertiary", key="more", on_change="rerun")
    if more.open:
        cells = more.container(key="more_settings").columns(len(sections), gap="medium")
        for cell, (title, names) in zip(cells, sections.items(), strict=True):
            with cell:
                st.markdown(f"**{title}**")
                page.controls(*names, columns=1, choose=partial(turn, page))


def more_charts_control(page: Page) -> None:
    """A button for each further chart that this run has."""
    run = page.runner.begin()
    lacking = [] if run.task.rates else ["show_prices", "show_surrogates"]
    if picture_name(run) == "orbit":
        lacking.append("show_orbit")
    names = [name for name in MORE_CHARTS if name not in lacking and page.shows(name)]
    if not (names and page.shows("more")):
        return

    def changed(chosen: list[str]) -> None:
        page.choose(**{name: name in chosen for name in names})

    st.pills(
        "More charts",
        names,
        selection_mode="multi",
        format_func=lambda name: MORE_CHARTS[name][0],
        help="The referee puts a price on a broken constraint. Surrogates are smooth stand-ins for "
        "rates such as recall, which give the network a gradient to follow.",
        **bound("more_charts", [name for name in names if page.value(name)], changed),
    )


def _followed(page: Page) -> Followed | None:
    view = page.options(PlayView)
    dataset = page.runner.dataset
    if view.person:
        try:
            return Followed.person(dataset, view.person)
        except InputError as error:
            st.info(plain(error))
    elif dataset.axes_2d and view.across is not None and view.up is not None:
        return Followed.point(dataset, view.across, view.up)
    return None


def stage_of(page: Page, is_beside_panel: bool) -> Stage:
    """The picture and the three questions; then whatever the visitor has asked for."""
    run = page.runner.begin()
    rates, *more_rates = rate_chart_names(run)
    first = [picture_name(run), "loss", rates, "error"]
    if is_beside_panel:
        first = [rates, picture_name(run), "loss", "error"]
    cards = [*first, "followed"]
    has_width_control = page.shows("width")
    if has_width_control or page.value("tried"):
        cards.append("widths")
    cards += more_rates
    for name, (_, added) in MORE_CHARTS.items():
        cards += added if page.value(name) else ()
    return Stage(
        cards,
        layout="beside" if is_beside_panel else "questions",
        extras=PLAY_EXTRAS,
        tried=page.value("tried"),
        followed=_followed(page),
        picks=True,
        suggests_widths=has_width_control,
    )
