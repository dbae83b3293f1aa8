"""The story: from an unfair lender to a dot under Proposition 8's line, in three minutes."""

import streamlit as st

from ntk_game.lessons.story import story
from ntk_game.ui.frame.layout import dock, explained
from ntk_game.ui.lessons.pinned_page import open_pinned_page
from ntk_game.ui.lessons.story import (
    STEP_COUNT,
    Bookmark,
    show_navigation,
    show_slider,
    show_ways_on,
)
from ntk_game.ui.player.player import show_player

page = open_pinned_page("", "", Bookmark)
bookmark = page.options(Bookmark)
step = bookmark.open_step
page.fix(story().experiment(step, bookmark.value, bookmark.seed))

words, pictures = st.columns([3, 7], gap="medium")
with words, dock("story"):
    with st.container(key="telling"):
        st.title(step.title, anchor=False)
        explained(step.text)
        show_slider(page, step)
        outcome = st.container(key="outcome")
    show_navigation(page)

with pictures:
    show_player(page, step.stage(bookmark.tried))

with outcome:
    if bookmark.step == STEP_COUNT:
        show_ways_on(page)
    else:
        with page.working() as runner:
            sentence = step.outcome(runner)
        explained(sentence)
