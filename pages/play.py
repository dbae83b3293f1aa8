"""The landing page: set m, D and κ, and watch the game."""

from functools import partial

import streamlit as st

from ntk_game.parts import REFEREES
from ntk_game.studies.play.one_run import OneRun
from ntk_game.training.algorithm import algorithm_class
from ntk_game.ui.frame.page import open_page
from ntk_game.ui.frame.server import LANDING
from ntk_game.ui.frame.text import plain
from ntk_game.ui.frame.visitor import visitor
from ntk_game.ui.player.panels import PANELS, Panel
from ntk_game.ui.player.pins import Pins, settle_pins
from ntk_game.ui.player.player import show_player, steer

MORE_SETTINGS = {
    "The problem": ("constraint", "slack", "target", "objective", "loss", "surrogates"),
    "The training": ("algorithm", "model", "steps", "batch_size", "seed"),
}
EXTRA_CHARTS = ("show_surrogates", "show_orbit")

page = open_page("", "", OneRun, Pins, Panel, defaults=LANDING)
settle_pins(page)
controls = partial(page.controls, choose=partial(steer, page))

data, sliders = st.columns([6, 5] if visitor().view.projector else [2, 3], gap="medium")
with data:
    controls("data", buttons=True)
with sliders:
    controls("width", "radius", "kappa")

with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="story"):
    st.caption(plain(page.runner.dataset.story.text), width="stretch")
    own_settings = algorithm_class(page.experiment).own_settings
    steps = [name for name in own_settings if name not in MORE_SETTINGS["The training"]]
    if len(REFEREES) > 1:
        steps.append("referee")
    sections = MORE_SETTINGS | {"Steps and charts": (*steps, *EXTRA_CHARTS)}
    page.offered.update(*sections.values())
    if page.shows("more"):
        more = st.popover("More settings", type="tertiary", key="more", on_change="rerun")
        if more.open:
            cells = more.container(width=680).columns(3, gap="medium")
            for cell, (title, names) in zip(cells, sections.items(), strict=True):
                with cell:
                    st.markdown(f"**{title}**")
                    controls(*names, columns=1)

playback = show_player(page)
page.controls("panel", buttons=True)
with st.container(border=True, key="card_panel"):
    PANELS[page.options(Panel).panel](page, playback)
