"""Guided lessons: predict, turn one control on the real engine, and read what happened."""

import streamlit as st

from ntk_game.lessons.course import read_lesson
from ntk_game.lessons.trial import refuse_missing_charts
from ntk_game.ui.lesson_frame import open_pinned_page
from ntk_game.ui.lesson_place import Place, show_heading
from ntk_game.ui.lesson_steps import explain, predict, show_gauges, turn
from ntk_game.ui.player import show_player
from ntk_game.ui.show import show_charts
from ntk_game.ui.text import plain

page = open_pinned_page("", "", Place)
show_heading(page)
place = page.options(Place)
lesson = read_lesson(place.name)
study, experiment = lesson.set_up(
    seed=place.seed, **{lesson.control.setting: place.position(lesson)}
)
page.pinned = dict(experiment)

story, steps = st.columns([4, 5], gap="medium")
story.markdown(lesson.story)
question, control = steps.container(border=True, key="card_steps").columns(2, gap="medium")
with question:
    predict(page, lesson)
with control:
    turn(page, lesson)
    show_gauges(page, lesson)

pictures, words = st.columns([5, 3], gap="medium")
with pictures:
    if lesson.live:
        show_player(page, lesson.live)
    if lesson.charts:
        findings = page.findings(study)
        refuse_missing_charts(lesson, findings.report)
        show_charts(findings, *lesson.charts, height=300)
    st.caption(plain(page.bench.dataset.story.text))
with words, st.container(border=True, key="card_explanation"):
    explain(page, lesson)
