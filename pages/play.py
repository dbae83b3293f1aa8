"""The landing page: set m, D and κ, and watch the game."""

from functools import partial

import streamlit as st

from ntk_game.studies.play.one_run import OneRun
from ntk_game.studies.play.opening import LANDING
from ntk_game.ui.frame.layout import open_at_top
from ntk_game.ui.frame.page import open_page
from ntk_game.ui.player.panels import PANELS, Panel
from ntk_game.ui.player.pins import Pins, settle_pins
from ntk_game.ui.player.player import show_player
from ntk_game.ui.sections.play import (
    PlayView,
    more_charts_control,
    show_controls,
    show_welcome,
    stage_of,
    turn,
)

page = open_page("", "", OneRun, Pins, Panel, PlayView, defaults=LANDING)
settle_pins(page)
panel = page.options(Panel).panel
open_at_top(panel)

# Any panel but the usual one is what the visitor came for, so it comes before the charts.
is_subject = panel != Panel().panel
with st.container(key="opening"):
    if is_subject:
        page.controls("panel", buttons=True)
    else:
        show_welcome(page)
show_controls(page)

# The style sheet rearranges these two. Moving the player here would start it afresh.
stage = st.container(key="stage")
with stage.container(key="charts"):
    playback = show_player(page, stage_of(page, is_subject), partial(turn, page))
    more_charts_control(page)
with stage.container(key="closer"):
    if not is_subject:
        page.controls("panel", buttons=True)
    with st.container(border=True, key="card_panel"):
        PANELS[panel](page, playback)
