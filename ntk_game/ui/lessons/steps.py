"""A lesson's three steps: predict, turn one control, and read what happened."""

import streamlit as st
from pydantic.fields import FieldInfo

from ntk_game.experiment import Experiment
from ntk_game.lessons.course import lesson_files
from ntk_game.lessons.lesson import Lesson
from ntk_game.lessons.seeded_lesson import Conclusion, SeededLesson
from ntk_game.settings import as_text
from ntk_game.studies.play.deck import USUAL_EXTRAS, Stage
from ntk_game.studies.play.one_run import OneRun
from ntk_game.studies.registry import find_study
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import downloads
from ntk_game.ui.frame.text import plain
from ntk_game.ui.lessons.place import Place, go_to


def _field(lesson: Lesson) -> FieldInfo:
    """The declaration of the setting that the lesson turns."""
    declared = find_study(lesson.study).model_fields | Experiment.model_fields
    return declared[lesson.control.setting]


def show_settings(page: Page, lesson: Lesson) -> None:
    """The data, and each setting in which the lesson departs from the defaults."""
    story = page.runner.dataset.story
    parts = [f"Data: {story.title}"]
    for name, value in lesson.differences.items():
        if name != "data":
            shown = Experiment.choices(name).get(value, as_text(value))
            parts.append(f"{Experiment.title_of(name)}: {shown}")
    st.caption(plain(story.text))
    st.caption(plain(f"This lesson sets its own run. {'. '.join(parts)}."))


def lesson_stage(lesson: Lesson) -> Stage:
    """The map has the twin's boundary only in a lesson that is about the twin."""
    if {"error", "distance"}.isdisjoint(lesson.live):
        return Stage(lesson.live)
    return Stage(lesson.live, extras=(*USUAL_EXTRAS, "twin"))


def show_export(page: Page, lesson: Lesson) -> None:
    """For the charts in the player. A study's own charts each have a menu."""
    expander = st.expander("Export these charts", key="lesson_export", on_change="rerun")
    if expander.open:
        with expander:
            result = page.result(OneRun())
            titles = {name: result.chart(name).title for name in lesson.live}
            name = st.selectbox("Chart", list(titles), format_func=titles.__getitem__)
            downloads(result, name, "lesson")


def predict(page: Page, lesson: Lesson) -> None:
    """The question, whose answer is locked once the explanation is open."""
    place = page.options(Place)
    prediction = lesson.prediction

    st.markdown(f":violet[**Predict.**] {prediction.question}")
    if not page.shows("guess"):
        return
    st.radio(
        "Your prediction",
        range(1, len(prediction.choices) + 1),
        index=None,
        format_func=lambda number: prediction.choices[number - 1],
        label_visibility="collapsed",
        disabled=place.guess is not None and place.has_acted(lesson),
        **bound("control_guess", place.guess, lambda new: page.choose(guess=new)),
    )


def turn(page: Page, lesson: Lesson) -> None:
    """The lesson's one control."""
    place = page.options(Place)
    control = lesson.control
    field = _field(lesson)

    def turned(value: str) -> None:
        arrived = place.has_acted(lesson) or value == as_text(control.after)
        page.choose(value=value, explained=arrived)

    if not place.has_acted(lesson):
        st.markdown(f":violet[**Then try it.**] {control.instruction}")
    if not page.shows("value"):
        st.markdown(plain(f"{field.title}: {control.positions[place.position(lesson)]}"))
        return
    st.pills(
        plain(field.title),
        list(control.positions),
        format_func=lambda stop: plain(control.positions[stop]),
        required=True,
        help=plain(field.description),
        disabled=not place.may_turn,
        **bound("control_value", place.position(lesson), turned),
    )
    if place.has_acted(lesson):
        st.container(key="where_explained").caption("The explanation is under the charts.")
    else:
        goal = plain(control.positions[as_text(control.after)])
        step = f"Choose **{goal}** to open the explanation."
        st.caption(step if place.may_turn else "Make your prediction first.")


def show_gauges(page: Page, lesson: Lesson) -> None:
    """The headline figures for the control's position."""
    place = page.options(Place)
    with page.working() as runner:
        gauges = SeededLesson(lesson, place.seed, runner).gauges(place.position(lesson))
    with st.container(horizontal=True, key="gauges"):
        if gauges and lesson.live:
            st.markdown("After training:", width="content")
        for title, reading in gauges.items():
            st.markdown(f":violet-background[{plain(title)}: **{reading}**]", width="content")


def _mark(lesson: Lesson, guess: int | None, conclusions: list[Conclusion]) -> None:
    choices = lesson.prediction.choices
    answer = lesson.prediction.answer
    if not all(conclusions[number - 1].holds for number in lesson.prediction.claims):
        st.warning(f"The usual answer is “{choices[answer - 1]}”, but this seed is unusual.")
    elif guess is None:
        st.info(f"The run says “{choices[answer - 1]}”.")
    elif guess == answer:
        st.success(f"You predicted it: “{choices[answer - 1]}”.")
    else:
        st.info(f"You said “{choices[guess - 1]}”. The run says “{choices[answer - 1]}”.")


def explain(page: Page, lesson: Lesson) -> None:
    """What happened on this seed, once the student has predicted and turned."""
    place = page.options(Place)
    control = lesson.control
    with page.working() as runner:
        seeded = SeededLesson(lesson, place.seed, runner)
        conclusions = seeded.conclusions()
        idea = seeded.fill(lesson.idea)
    _mark(lesson, place.guess, conclusions)
    if place.position(lesson) != as_text(control.after):
        before, after, now = (
            control.positions[as_text(stop)]
            for stop in (control.before, control.after, place.position(lesson))
        )
        title = _field(lesson).title
        st.caption(plain(f"{title}: this compares {before} with {after}. The charts show {now}."))
    for conclusion in conclusions:
        st.markdown(conclusion.text)
    st.markdown(f":violet[**The idea.**] {idea}")
    if lesson.homework:
        st.markdown(f":violet[**On your own.**] {lesson.homework.question}")
    names = list(lesson_files())
    later = names[names.index(place.name) + 1 :]
    with st.container(horizontal=True):
        if later:
            st.button("Next lesson", type="primary", on_click=go_to, args=(page, later[0]))
        st.button("Start again", on_click=go_to, args=(page, place.name))
