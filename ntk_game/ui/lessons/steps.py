"""A lesson's three steps: predict, turn one control, and read what happened."""

import streamlit as st

from ntk_game.lessons.attempt import GAUGES_LEAD, WHERE_EXPLAINED, Attempt, Paragraph
from ntk_game.lessons.course import lesson_files
from ntk_game.lessons.lesson import Lesson
from ntk_game.lessons.seeded_lesson import SeededLesson
from ntk_game.studies.play.one_run import OneRun
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import downloads
from ntk_game.ui.frame.text import plain
from ntk_game.ui.lessons.place import Place, go_to
from ntk_game.ui.room.elsewhere import offer_to_ask, revealed_poll
from ntk_game.ui.room.results import show_votes


def say(paragraph: Paragraph) -> None:
    """With its lead in the accent colour."""
    lead = f":violet[**{paragraph.lead}**] " if paragraph.lead else ""
    st.markdown(lead + paragraph.text)


def show_settings(page: Page, lesson: Lesson) -> None:
    """The data, and each setting in which the lesson departs from the defaults."""
    for caption in lesson.captions(page.runner.dataset.story):
        st.caption(plain(caption))


def show_export(page: Page, lesson: Lesson) -> None:
    """For the charts in the player. A study's own charts each have a menu."""
    expander = st.expander("Export these charts", key="lesson_export", on_change="rerun")
    if expander.open:
        with expander:
            result = page.result(OneRun())
            titles = {name: result.chart(name).title for name in lesson.live}
            name = st.selectbox("Chart", list(titles), format_func=titles.__getitem__)
            downloads(result, name, "lesson")


def predict(page: Page, attempt: Attempt) -> None:
    """The question, whose answer is locked once the explanation is open."""
    say(attempt.question)
    name = page.options(Place).name
    poll = revealed_poll(name, attempt.lesson)
    if page.shows("guess"):
        _guess_control(page, attempt)
    elif poll:
        show_votes(poll)
    if not poll and not attempt.has_acted:
        offer_to_ask(name, attempt.lesson)


def _guess_control(page: Page, attempt: Attempt) -> None:
    choices = attempt.lesson.prediction.choices
    # Each lesson has its own, or the same choice as in the last would be taken for an echo of it.
    key = f"guess_{page.options(Place).name}"
    st.container(key="control_guess").radio(
        "Your prediction",
        range(1, len(choices) + 1),
        index=None,
        format_func=lambda number: choices[number - 1],
        label_visibility="collapsed",
        disabled=attempt.is_locked,
        **bound(key, attempt.guess, lambda new: page.choose(guess=new)),
    )


def turn(page: Page, attempt: Attempt) -> None:
    """The lesson's one control."""
    positions = attempt.lesson.control.positions
    field = attempt.lesson.turned
    if not attempt.has_acted:
        say(attempt.instruction)
    if not page.shows("value"):
        st.markdown(plain(attempt.setting_in_words))
        return
    st.pills(
        plain(field.title),
        list(positions),
        format_func=lambda stop: plain(positions[stop]),
        required=True,
        help=plain(field.description),
        disabled=not attempt.may_turn,
        **bound(
            "control_value", attempt.position, lambda new: page.choose(**attempt.turning_to(new))
        ),
    )
    if attempt.has_acted:
        st.container(key="where_explained").caption(WHERE_EXPLAINED)
    else:
        st.caption(plain(attempt.hint))


def show_gauges(page: Page, attempt: Attempt) -> None:
    """The headline figures for the control's position."""
    lesson = attempt.lesson
    with page.working() as runner:
        gauges = SeededLesson(lesson, page.value("seed"), runner).gauges(attempt.position)
    with st.container(horizontal=True, key="gauges"):
        if gauges and lesson.live:
            st.markdown(GAUGES_LEAD, width="content")
        for title, reading in gauges.items():
            st.markdown(f":violet-background[{plain(title)}: **{reading}**]", width="content")


def explain(page: Page, attempt: Attempt) -> None:
    """What happened on this seed, once the student has predicted and turned."""
    place = page.options(Place)
    with page.working() as runner:
        explanation = attempt.explanation(SeededLesson(attempt.lesson, place.seed, runner))
    mark = explanation.mark
    if poll := revealed_poll(place.name, attempt.lesson):
        agreeing = poll.counts()[attempt.lesson.prediction.answer - 1]
        verb = "gave the usual answer" if explanation.tone == "warning" else "got it right"
        mark += f" In the room, {agreeing} of {poll.size} {verb}."
    getattr(st, explanation.tone)(mark)
    if explanation.comparison:
        st.caption(plain(explanation.comparison))
    for paragraph in explanation.paragraphs:
        say(paragraph)
    names = list(lesson_files())
    later = names[names.index(place.name) + 1 :]
    with st.container(horizontal=True):
        if later:
            st.button("Next lesson", type="primary", on_click=go_to, args=(page, later[0]))
        st.button("Start again", on_click=go_to, args=(page, place.name))
