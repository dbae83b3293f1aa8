"""Where a student is in the course. All of it is in the link."""

from functools import partial
from typing import Self

import streamlit as st
from pydantic import model_validator

from ntk_game.errors import InputError
from ntk_game.lessons.attempt import AT_THE_START, Attempt
from ntk_game.lessons.course import find_file, lesson_files, read_lesson
from ntk_game.lessons.lesson import Lesson
from ntk_game.settings import setting
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.text import plain
from ntk_game.ui.frame.visitor import visitor
from ntk_game.ui.lessons.pinned_page import OwnSeed
from ntk_game.wording import typed


class Place(OwnSeed):
    """The lesson, the student's prediction, and where its control stands."""

    lesson: str | None = setting(None, "Lesson", "By default, the first.")
    guess: int | None = setting(None, "Prediction", "The number of the choice.", ge=1)
    value: str | None = setting(None, "The lesson's control", "One of its stops.")
    explained: bool = setting(False, "Explanation", "Keeps it open once it has been reached.")

    @property
    def name(self) -> str:
        """Of the open lesson."""
        return self.lesson or next(iter(lesson_files()))

    @model_validator(mode="after")
    def _fits_the_lesson(self) -> Self:
        if self.lesson is not None:
            find_file(self.lesson)
        if self.guess is None and self.value is None:
            return self
        lesson = read_lesson(self.name)
        count = len(lesson.prediction.choices)
        stops = lesson.control.positions
        if (self.guess or 1) > count:
            raise ValueError(f"guess cannot be {self.guess}. This lesson has {count} choices.")
        if self.value not in (None, *stops):
            raise ValueError(
                f"value cannot be {typed(self.value)}. Choose from {', '.join(stops)}."
            )
        return self

    def attempt(self, lesson: Lesson) -> Attempt:
        """A link that hides the prediction opens the control at once."""
        must_predict = "guess" not in visitor().view.hide
        return Attempt(lesson, self.guess, self.value, self.explained, must_predict)


def go_to(page: Page, name: str) -> None:
    """Open a lesson at its start."""
    page.choose(lesson=name, **AT_THE_START)
    # Otherwise the last lesson's run would linger in the player as a faint trace.
    visitor().playback = None


def _title(name: str) -> str:
    try:
        return read_lesson(name).title
    except InputError:
        return f"{name} (has a fault)"


def lesson_titles() -> dict[str, str]:
    """Name → numbered title, for a list to choose from."""
    return {name: f"{n}. {_title(name)}" for n, name in enumerate(lesson_files(), 1)}


def show_heading(page: Page) -> None:
    """The lesson's title, the list of lessons and the seed."""
    name = page.options(Place).name
    titles = lesson_titles()
    row = st.container(key="lesson_heading")
    heading, menu, seed = row.columns([8, 5, 3], vertical_alignment="center")
    heading.title(plain(titles[name]), anchor=False)
    if page.shows("lesson"):
        menu.selectbox(
            "Lesson",
            list(titles),
            label_visibility="collapsed",
            format_func=titles.__getitem__,
            **bound("control_lesson", name, partial(go_to, page)),
        )
    with seed:
        page.controls("seed")
