"""A lesson's three steps: predict, turn one control, and read what happened."""

import streamlit as st

from ntk_game.lessons.course import lesson_files
from ntk_game.lessons.lesson import Lesson
from ntk_game.lessons.trial import Trial, Verdict
from ntk_game.settings import as_text
from ntk_game.studies.registry import find_study
from ntk_game.ui.lesson_place import Place, go_to
from ntk_game.ui.page import Page
from ntk_game.ui.text import plain


def predict(page: Page, lesson: Lesson) -> None:
    place, prediction = page.options(Place), lesson.prediction

    def chosen() -> None:
        page.choose(guess=st.session_state.control_guess)

    st.session_state.control_guess = place.guess
    st.markdown(f":violet[**Predict.**] {prediction.question}")
    st.radio(
        "Your prediction",
        range(1, len(prediction.choices) + 1),
        index=None,
        format_func=lambda number: prediction.choices[number - 1],
        key="control_guess",
        label_visibility="collapsed",
        disabled=place.has_acted(lesson),
        on_change=chosen,
    )


def turn(page: Page, lesson: Lesson) -> None:
    place, control = page.options(Place), lesson.control
    declared = find_study(lesson.study).model_fields | type(page.experiment).model_fields
    field = declared[control.setting]

    def turned() -> None:
        value = st.session_state.control_value
        arrived = place.has_acted(lesson) or value == as_text(control.after)
        page.choose(value=value, explained=arrived)

    st.markdown(f":violet[**Then try it.**] {control.instruction}")
    st.session_state.control_value = place.position(lesson)
    st.pills(
        plain(field.title),
        list(control.positions),
        format_func=lambda stop: plain(control.positions[stop]),
        required=True,
        help=plain(field.description),
        key="control_value",
        disabled=place.guess is None,
        on_change=turned,
    )
    if place.has_acted(lesson):
        st.caption("The explanation is open, under the charts.")


def show_gauges(page: Page, lesson: Lesson) -> None:
    place = page.options(Place)
    with page.working() as bench:
        gauges = Trial(lesson, place.seed, bench).gauges(place.position(lesson))
    with st.container(horizontal=True, key="gauges"):
        for title, reading in gauges.items():
            st.markdown(f":violet-background[{plain(title)}: **{reading}**]", width="content")


def _mark(lesson: Lesson, guess: int, verdicts: list[Verdict]) -> None:
    choices, answer = lesson.prediction.choices, lesson.prediction.answer
    if not all(verdict.holds for verdict in verdicts):
        st.warning(f"The usual answer is “{choices[answer - 1]}”, but this seed is unusual.")
    elif guess == answer:
        st.success(f"You predicted it: “{choices[answer - 1]}”.")
    else:
        st.info(f"You said “{choices[guess - 1]}”. The run says “{choices[answer - 1]}”.")


def explain(page: Page, lesson: Lesson) -> None:
    place, control = page.options(Place), lesson.control
    if not (place.guess and place.has_acted(lesson)):
        goal = plain(control.positions[as_text(control.after)])
        step = f"Now choose **{goal}**." if place.guess else "Make your prediction first."
        st.markdown(f":violet[**What happened?**] {step} The explanation will open here.")
        return
    with page.working() as bench:
        trial = Trial(lesson, place.seed, bench)
        verdicts, idea = trial.verdicts(), trial.fill(lesson.idea)
    _mark(lesson, place.guess, verdicts)
    for verdict in verdicts:
        st.markdown(verdict.text)
    st.markdown(f":violet[**The idea.**] {idea}")
    if lesson.homework:
        st.markdown(f":violet[**On your own.**] {lesson.homework.question}")
    names = list(lesson_files())
    with st.container(horizontal=True):
        for following in names[names.index(place.name) + 1 :][:1]:
            st.button("Next lesson", type="primary", on_click=go_to, args=(page, following))
        st.button("Start again", on_click=go_to, args=(page, place.name))
