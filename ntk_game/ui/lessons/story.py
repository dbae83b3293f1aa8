"""The story's page: where the reader is, their one slider, and the way on."""

from functools import partial
from typing import Self

import streamlit as st
from pydantic import model_validator

from ntk_game.lessons.story import Step, story
from ntk_game.resources import script
from ntk_game.settings import setting
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.visitor import visitor
from ntk_game.ui.lessons.pinned_page import OwnSeed
from ntk_game.ui.player.to_lab import lab_link
from ntk_game.ui.sections.play import Tried, leaving_width

STEP_COUNT = len(story().steps)


class Bookmark(OwnSeed, Tried):
    """The open step, and where its slider stands."""

    step: int = setting(1, "Step", "Of the story.", ge=1, le=STEP_COUNT)
    value: float | None = setting(None, "The step's slider", "One of its stops.")

    @property
    def open_step(self) -> Step:
        """As the file has it."""
        return story().steps[self.step - 1]

    @model_validator(mode="after")
    def _is_a_stop(self) -> Self:
        slider = self.open_step.slider
        if self.value is not None and not (slider and self.value in slider.stops):
            raise ValueError(f"value cannot be {self.value:g} in step {self.step} of the story.")
        return self


def _move(page: Page, **values: object) -> None:
    if page.options(Bookmark).open_step.turns_width:
        values["tried"] = leaving_width(page)
    page.choose(**values)


def _slide(page: Page, step: Step, value: float) -> None:
    """A request for frames may still carry the slider of the step that the reader has left."""
    if page.options(Bookmark).open_step.title == step.title:
        _move(page, value=value)


def _go_to(page: Page, step: int) -> None:
    _move(page, step=step, value=None)
    visitor().playback = None  # so that a step that plays does so from its start


def show_slider(page: Page, step: Step) -> None:
    """The step's one control, if it has one."""
    if not (step.slider and page.shows("value")):
        return
    position = float(getattr(page.experiment, step.slider.setting))
    st.select_slider(
        step.slider.label,
        step.slider.stops,
        format_func="{:,g}".format,
        **bound(
            f"control_{step.slider.setting}",
            position,
            partial(_slide, page, step),
            step.slider.stops,
        ),
    )


def show_ways_on(page: Page) -> None:
    """Where to go after the last step."""
    st.page_link(script("play"), label="Play with all three →")
    st.page_link(script("lessons"), label="Take the lessons →")
    link = lab_link(page, page.value("tried"))
    st.page_link(script("lab"), label="Make your figure in the lab →", query_params=link)


def show_navigation(page: Page) -> None:
    """Back, how far the reader has come, and Next."""
    step = page.options(Bookmark).step
    go_to = partial(_go_to, page)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="navigation"):
        st.button("Back", "back", disabled=step == 1, on_click=go_to, args=[step - 1])
        st.caption(f"{step} of {STEP_COUNT}", width="stretch", text_alignment="center")
        if step < STEP_COUNT:
            st.button("Next", "next", type="primary", on_click=go_to, args=[step + 1])
        else:
            st.button("Start again", "next", on_click=go_to, args=[1])
