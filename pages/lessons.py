"""Guided lessons: predict, turn one control on the real engine, and read what happened."""

import streamlit as st

from ntk_game.errors import InputError
from ntk_game.lessons.attempt import FOLDED
from ntk_game.lessons.course import folder_fault, read_lesson
from ntk_game.lessons.seeded_lesson import refuse_missing_charts, refuse_missing_live_charts
from ntk_game.ui.frame.layout import dock, open_at_top
from ntk_game.ui.frame.show import show_charts
from ntk_game.ui.frame.text import plain
from ntk_game.ui.lessons.pinned_page import open_pinned_page
from ntk_game.ui.lessons.place import Place, show_heading
from ntk_game.ui.lessons.steps import (
    explain,
    predict,
    show_export,
    show_gauges,
    show_settings,
    turn,
)
from ntk_game.ui.player.player import show_player

page = open_pinned_page("", "", Place)
show_heading(page)
if missing := folder_fault():
    st.warning(plain(missing))
place = page.options(Place)
try:
    lesson = read_lesson(place.name)
except InputError as fault:
    st.error(plain(fault))
    st.stop()
attempt = place.attempt(lesson)
study, experiment = lesson.on_seed(place.seed, **{lesson.control.setting: attempt.position})
page.fix(experiment)

open_at_top(place.name)

# Once there is an explanation it takes the place of the story, so that it is beside the charts.
words, pictures = st.columns([4, 5], gap="medium")
with words:
    with st.expander(FOLDED) if attempt.has_acted else st.container():
        st.markdown(lesson.story)
        with st.container(border=True, key="card_prediction"):
            predict(page, attempt)
    with dock("lesson"), st.container(border=True, key="card_control"):
        turn(page, attempt)
    explanation = st.container()

with pictures:
    show_gauges(page, attempt)
    if lesson.live:
        refuse_missing_live_charts(lesson, page.runner.begin())
        show_player(page, lesson.stage)
    if lesson.charts:
        result = page.result(study)
        refuse_missing_charts(lesson, result.report)
        show_charts(result, *lesson.charts, height=240 if lesson.live else 370)
    show_settings(page, lesson)
    if lesson.live:
        show_export(page, lesson)

if attempt.has_acted:
    with explanation, st.container(border=True, key="card_explanation"):
        explain(page, attempt)
